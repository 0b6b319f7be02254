package worktree

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"chainguard/internal/base/textfile"
)

// maxSubmodules bounds what a scan costs: one `git status` for each.
const maxSubmodules = 16

// submodules lists the repositories inside the tree that a scan enters. A clone is treated like a submodule.
func (t Tree) submodules() []string {
	paths := t.declaredSubmodules()
	for _, folder := range t.clones() {
		if len(paths) < maxSubmodules && !slices.Contains(paths, folder) {
			paths = append(paths, folder)
		}
	}
	return paths
}

// declaredSubmodules lists the submodules that are checked out, except those whose changes .gitmodules ignores.
func (t Tree) declaredSubmodules() (paths []string) {
	text, _ := textfile.Read(t.Abs(".gitmodules"), 1<<20) // most trees have none
	for section := range strings.SplitSeq("\n"+string(text), "[submodule") {
		keys := map[string]string{}
		for line := range strings.Lines(section) {
			key, value, _ := strings.Cut(line, "=")
			keys[strings.ToLower(strings.TrimSpace(key))] = strings.Trim(strings.TrimSpace(value), `"`)
		}
		folder := path.Clean(keys["path"])
		if folder != "." && filepath.IsLocal(folder) && keys["ignore"] != "all" && keys["ignore"] != "dirty" &&
			len(paths) < maxSubmodules && !slices.Contains(paths, folder) && t.holdsRepository(folder) {
			paths = append(paths, folder)
		}
	}
	return paths
}

// holdsRepository follows no link, which could lead out of the tree or back to its root.
func (t Tree) holdsRepository(folder string) bool {
	root, _ := filepath.EvalSymlinks(t.Root)
	real, err := filepath.EvalSymlinks(t.Abs(folder))
	return err == nil && real == filepath.Join(root, filepath.FromSlash(folder)) && isRepository(real)
}

func (t Tree) submodule(folder string) Tree {
	inner := Tree{Root: t.Abs(folder), GitDir: t.Abs(folder + "/.git"), StateDir: t.StateDir, ReadOnly: t.ReadOnly,
		Redactor: t.Redactor}
	if link, err := textfile.Read(inner.GitDir, 4096); err == nil {
		inner.GitDir = filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
		if !filepath.IsAbs(inner.GitDir) {
			inner.GitDir = filepath.Join(inner.Root, inner.GitDir)
		}
	}
	return inner
}

// submoduleOf returns the submodule that holds a file, and the file's path there. Its folder is "" if none does.
func (t Tree) submoduleOf(file string) (folder, inside string) {
	for _, folder := range append(t.declaredSubmodules(), t.cloneOf(file)) {
		if inside, ok := strings.CutPrefix(file, folder+"/"); ok && folder != "" {
			return folder, inside
		}
	}
	return "", file
}

// scanSubmodules starts their scans, and returns a function that waits for them. A submodule whose scan fails is left out.
func (t Tree) scanSubmodules(ctx context.Context) (wait func() map[string]*Snapshot) {
	folders := t.submodules()
	snapshots := make([]*Snapshot, len(folders))
	var running sync.WaitGroup
	for i, folder := range folders {
		running.Go(func() {
			if snapshot, err := t.submodule(folder).Scan(ctx); err == nil {
				snapshots[i] = snapshot
			}
		})
	}
	return func() map[string]*Snapshot {
		running.Wait()
		scanned := map[string]*Snapshot{}
		for i, snapshot := range snapshots {
			if snapshot != nil && snapshot.inGit {
				scanned[folders[i]] = snapshot
			}
		}
		return scanned
	}
}

// compareSubmodules skips a submodule that was added, removed or cloned again: git made those changes.
func (t Tree) compareSubmodules(ctx context.Context, before, after *Snapshot) (differences []Difference) {
	for folder, earlier := range before.submodules {
		if later := after.submodules[folder]; later != nil {
			inner, _ := t.submodule(folder).Compare(ctx, earlier, later)
			for _, d := range inner {
				d.Path = folder + "/" + d.Path
				differences = append(differences, d)
			}
		}
	}
	return differences
}

// encodeSubmodules returns the end of a snapshot's header.
func encodeSubmodules(snapshots map[string]*Snapshot) string {
	var text strings.Builder
	for folder, snapshot := range snapshots {
		fmt.Fprintf(&text, "\t%q\t%q", folder, snapshot.encode())
	}
	return text.String()
}

func decodeSubmodules(header string) (map[string]*Snapshot, error) {
	snapshots := map[string]*Snapshot{}
	for fields := strings.Split(header, "\t")[1:]; len(fields) >= 2; fields = fields[2:] {
		folder, _ := strconv.Unquote(fields[0])
		encoded, _ := strconv.Unquote(fields[1]) // what is damaged fails to decode
		snapshot, err := decode(encoded)
		if err != nil {
			return nil, err
		}
		snapshots[folder] = snapshot
	}
	return snapshots, nil
}
