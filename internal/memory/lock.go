package memory

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Refreshing is the job of whoever calls Store and Compact.
const Refreshing = "refresh"

// Lock keeps two processes from doing one job on the index in dir twice. It returns nil if it did not get the lock.
func Lock(ctx context.Context, dir, job string, wait bool) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(dir, job+".lock"))
	locked, err := file.TryLock()
	if err == nil && !locked && wait {
		locked, err = file.TryLockContext(ctx, 20*time.Millisecond)
	}
	if !locked {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}
