package platform

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// Rename is os.Rename. Windows refuses to replace a file that a parallel hook or
// a virus scanner is reading, so there it waits a moment for them.
func Rename(from, to string) error {
	return retryIfBusy(func() error { return os.Rename(from, to) })
}

// Open is os.Open. On Windows it waits a moment for a file that is being replaced.
func Open(path string) (file *os.File, err error) {
	err = retryIfBusy(func() error {
		file, err = os.Open(path)
		return err
	})
	return file, err
}

func retryIfBusy(work func() error) error {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	const maxPause = 256 * time.Millisecond
	for pause := time.Millisecond; ; pause *= 2 {
		err := work()
		if !Windows || pause > maxPause || (!errors.Is(err, accessDenied) && !errors.Is(err, sharingViolation)) {
			return err
		}
		time.Sleep(pause)
	}
}
