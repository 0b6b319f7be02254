package shell

import (
	"os"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// glob matches a pattern against the disk as Bash does by default.
func (w *walker) glob(dir, pattern string) ([]string, bool) {
	const maxMatches = 1000
	if strings.Contains(pattern, "**") || strings.Contains(pattern, "[:") {
		return nil, false // zsh and Bash read ** differently
	}
	matches := []string{""}
	for segment := range strings.SplitAfterSeq(pattern, "/") {
		var next []string
		for _, prefix := range matches {
			if !strings.ContainsAny(segment, `*?[\`) {
				next = append(next, prefix+segment)
				continue
			}
			found, ok := w.matchIn(resolve(dir, prefix+"."), prefix, segment)
			next = append(next, found...)
			if !ok || len(next) > maxMatches {
				return nil, false
			}
		}
		matches = next
	}
	slices.Sort(matches)
	return slices.DeleteFunc(matches, func(match string) bool {
		full := resolve(dir, match)
		_, err := os.Lstat(full)
		return err != nil || (strings.HasSuffix(match, "/") && !textfile.IsDir(full))
	}), true
}

func (w *walker) matchIn(folder, prefix, segment string) (found []string, ok bool) {
	const maxEntries = 4000
	if folder == "" || w.work > maxWork/2 {
		return nil, false
	}
	if !textfile.IsDir(folder) {
		return nil, true
	}
	f, err := os.Open(folder)
	if err != nil {
		return nil, true
	}
	defer f.Close()
	names, _ := f.Readdirnames(maxEntries)
	w.spend(10 + len(names)/4)
	pattern := strings.TrimSuffix(segment, "/")
	slash := segment[len(pattern):]
	pattern = strings.ReplaceAll(pattern, "[!", "[^")
	for _, name := range names {
		matched, err := path.Match(pattern, name)
		if err != nil {
			return nil, false
		}
		if matched && (name[0] != '.' || pattern[0] == '.') {
			found = append(found, prefix+name+slash)
		}
	}
	return found, len(names) < maxEntries
}
