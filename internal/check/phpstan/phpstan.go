// Package phpstan runs PHPStan on changed files and keeps the errors that the
// change introduced. PHPStan loads the project's code, so the caller must have the
// user's approval of Command before it calls NewErrors.
package phpstan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
)

const (
	maxLevel        = 9
	maxManifestSize = 4 << 20
)

// Find returns the absolute path of PHPStan: the project's own, else one on the
// PATH, else one that Composer installed globally. It runs nothing.
func Find(root string) (program string, ok bool) {
	folders := slices.Concat([]string{binFolder(root)}, project.SearchPath(), globalBinFolders())
	for path := range project.FindPrograms(folders, "phpstan", "phpstan.phar") {
		return path, true
	}
	return "", false
}

// composerFolder returns a folder that composer.json may move.
func composerFolder(root, setting, usual string) string {
	// Without a readable manifest the usual place is still worth a look.
	text, _ := textfile.Read(filepath.Join(root, "composer.json"), maxManifestSize)
	folder := cmp.Or(gjson.GetBytes(text, "config."+setting).Str, usual)
	if filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(root, folder)
}

func vendorFolder(root string) string { return composerFolder(root, "vendor-dir", "vendor") }

func binFolder(root string) string {
	return composerFolder(root, "bin-dir", filepath.Join(vendorFolder(root), "bin"))
}

func globalBinFolders() (folders []string) {
	add := func(base string, below ...string) {
		if base != "" {
			folders = append(folders, filepath.Join(base, filepath.Join(below...), "vendor", "bin"))
		}
	}
	home, _ := os.UserHomeDir()
	add(os.Getenv("COMPOSER_HOME"))
	add(os.Getenv("APPDATA"), "Composer")
	add(os.Getenv("XDG_CONFIG_HOME"), "composer")
	add(home, ".config", "composer")
	add(home, ".composer")
	return folders
}

// Command returns the command line that NewErrors runs in root, to which it adds
// only the names of files. The level counts where the project has no configuration.
func Command(root, program string, level int) (string, error) {
	if level < 0 || level > maxLevel {
		return "", fmt.Errorf("PHPStan's level must be from 0 to %d, not %d", maxLevel, level)
	}
	if rel, inside := project.Within(root, program); inside {
		program = "./" + rel
	}
	rules := "--level=" + strconv.Itoa(level)
	if name := configuration(root); name != "" {
		rules = "--configuration=" + name
	}
	return quotePaths(program) + " analyse " + rules + " --error-format=json --no-progress --no-interaction --no-ansi --memory-limit=2G --", nil
}

// configuration returns the file that PHPStan would pick, in its order.
func configuration(root string) string {
	for _, name := range []string{
		".phpstan.neon", "phpstan.neon", ".phpstan.neon.dist", "phpstan.neon.dist", ".phpstan.dist.neon", "phpstan.dist.neon",
	} {
		if textfile.IsFile(filepath.Join(root, name)) {
			return name
		}
	}
	return ""
}

func quotePaths(paths ...string) string {
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = words.ShellWord(filepath.ToSlash(path))
	}
	return strings.Join(quoted, " ")
}
