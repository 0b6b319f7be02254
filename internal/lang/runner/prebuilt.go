package runner

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/project/languages"
)

// outdatedBuild says which source file changed after the programs were built, for a run that compiles nothing itself.
// It returns "" if there is none, or if no built program is found.
func (j judge) outdatedBuild(r run) string {
	if r.prebuilt == "" || j.builtBefore(r) {
		return ""
	}
	built := newestProgram(r.prebuilt)
	var found string
	if !built.IsZero() {
		anyFile(r.Dir, func(rel string) bool {
			if languages.For(rel).Toolchain() != r.runner.language || strings.Contains(rel, "CMakeFiles/") {
				return false
			}
			if info, err := os.Stat(filepath.Join(r.Dir, rel)); err == nil && info.ModTime().After(built) {
				found = rel + " changed after the tests were last built"
			}
			return found != ""
		})
	}
	return found
}

// builtBefore reports whether the command line is known to have built the project, which need not compile every file in it.
func (j judge) builtBefore(r run) bool {
	for i, step := range j.Script.Steps {
		builds := listed("make gmake ninja", step.Program()) || slices.Contains(step.Args, "--build") ||
			(step.Program() == "dotnet" && slices.Contains(step.Args, "build"))
		if status, known := j.statusOf(i); builds && known && status == 0 && i < r.step {
			return true
		}
	}
	return false
}

// newestProgram returns when a program or library below dir was last written.
func newestProgram(dir string) (newest time.Time) {
	budget := maxEntries
	// A folder that cannot be read holds no program that could be run.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if budget--; err != nil || budget < 0 {
			return filepath.SkipDir
		}
		name := entry.Name()
		if entry.IsDir() && path != dir && (name[0] == '.' || listed("CMakeFiles node_modules obj", name)) {
			return filepath.SkipDir
		}
		extension := filepath.Ext(name)
		if !entry.Type().IsRegular() || (extension != "" && !listed(".exe .dll .so .dylib .class", extension)) {
			return nil
		}
		if info, err := entry.Info(); err == nil && (extension != "" || info.Mode()&0o100 != 0) && info.ModTime().After(newest) {
			newest = info.ModTime()
		}
		return nil
	})
	return newest
}
