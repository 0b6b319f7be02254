package platform

// A FileID identifies a file or folder for as long as it exists, also when it is renamed. A copy has another.
type FileID struct {
	// Inode is 0 on Windows. The system gives a deleted file's number to a later one.
	Inode uint64 `json:"inode"`

	// Born is the time of creation in nanoseconds, or 0 if the file system does not record it.
	Born int64 `json:"born"`
}
