package worktree

import (
	"io/fs"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A timedInfo adds the time of the last change, which os.Lstat leaves out on Windows.
type timedInfo struct {
	fs.FileInfo
	changed time.Time
}

func lstat(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	name, _ := windows.UTF16PtrFromString(path) // Lstat took it
	file, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE,
		nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return info, nil
	}
	defer windows.CloseHandle(file)
	var basic struct {
		_       [3]int64
		changed windows.Filetime
		_       int64
	}
	if windows.GetFileInformationByHandleEx(file, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)),
		uint32(unsafe.Sizeof(basic))) != nil ||
		basic.changed == (windows.Filetime{}) { // FAT keeps none
		return info, nil
	}
	return timedInfo{info, time.Unix(0, basic.changed.Nanoseconds())}, nil
}

// changeTime is the latest of a file's times. A copy keeps its source's times except
// that of creation, and a move advances only that of the last change.
func changeTime(info fs.FileInfo) time.Time {
	latest := info.ModTime()
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok && data.CreationTime.Nanoseconds() > latest.UnixNano() {
		latest = time.Unix(0, data.CreationTime.Nanoseconds())
	}
	if timed, ok := info.(timedInfo); ok && timed.changed.After(latest) {
		return timed.changed
	}
	return latest
}
