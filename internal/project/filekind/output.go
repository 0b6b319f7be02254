package filekind

import (
	"path"
	"slices"
	"strings"
)

// IsOutputFolder reports whether a folder's name is one that builds, tests and package managers usually write to.
func IsOutputFolder(name string) bool {
	name = strings.TrimLeft(strings.ToLower(name), "._")
	switch name {
	case "build", "dist", "target", "out", "output", "obj", "bin", "vendor", "venv", "coverage", "htmlcov", "tmp", "temp", "cache", "logs",
		"generated", "gen", "site", "pods", "deriveddata", "nuxt", "svelte-kit", "terraform",
		"test-results", "testresults", "playwright-report":
		return true
	}
	return strings.HasSuffix(name, ".egg-info") || strings.HasSuffix(name, "cache") || strings.HasPrefix(name, "cmake-build-")
}

// IsByProduct reports whether a file's name says that a program wrote it and can write it again.
func IsByProduct(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".o", ".a", ".so", ".dylib", ".dll", ".exe", ".pdb", ".class", ".jar", ".pyc", ".wasm", ".map", ".test", ".tmp", ".pid", ".rej",
		".log", ".out", ".trx", ".lcov", ".prof", ".cache", ".tgz", ".whl":
		return true
	}
	return IsLock(file) || slices.Contains([]string{"coverage.xml", "coverage.html", "cover.html", "junit.xml", "lcov.info"}, path.Base(file))
}
