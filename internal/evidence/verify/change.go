package verify

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/branch"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/replica"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// A change is the files that differ between the base and the present tree.
type change struct {
	// base is the commit that it is measured from, if there is one: a task's base may have uncommitted files.
	base  string
	files []*file

	// unknown lists the changed code whose old content is not known, without which there is no base to run on.
	unknown []string
}

// A file is one changed path.
type file struct {
	path     string
	old, now replica.File

	// earlier is the old content under this name, or under the name that the file was moved from.
	earlier []byte

	// ofTests is set for tests and for what only they use: helpers, fixtures, snapshots and the runner's config.
	ofTests bool
}

func (c *change) paths(keep func(*file) bool) (paths []string) {
	for _, f := range c.files {
		if keep(f) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

func (c *change) baseVersions() map[string]worktree.Version {
	versions := map[string]worktree.Version{}
	for _, f := range c.files {
		switch {
		case slices.Contains(c.unknown, f.path):
			versions[f.path] = worktree.Unknown
		case f.old.Exists:
			versions[f.path] = worktree.VersionOf(f.old.Content)
		default:
			versions[f.path] = worktree.Absent
		}
	}
	return versions
}

func (c *change) file(path string) *file {
	if i, found := slices.BinarySearchFunc(c.files, path, func(f *file, path string) int { return strings.Compare(f.path, path) }); found {
		return c.files[i]
	}
	return nil
}

// readChange returns the branch's change, or else the open task's, or else what is not committed.
func (v *verifier) readChange(snapshot *worktree.Snapshot) (*change, error) {
	if v.Branch != nil {
		return v.changeOfBranch(v.Branch), nil
	}
	t, err := task.Current(v.session)
	if err != nil {
		v.session.Warn("The open task could not be read, so the change is what is not committed: " + err.Error())
	} else if t != nil && t.Worktree == v.tree.Root {
		if c, err := v.changeOfTask(t, snapshot); err != nil || len(c.files) > 0 {
			return c, err
		}
	}
	if v.tree.GitDir == "" {
		return nil, errors.New("there is no change to verify: no task has changed a file, and this folder is not a git repository")
	}
	uncommitted, err := branch.Since(v.ctx, v.tree, "HEAD")
	if err != nil {
		return nil, err
	}
	return v.changeOfBranch(uncommitted), nil
}

func (v *verifier) changeOfBranch(b *branch.Change) *change {
	modes := v.modesIn(b.Base)
	olds := map[string]*replica.File{}
	for _, name := range b.Paths {
		content, existed := b.Before[name]
		olds[name] = &replica.File{Exists: existed, Content: content, Mode: modes[name]}
		isPointer := bytes.HasPrefix(content, []byte("version https://git-lfs"))
		if (existed && content == nil) || isPointer || inSubmodule(modes, name) {
			olds[name] = nil
		}
	}
	return v.newChange(b.Base, olds, b.MovedFrom)
}

// modesIn returns the modes of a commit's links, executables and submodules, which are given as folders.
func (v *verifier) modesIn(commit string) map[string]fs.FileMode {
	known := map[string]fs.FileMode{"120000": fs.ModeSymlink, "100755": 0o755, "160000": fs.ModeDir}
	modes := map[string]fs.FileMode{}
	output, _ := v.tree.Ask(v.ctx, "ls-tree", "-r", "-z", commit) // before the first commit there is none
	for record := range strings.SplitSeq(output, "\x00") {
		if head, name, found := strings.Cut(record, "\t"); found && known[head[:6]] != 0 {
			modes[name] = known[head[:6]]
		}
	}
	return modes
}

func inSubmodule(modes map[string]fs.FileMode, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if modes[name].IsDir() {
			return true
		}
	}
	return false
}

// changeOfTask measures from the files as they were before the task, which may have been uncommitted.
func (v *verifier) changeOfTask(t *task.Task, snapshot *worktree.Snapshot) (*change, error) {
	origins := map[string]worktree.Version{}
	// What no hook has recorded must not end up in the base, where a failure that it causes would look old.
	for name, entry := range snapshot.Entries() {
		if v.tree.GitDir != "" && entry.Touched.After(t.Opened) {
			origins[name] = v.tree.VersionIn(v.ctx, nil, name)
		}
	}
	for _, id := range v.earlierSnapshots(t) {
		earlier, err := v.tree.Load(id)
		if err != nil || !earlier.Comparable(snapshot) {
			continue
		}
		differences, err := v.tree.Compare(v.ctx, earlier, snapshot)
		if err != nil {
			return nil, err
		}
		for _, d := range differences {
			if !d.Brought {
				origins[d.Path] = d.Before
			}
		}
	}
	for _, c := range t.Changes {
		origins[c.Path] = c.Origin
	}
	olds := map[string]*replica.File{}
	for name, origin := range origins {
		if now, _ := v.tree.Read(name); now != origin {
			olds[name] = v.recover(name, origin)
		}
	}
	return v.newChange("", olds, nil), nil
}

// earlierSnapshots returns the snapshots from before changes that may not be recorded yet, the oldest last: those of
// the command that started us, which may have edited files first, and of a task in a client without hooks.
func (v *verifier) earlierSnapshots(t *task.Task) (ids []string) {
	for _, call := range slices.Backward(v.session.Calls.All()) {
		if call.Running() && call.Session == t.Session && call.Root == v.tree.Root && call.Snapshot != "" {
			ids = append(ids, call.Snapshot)
		}
	}
	if t.Snapshot != "" {
		ids = append(ids, t.Snapshot)
	}
	return ids
}

// recover returns a file's exact content at a version, or nil. A baseline copy will do only if nothing in it was redacted.
func (v *verifier) recover(name string, version worktree.Version) *replica.File {
	if version == worktree.Absent {
		return &replica.File{}
	}
	old := &replica.File{Exists: true}
	if now, _ := copies.Look(v.tree.Abs(name), 0); now.Exists() {
		old.Mode = now.Mode
	}
	matches := func(content []byte) bool {
		if worktree.VersionOf(content) != version {
			content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n")) // as core.autocrlf checks it out
		}
		old.Content = content
		return worktree.VersionOf(content) == version
	}
	log := journal.Of(v.session.Project)
	whole, _ := log.Store.Read(version)
	baseline, _ := v.tree.Copy(version)
	if matches(whole) || matches(baseline) || matches(v.tree.Committed(v.ctx, name)) {
		return old
	}
	records, _ := log.About(v.tree.Abs(name))
	for _, record := range records {
		for _, step := range record.Steps {
			if step.Blob == "" || step.Path != v.tree.Abs(name) {
				continue
			}
			if blob, err := v.tree.Ask(v.ctx, "cat-file", "blob", step.Blob); err == nil && matches([]byte(blob)) {
				return old
			}
		}
	}
	return nil
}

// newChange pairs the old states with the present ones. An old state that is not known is nil.
func (v *verifier) newChange(base string, olds map[string]*replica.File, movedFrom map[string]string) *change {
	c := &change{base: base}
	for _, name := range slices.Sorted(maps.Keys(olds)) {
		now, err := replica.Read(v.tree.Abs(name))
		if err != nil {
			// It is too large or unreadable, so every copy has it as it is.
			c.files = append(c.files, &file{path: name})
			if old := olds[name]; (old == nil || old.Exists) && filekind.IsCode(name) {
				c.unknown = append(c.unknown, name)
			}
			continue
		}
		f := &file{path: name, old: now, now: now}
		if old := olds[name]; old != nil {
			f.old = *old
			f.earlier = old.Content
		} else if filekind.IsCode(name) {
			c.unknown = append(c.unknown, name)
		}
		f.ofTests = belongsToTests(f)
		if f.old.Exists || f.now.Exists || olds[name] == nil {
			c.files = append(c.files, f)
		}
	}
	c.followMoves(movedFrom)
	return c
}

// followMoves gives a moved file its earlier content. Git knows of a move only once the new name is added.
func (c *change) followMoves(movedFrom map[string]string) {
	removed := slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool { return f.now.Exists })
	for _, f := range c.files {
		if f.old.Exists {
			continue
		}
		if i := slices.IndexFunc(removed, func(gone *file) bool {
			return gone.path == movedFrom[f.path] || path.Base(gone.path) == path.Base(f.path) || bytes.Equal(gone.old.Content, f.now.Content)
		}); i >= 0 {
			f.earlier = removed[i].old.Content
		}
	}
}
