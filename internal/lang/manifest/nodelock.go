package manifest

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"
)

// NodeLocked returns the packages in the lock files of npm, Yarn, pnpm and Bun
// at and above dir. It is nil if there is none.
func (r *Reader) NodeLocked(dir string) (Set, error) {
	return r.locked("node lock", dir, []lockFormat{
		{"package-lock.json", parseNpmLock},
		{"npm-shrinkwrap.json", parseNpmLock},
		{"yarn.lock", parseYarnLock},
		{"pnpm-lock.yaml", parsePnpmLock},
		{"bun.lock", parseBunLock},
	})
}

func parseNpmLock(_ string, text []byte) (Set, error) {
	document, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	names := Set{}
	for _, path := range keysOf(document.Get("packages")) {
		if at := strings.LastIndex(path, "node_modules/"); at >= 0 {
			names[path[at+len("node_modules/"):]] = true
		}
	}
	if len(names) == 0 { // lockfileVersion 1
		for _, name := range keysOf(document.Get("dependencies")) {
			names[name] = true
		}
	}
	return names, nil
}

func parseBunLock(_ string, text []byte) (Set, error) {
	document, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	names := Set{}
	document.Get("packages").ForEach(func(key, _ gjson.Result) bool {
		name, _ := SplitSpecifier(key.Str)
		names[name] = true
		return true
	})
	return names, nil
}

func parseYarnLock(_ string, text []byte) (Set, error) {
	if hasConflict(text) {
		return nil, errConflict
	}
	names := Set{}
	for line := range bytes.Lines(text) {
		if line[0] == ' ' || line[0] == '#' || !bytes.Contains(line, []byte("@")) {
			continue
		}
		for descriptor := range strings.SplitSeq(string(line), ",") {
			names[WithoutVersion(unquote(descriptor))] = true
		}
	}
	return names, nil
}

// parsePnpmLock reads the keys under "packages:", which have been
// /name/1.0.0, /name@1.0.0 and name@1.0.0 in turn.
func parsePnpmLock(_ string, text []byte) (Set, error) {
	if hasConflict(text) {
		return nil, errConflict
	}
	names := Set{}
	inPackages := false
	for line := range bytes.Lines(text) {
		switch {
		case len(line) < 4:
		case line[0] != ' ':
			inPackages = bytes.HasPrefix(line, []byte("packages:"))
		case inPackages && line[2] != ' ':
			name, _ := SplitSpecifier(strings.TrimPrefix(unquote(string(line)), "/"))
			names[WithoutVersion(name)] = true
		}
	}
	return names, nil
}

// WithoutVersion cuts "name@range" and "@scope/name@range" down to the name.
func WithoutVersion(descriptor string) string {
	if len(descriptor) > 1 {
		if at := strings.IndexByte(descriptor[1:], '@'); at >= 0 {
			return descriptor[:at+1]
		}
	}
	return descriptor
}
