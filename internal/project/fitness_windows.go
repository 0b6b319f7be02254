package project

import (
	"os"
	"path/filepath"
)

// mayChange goes by place: an app that needs no administrator is installed in a folder that the user may write to.
func mayChange(dir string) bool {
	apps := os.Getenv("LOCALAPPDATA")
	_, installed := Within(Resolve(apps), dir)
	_, temporary := Within(Resolve(os.TempDir()), dir)
	return !filepath.IsAbs(apps) || !installed || temporary
}
