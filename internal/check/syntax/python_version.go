package syntax

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/project/workspace"
)

// A pythonRequirement is the version that a project pins, or else the oldest that it supports.
type pythonRequirement struct {
	version
	pinned bool
}

// wantedPython only reads files. A virtual environment's interpreter is never run, nor the "home" that it names.
func wantedPython(src *source) pythonRequirement {
	if program := interpreterOf(src.text); strings.HasPrefix(program, "python2") {
		return pythonRequirement{version{2, 7}, true}
	}
	if minVersion := minVersionOf(setting(src.text, "# requires-python")); minVersion.known() {
		return pythonRequirement{version: minVersion} // a script with inline metadata has an environment of its own
	}
	var pin, minVersion version
	for folder := range src.folders() {
		if !pin.known() {
			pin = pinnedPython(folder)
		}
		if !minVersion.known() {
			minVersion = oldestPython(folder)
		}
	}
	if pin.known() && !pin.before(minVersion) {
		return pythonRequirement{pin, true}
	}
	if minVersion.major == 2 {
		minVersion = version{} // supports Python 2 as well as 3
	}
	return pythonRequirement{version: minVersion}
}

func pinnedPython(folder string) version {
	for _, environment := range []string{".venv", "venv", "env"} {
		if pin := versionIn(setting(readManifest(folder, environment+"/pyvenv.cfg"), "version", "version_info")); pin.known() {
			return pin
		}
	}
	// The file may list several versions, or name an environment instead.
	var newest version
	for line := range bytes.Lines(readManifest(folder, ".python-version")) {
		if pin := versionIn(string(line)); line[0] != '#' && pin.minor > 0 && pin.major <= 3 && newest.before(pin) {
			newest = pin
		}
	}
	if newest.known() {
		return newest
	}
	return versionIn(setting(readManifest(folder, ".tool-versions"), "python"))
}

func oldestPython(folder string) version {
	for _, manifest := range [][]string{
		{"pyproject.toml", "requires-python", "python"},
		{"setup.cfg", "python_requires"},
		{"setup.py", "python_requires"},
		{"Pipfile", "python_version"},
	} {
		if minVersion := minVersionOf(setting(readManifest(folder, manifest[0]), manifest[1:]...)); minVersion.known() {
			return minVersion
		}
	}
	return version{}
}

// setting returns the value of the first "key = value" or "key value" line with one of the keys.
// Unlike a full parser it still works while the rest of a manifest is broken.
func setting(text []byte, keys ...string) string {
	for line := range bytes.Lines(text) {
		for _, key := range keys {
			rest, found := bytes.CutPrefix(bytes.TrimSpace(line), []byte(key))
			if !found || len(rest) == 0 || !strings.ContainsRune(" \t=", rune(rest[0])) {
				continue
			}
			value := strings.TrimLeft(string(rest), " \t=")
			if value != "" && (value[0] == '"' || value[0] == '\'') {
				value, _, _ = strings.Cut(value[1:], value[:1])
			}
			return value
		}
	}
	return ""
}

// An installedPython has the version that its file or folder is named after, if any.
type installedPython struct {
	version
	program string
}

// findPython picks the pinned version or the next above it, and otherwise the newest. It returns "" if there is none.
func findPython(w *workspace.Workspace, wanted pythonRequirement) string {
	type key struct{}
	installed := workspace.Shared(w, key{}, func() []installedPython { return installedPythons(w) })
	if len(installed) == 0 {
		return ""
	}
	target := installed[len(installed)-1].version
	if wanted.pinned && wanted.before(target) {
		target = wanted.version
	}
	return installed[slices.IndexFunc(installed, func(python installedPython) bool { return !python.before(target) })].program
}

// installedPythons lists interpreters, oldest first, without starting any.
func installedPythons(w *workspace.Workspace) []installedPython {
	const oldestMinor, newestMinor = 6, 20
	var found []installedPython
	add := func(folder, name string, named version) {
		if program := programIn(w, folder, name); program != "" {
			if own := versionIn(filepath.Base(program)); own.minor > 0 {
				named = own
			}
			found = append(found, installedPython{named, program})
		}
	}
	for _, folder := range searchPath(w) {
		switch {
		case runtime.GOOS == "darwin" && folder == "/usr/bin":
			folder = "/Library/Developer/CommandLineTools/usr/bin" // /usr/bin/python3 may open an installer
		case runtime.GOOS == "windows":
			add(folder, "python", version{})
		}
		add(folder, "python3", version{})
		for minor := oldestMinor; minor <= newestMinor; minor++ {
			add(folder, "python3."+strconv.Itoa(minor), version{3, minor})
		}
	}
	installs := managedInstalls("python", ".pyenv/versions", ".local/share/uv/python", ".local/share/mise/installs/python")
	if folder := os.Getenv("UV_PYTHON_INSTALL_DIR"); folder != "" {
		installs = append(installs, children(folder)...)
	}
	for _, install := range installs {
		add(filepath.Join(install, "bin"), "python3", version{})
	}
	slices.SortStableFunc(found, func(a, b installedPython) int { return a.compare(b.version) })
	return found
}
