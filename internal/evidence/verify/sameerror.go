package verify

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/replica"
	"chainguard/internal/project/worktree"
)

// compareErrors returns an error unless a test's failure on the base is the one that it has now. Another failure may be
// the copy's doing, or may come later in the test than a new one. exact is false if one value differs, such as the wrong result.
func (r *suiteRun) compareErrors(test id, onBase string) (exact bool, err error) {
	if lacking := r.lackingInCopy(test, onBase); lacking != "" {
		return false, errors.New("they fail in a copy of the base too, but may need " + lacking + ", which the copy lacks")
	}
	// These runners never run in the user's tree, so nothing shows that a file is missing there too.
	if r.harness.NeedsCopy && words.ContainsAny(strings.ToLower(onBase), "no such file", "cannot load such file", "filenotfound",
		"nosuchfile", "directorynotfound", "could not find file", "cannot find the file", "cannot find the path",
		"failed opening", "couldn't read") {
		return false, errors.New("they miss a file on the base too, which may be one that a copy of the project lacks")
	}
	switch distance := r.distance(onBase, r.now.tests[test].Message) - r.noise(test); {
	case distance <= 0:
		return true, nil
	case r.isEdited(test):
		return false, errors.New("they fail on the base too, but with another error, and their file was edited")
	case distance > 1:
		return false, errors.New("they fail on the base too, but with another error: " + words.Line(r.quote(onBase), 120))
	}
	return false, nil
}

// noise is the distance between a test's messages in two runs of the present code, as from a random id.
func (r *suiteRun) noise(test id) int {
	if r.alone == nil || r.alone.status(test) != harness.Failed {
		return 0
	}
	return r.distance(r.alone.tests[test].Message, r.now.tests[test].Message)
}

// distance counts the words and quoted values that one message has and the other lacks. It leaves out what differs
// between any two runs: folders, positions, addresses and times.
func (r *suiteRun) distance(a, b string) int {
	varying := regexp.MustCompile(`0x[0-9a-f]+|:\d+|line \d+|goroutine \d+|\d+ *\||[\d.]+ ?[mµn]?s\b|\d{5,}`)
	term := regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'|[\pL\d_./-]+`)
	terms := func(message string) []string {
		const compared = 60 // harnesses cut messages, at points that depend on the length of the folder's name
		message = varying.ReplaceAllString(strings.ReplaceAll(message, r.copy.Root, r.tree.Root), "")
		return slices.Compact(slices.Sorted(slices.Values(term.FindAllString(message, compared))))
	}
	only := func(these, others []string) int {
		return len(filter(these, func(term string) bool { return !slices.Contains(others, term) }))
	}
	first, second := terms(a), terms(b)
	return max(only(first, second), only(second, first))
}

// lackingInCopy returns a path that the user's tree has and the copy does not, if a test's error, its file or the changed source
// names it. That is build output, a large ignored folder, or something beside the project.
func (r *suiteRun) lackingInCopy(test id, message string) string {
	message = strings.ReplaceAll(message, filepath.Dir(r.copy.Root), "..")
	if found := r.firstLacking(regexp.MustCompile(`[\w.@-]+(/[\w.@-]+)+`).FindAllString(message, -1), test.path); found != "" {
		return found
	}
	for _, name := range append(r.change.paths(r.covers), test.path) {
		if _, known := r.lacking[name]; !known {
			source, _ := replica.Read(filepath.Join(r.copy.Root, name))
			var paths []string
			for _, quoted := range regexp.MustCompile("[\"'`]([\\w.@-][\\w./@-]*)[\"'`]").FindAllSubmatch(source.Content, -1) {
				paths = append(paths, string(quoted[1]))
			}
			r.lacking[name] = r.firstLacking(paths, name)
		}
		if r.lacking[name] != "" {
			return r.lacking[name]
		}
	}
	return ""
}

// firstLacking tries each path from a file's folder, from the suite's and from the root.
func (r *suiteRun) firstLacking(paths []string, from string) string {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		places := []string{path.Join(path.Dir(from), name), path.Join(r.suites[0].Dir, name), path.Clean(name)}
		isAccountedFor := func(place string) bool {
			isChanged := slices.ContainsFunc(r.change.files, func(f *file) bool { return f.path == place || isBelow(place, f.path) })
			return isChanged || textfile.Exists(r.copy.Root, place) || worktree.IsArtefact(place) || languages.InDependencyDir(place+"/x")
		}
		i := slices.IndexFunc(places, func(place string) bool { return textfile.Exists(r.tree.Root, place) })
		if i >= 0 && !slices.ContainsFunc(places, isAccountedFor) {
			return strings.TrimPrefix(places[i], "../"+filepath.Base(r.tree.Root)+"/")
		}
	}
	return ""
}
