package yamlfile

import (
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/testenv"
)

func TestAnEditRemovesOnlyAKilledWritersDraft(t *testing.T) {
	dir := testenv.Tree(t, map[string]string{".a.yaml.123.tmp": "", ".a.yaml.mine.tmp": "", ".b.yaml.123.tmp": ""})
	file := File{Path: filepath.Join(dir, "a.yaml"), Lock: filepath.Join(dir, "lock"), Limit: 100, Mode: 0o600}
	if err := file.Edit(func(*yaml.Node) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*.tmp")); !slices.Equal(left, []string{filepath.Join(dir, ".a.yaml.mine.tmp"), filepath.Join(dir, ".b.yaml.123.tmp")}) {
		t.Errorf("left: %v", left)
	}
}
