package project

import (
	"os"
	"path/filepath"
	"time"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
)

// A fingerprint tells one project on the disk from every other, without anything being written into it.
type fingerprint struct {
	// Path is the project's identity.
	Path   string `json:"path"`
	Device string `json:"device"`

	Folder platform.FileID `json:"folder"`

	// Git is the common git directory. It is zero outside git.
	Git platform.FileID `json:"git"`

	// Cloned is the time of a file that git writes once, when it creates the repository. Unlike
	// the ids it survives a move to another disk, a restore from a backup and a new mount.
	Cloned int64 `json:"cloned"`
}

func commonGitDir(identity string) string {
	if inner := filepath.Join(identity, ".git"); textfile.IsDir(inner) {
		return inner
	}
	return identity
}

func fingerprintOf(identity string, inGit bool) fingerprint {
	f := fingerprint{Path: identity}
	f.Folder, f.Device = platform.Identify(identity)
	if inGit {
		common := commonGitDir(identity)
		f.Git, _ = platform.Identify(common)
		if info, err := os.Stat(filepath.Join(common, "description")); err == nil {
			f.Cloned = info.ModTime().UnixNano()
		}
	}
	return f
}

func (f fingerprint) inGit() bool { return f.Git != platform.FileID{} }

// is reports whether two fingerprints were certainly taken of the same folder, wherever it was.
func (f fingerprint) is(other fingerprint) bool {
	if f.inGit() && other.inGit() {
		return f.Git == other.Git && (f.Git.Born != 0 || f.Cloned == other.Cloned)
	}
	return f.Folder == other.Folder && (f.Folder.Born != 0 || f.Path == other.Path)
}

// continues reports whether f is the earlier project although its ids differ: it was
// restored or mounted again at its path, or moved to another disk.
func (f fingerprint) continues(earlier fingerprint) bool {
	otherDevice := f.Device != earlier.Device
	switch {
	case f.Cloned != 0 && earlier.Cloned != 0:
		return sameInstant(f.Cloned, earlier.Cloned) && (f.Path == earlier.Path || otherDevice)
	case f.Path != earlier.Path:
		return false
	}
	// In a container, a folder gets a new time of creation when it is first written to.
	return otherDevice || (!f.inGit() && !earlier.inGit() && f.Folder.Inode == earlier.Folder.Inode)
}

// sameInstant allows for archives, which keep whole seconds.
func sameInstant(a, b int64) bool {
	const second = int64(time.Second)
	return a == b || (a/second == b/second && (a%second == 0 || b%second == 0))
}

// inPlace reports whether the project is still where the fingerprint was taken.
func (f fingerprint) inPlace() bool {
	now := fingerprintOf(f.Path, f.inGit())
	return now.Device != "" && (now.is(f) || now.continues(f))
}
