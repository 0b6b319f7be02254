package project

import (
	"os"
	"path/filepath"
)

// userCanWrite treats LOCALAPPDATA as off limits: an app that needs no administrator is installed in a folder that the user may write to.
func userCanWrite(dir string) bool {
	apps := os.Getenv("LOCALAPPDATA")
	installed := IsWithin(Resolve(apps), dir)
	temporary := IsWithin(Resolve(os.TempDir()), dir)
	return !filepath.IsAbs(apps) || !installed || temporary
}
