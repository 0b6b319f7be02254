package main

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Notices of linked C code whose module does not carry them.
//
//go:embed c-notices.txt
var cNotices string

var licenceFile = regexp.MustCompile(`^(LICEN[CS]E|Licen[cs]e|COPYING|NOTICE|PATENTS)([-_][A-Z0-9_-]+)?(\.md|\.txt)?$`)

// notices gathers the licence of all that one system's programs link.
func notices(goroot, system string) ([]byte, error) {
	// A module that is replaced by a folder of the checkout is our own work.
	const format = "{{with .Module}}{{if not (or .Main (and .Replace (not .Replace.Version)))}}" +
		"{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	command := exec.Command("go", "list", "-deps", "-f", format, "chainguard/bin-src/...")
	command.Env = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=1")
	linked, err := output(command)
	if err != nil {
		return nil, err
	}
	files := map[string]string{"Go: LICENSE": filepath.Join(goroot, "LICENSE")}
	for line := range strings.SplitSeq(linked, "\n") {
		if fields := strings.Split(line, "\t"); len(fields) == 3 {
			if err := findLicences(files, fields[0], fields[1], fields[2]); err != nil {
				return nil, err
			}
		}
	}
	text := []byte("Chainguard's programs contain the following work of others.\n\n")
	for _, title := range slices.Sorted(maps.Keys(files)) {
		licence, err := os.ReadFile(files[title])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "== %s\n\n%s\n\n", title, strings.TrimSpace(string(licence)))
	}
	return append(text, cNotices...), nil
}

// findLicences looks from a package's folder up to its module's root.
func findLicences(files map[string]string, module, root, folder string) error {
	found := false
	for ; len(folder) >= len(root); folder = filepath.Dir(folder) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if !entry.IsDir() && licenceFile.MatchString(entry.Name()) {
				path := filepath.Join(folder, entry.Name())
				files[module+": "+filepath.ToSlash(path[len(root)+1:])] = path
				found = true
			}
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence file, so it cannot be shipped", module)
	}
	return nil
}
