package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestARestoreWithoutRoomLeavesTheFilesAsTheyWere(t *testing.T) {
	dir := testenv.Tree(t, map[string]string{"site.conf": "listen 80\n"})
	var limit syscall.Rlimit
	// A limit on a file's size fails a write half-way, as a full disk does.
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max})); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit) }()
	for _, name := range []string{"site.conf", "new.conf"} {
		if err := put(filepath.Join(dir, name), File{Version: "saved", Mode: 0o644}, make([]byte, 2<<20)); !errors.Is(err, syscall.EFBIG) {
			t.Errorf("%s: %v", name, err)
		}
	}
	content, _ := os.ReadFile(filepath.Join(dir, "site.conf"))
	if files, _ := os.ReadDir(dir); string(content) != "listen 80\n" || len(files) != 1 {
		t.Errorf("site.conf has %d bytes; files: %v", len(content), files)
	}
}
