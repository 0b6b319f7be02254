package memory

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Refreshing is the name of the lock that a caller of Store or Compact must hold.
const Refreshing = "refresh"

// Lock takes the lock for a job on the index in dir, so that two processes do not do the
// same job. unlock is nil if the lock was not acquired.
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
