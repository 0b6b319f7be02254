package keep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/redact"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// Ignored copies the files that a script may overwrite although no scan sees them: the .env files in the
// folder where it runs, and the data files that its command mentions. It comes after [Named] and [Tree].
func Ignored(s *session.Session, call *session.Call, dir, command string) error {
	if !call.Rewrites || call.Snapshot == "" {
		return nil
	}
	var names []string
	entries, _ := os.ReadDir(dir) // the command will fail too
	for _, entry := range entries {
		if redact.EnvFile(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	const maxMentions = 200
	mentions := strings.FieldsFunc(command, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`()[]{},;=<>|&", r) })
	mentions = slices.DeleteFunc(mentions, func(word string) bool {
		return !strings.Contains(word, ".") || filekind.IsSource(word) || filekind.IsByProduct(word)
	})
	var paths []string
	for _, name := range append(names, mentions[:min(len(mentions), maxMentions)]...) {
		path := project.Absolute(dir, name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		path = project.Resolve(path)
		file, inside := project.Within(call.Root, path)
		if inside && !worktree.IsArtefact(file) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(file), "/"), filekind.IsOutputFolder) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	if err := keepFiles(s, call, paths, journal.Doubtful); err != nil {
		return err
	}
	return s.Calls.Save(call)
}
