package discard

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/project"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
)

// Up to maxPathspecs files are named to git; for more, it lists the whole repository.
const maxPathspecs = 100

// A target is a resolved path that is about to be removed or overwritten, by something other than git.
type target struct {
	path        string
	replacement func() []byte

	// recursive and aside apply to the files below a folder.
	recursive, aside bool
}

// addFiles adds the targets, and the files below them, whose content git does not have.
func (f *finder) addFiles(targets []target) {
	byRepository := map[string][]threat{}
	for _, target := range targets {
		f.losesHistory = f.losesHistory || f.removesHistory(target)
		f.walk(target, func(path string) {
			t := threat{path: path, repository: f.repositoryOf(filepath.Dir(path)), replacement: target.replacement, aside: target.aside}
			_, _, inside := f.session.Project.Locate(path)
			if inside || (t.repository != "" && !f.session.Project.IsScratch(path)) {
				byRepository[t.repository] = append(byRepository[t.repository], t)
			}
		})
	}
	for repository, threats := range byRepository {
		if repository == "" {
			f.addOutsideGit(threats)
		} else if len(threats) > maxPathspecs || !f.allSafe(threats) {
			f.addUncommitted(repository, threats)
		}
	}
}

// removesHistory reports whether a target holds the only copy of some of the project's commits.
func (f *finder) removesHistory(target target) bool {
	tree := f.session.Project.Tree
	folder := filepath.Join(tree.Root, ".git")
	if !target.recursive || tree.GitDir != folder || !project.IsWithin(target.path, folder) {
		return false
	}
	unpushed, _ := f.git(tree.Root, "rev-list", "-1", "--all", "--not", "--remotes") // a broken repository may go
	return unpushed != ""
}

// walk visits the files of a target that are not a tool's output.
func (f *finder) walk(target target, visit func(path string)) {
	info, err := os.Lstat(target.path)
	if err != nil || (info.IsDir() && !target.recursive) {
		return
	}
	if _, _, inside := f.session.Project.Locate(target.path); f.session.Project.IsScratch(target.path) && (inside || !target.recursive) {
		return
	}
	_ = filepath.WalkDir(target.path, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case f.ctx.Err() != nil:
			f.note(f.ctx.Err())
			return filepath.SkipAll
		case err != nil:
		case entry.IsDir() && (worktree.IsArtefact(entry.Name()) || f.isOutputFolder(path)):
			return filepath.SkipDir
		case (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink) && !worktree.IsArtefact(entry.Name()):
			visit(path)
		}
		return nil
	})
}

// isOutputFolder reports whether a folder has the name of build output, and no tracked file.
// A bin folder at the top is as likely to hold scripts.
func (f *finder) isOutputFolder(folder string) bool {
	repository := f.repositoryOf(folder)
	if !filekind.IsOutputFolder(filepath.Base(folder)) || folder == repository || folder == f.session.Project.Tree.Root {
		return false
	}
	return filepath.Base(folder) != "bin" && !f.mayTrack(repository, folder)
}

// isHarmless reports whether a file that git does not track is a program's output.
func (f *finder) isHarmless(t threat, ignored bool) bool {
	root := t.repository
	if root == "" {
		root = f.session.Project.Tree.Root
	}
	path, _ := project.Within(root, t.path)
	if worktree.IsArtefact(path) || filekind.IsByProduct(path) || isProgram(t.path) {
		return true
	}
	for folder := filepath.Dir(t.path); folder != root && project.IsWithin(root, folder); folder = filepath.Dir(folder) {
		if f.isOutputFolder(folder) || (ignored && filekind.IsOutputFolder(filepath.Base(folder))) {
			return true
		}
	}
	if !ignored || redact.SecretFile(path) || strings.Contains(strings.ToLower(filepath.Base(path)), "local") {
		return false
	}
	// Ignored source code is generated, and an ignored program is built.
	info, err := os.Lstat(t.path)
	return filekind.IsSource(path) || filekind.IsReport(path) || (err == nil && info.Mode()&0o100 != 0)
}

// isProgram reports whether a file is a compiled program for Linux or macOS, which has no extension to show that.
func isProgram(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, err = io.ReadFull(file, magic[:])
	return err == nil && (string(magic[:]) == "\x7fELF" || string(magic[:]) == "\xcf\xfa\xed\xfe")
}

// addOutsideGit asks only about removals: where nothing is ever committed, rewriting a file is the ordinary way to work.
func (f *finder) addOutsideGit(threats []threat) {
	for _, t := range threats {
		if t.replacement == nil {
			t.harmless = f.isHarmless(t, false)
			f.threats = append(f.threats, t)
		}
	}
}

// allSafe answers the usual cases without starting git: each file is as in the index,
// or is so but for the agent's changes, or keeps all its lines.
func (f *finder) allSafe(threats []threat) bool {
	var own []threat
	for _, t := range threats {
		now, content := copies.Look(t.path, copies.RoutineLimit)
		isSafe := func(file copies.File) bool {
			earlier, err := f.log.Store.Read(file.Version)
			return err == nil && f.inIndex(t.repository, earlier)
		}
		switch {
		case now.Unread():
			return false
		case t.replacement != nil && len(without(linesOf(content), linesOf(t.replacement()))) == 0:
		case f.inIndex(t.repository, content):
		case f.originOf(t.path, now, isSafe).own:
			t.harmless = true
			own = append(own, t)
		default:
			return false
		}
	}
	f.threats = append(f.threats, own...)
	return true
}

func (f *finder) addUncommitted(repository string, threats []threat) {
	var pathspecs []string
	if len(threats) <= maxPathspecs {
		for _, t := range threats {
			path, _ := project.Within(repository, t.path)
			pathspecs = append(pathspecs, ":(literal)"+path)
		}
	}
	changes := map[string]change{}
	for _, c := range f.status(repository, repository, pathspecs) {
		changes[c.path] = c
	}
	var tracked map[string]bool
	for _, t := range threats {
		c, changed := changes[t.path]
		if !changed && tracked == nil {
			tracked = f.tracked(repository, pathspecs)
		}
		if (!changed && tracked[t.path]) || (changed && !c.untracked && !c.unstaged && !c.unmerged) {
			continue
		}
		t.base = c.index
		t.harmless = (changed && f.isSettled(repository, c)) || ((!changed || c.untracked) && f.isHarmless(t, !changed))
		f.threats = append(f.threats, t)
	}
}

func (f *finder) tracked(repository string, pathspecs []string) map[string]bool {
	output, err := f.git(repository, append([]string{"ls-files", "-z", "--"}, pathspecs...)...)
	f.note(err)
	tracked := map[string]bool{}
	for _, path := range fields(output) {
		tracked[filepath.Join(repository, path)] = true
	}
	return tracked
}
