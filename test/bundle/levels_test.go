package bundle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// levels orders the folders under internal/. A package may import its own folder and folders of a lower level.
var levels = map[string]int{
	"base":    1,
	"project": 2,
	"lang":    3, "task": 3,
	"check": 4, "memory": 4, "rules": 4,
	"evidence": 5,
	"enforce":  6,
	"tools":    7,
	"hook":     8,
	"cli":      9,
	"release":  10,
}

// folderOf returns the folder under internal/ that holds a package, or "".
func folderOf(pkg string) string {
	rest, inside := strings.CutPrefix(pkg, "chainguard/internal/")
	if !inside {
		return ""
	}
	folder, _, _ := strings.Cut(rest, "/")
	return folder
}

func TestEveryFolderHasALevel(t *testing.T) {
	entries, err := os.ReadDir(filepath.Join(checkout, "internal"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && levels[entry.Name()] == 0 {
			t.Errorf("internal/%s has no level; put it in one of the existing folders, or add it to levels", entry.Name())
		}
	}
}

func TestPackagesImportOnlyTheirFolderAndLowerLevels(t *testing.T) {
	for _, edge := range goList(t, "-f", edges, "./internal/...") {
		importer, imported, _ := strings.Cut(edge, ">")
		from, to := folderOf(importer), folderOf(imported)
		if to != "" && to != from && levels[to] >= levels[from] {
			t.Errorf("%s (level %d) imports %s (level %d)", importer, levels[from], imported, levels[to])
		}
	}
}
