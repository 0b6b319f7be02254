package worktree

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
)

// Git cannot list .env files cheaply, since they are ignored. So the tree's folders are listed in a
// cache, each with its time of change and its .env files, and only a folder whose time differs is read again.
const (
	maxFolders       = 50_000
	minCachedFolders = 8

	// maxSearchTime ends a search. The folders that it did not reach are read by the next one.
	maxSearchTime = 500 * time.Millisecond

	maxEnvSize = 256 << 10
)

// A Search says how many folders are checked for new .env files. Files that were found before are always read.
type Search int

// The kinds of search. The folders nearest to the root come first.
const (
	RootOnly    Search = 1
	NearRoot    Search = 200
	EveryFolder Search = maxFolders
)

type folder struct {
	path     string
	changed  int64  // zero if it must be read
	envFiles string // names, separated by slashes
}

// EnvSecrets returns the secrets in the tree's .env files, at any depth.
func (t Tree) EnvSecrets(search Search) redact.Known {
	folders := []folder{{path: "."}}
	if search == RootOnly {
		folders[0].envFiles, _ = t.readFolder(".")
	} else {
		if textfile.Exists(t.postponedPath()) {
			search = EveryFolder
			defer t.endPostponedSearch(time.Now())
		}
		folders = t.findEnvFiles(int(search))
	}
	var secrets redact.Known
	for _, f := range folders {
		for name := range strings.FieldsFuncSeq(f.envFiles, func(r rune) bool { return r == '/' }) {
			// Some password managers provide the file as a named pipe, which must not be opened.
			if file := t.Abs(f.path + "/" + name); textfile.IsFile(file) {
				text, _ := textfile.Read(file, maxEnvSize) // an unreadable file has no secrets to hide
				secrets = append(secrets, redact.InEnv(string(text))...)
			}
		}
	}
	if len(secrets) == 0 {
		return nil
	}
	slices.Sort(secrets)
	secrets = slices.Compact(secrets)
	// A development password is often the project's name. Hiding it would garble every path.
	for _, f := range folders {
		if i, found := slices.BinarySearch(secrets, path.Base(f.path)); found {
			secrets = slices.Delete(secrets, i, i+1)
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return strings.Contains(t.Root, secret) })
}

// PostponeEnvSearch makes the next search check every folder, so that a run of commands which store nothing costs one search.
// It returns an error if the caller must search now.
func (t Tree) PostponeEnvSearch() error {
	if !textfile.Exists(t.foldersPath()) {
		return nil // without a cache, a search reads every folder anyway
	}
	return os.WriteFile(t.postponedPath(), nil, 0o600) // this renews its time too
}

func (t Tree) postponedPath() string { return t.foldersPath() + ".due" }

// endPostponedSearch comes after the search, because a parallel hook must not rely on the cache yet. A newer mark stays.
func (t Tree) endPostponedSearch(started time.Time) {
	if mark, err := os.Stat(t.postponedPath()); err == nil && !t.ReadOnly && untouchedSince(mark.ModTime(), started) {
		_ = os.Remove(t.postponedPath()) // a mark that stays only costs time
	}
}

// findEnvFiles brings the first limit folders of the cache up to date, and any that have not been read.
func (t Tree) findEnvFiles(limit int) []folder {
	folders := t.loadFolders()
	started := time.Now()
	var listed map[string]bool
	modTime, done := modTimesBelow(t.Root)
	defer done()
	for i := 0; i < len(folders); i++ {
		f := &folders[i]
		if i >= limit && f.changed != 0 {
			continue
		}
		modified, err := modTime(f.path)
		if err == nil && modified.UnixNano() == f.changed {
			continue
		}
		if time.Since(started) > maxSearchTime {
			break
		}
		if listed == nil {
			listed = pathsOf(folders)
		}
		if err != nil {
			*f = folder{}
			continue
		}
		f.changed = 0
		if untouchedSince(modified, started) {
			f.changed = modified.UnixNano()
		}
		var subfolders []string
		f.envFiles, subfolders = t.readFolder(f.path)
		for _, subfolder := range subfolders {
			if !listed[subfolder] && len(folders) < maxFolders {
				folders = append(folders, folder{path: subfolder})
			}
		}
	}
	if listed != nil {
		folders = slices.DeleteFunc(folders, func(f folder) bool { return f.path == "" })
		t.saveFolders(folders)
	}
	return folders
}

func statBelow(root string) func(path string) (time.Time, error) {
	return func(path string) (time.Time, error) {
		info, err := os.Stat(filepath.Join(root, path))
		if err != nil {
			return time.Time{}, err
		}
		return info.ModTime(), nil
	}
}

func pathsOf(folders []folder) map[string]bool {
	paths := make(map[string]bool, len(folders))
	for _, f := range folders {
		paths[f.path] = true
	}
	return paths
}

// readFolder leaves out dependencies and caches, whose .env files are not the project's.
func (t Tree) readFolder(dir string) (envFiles string, subfolders []string) {
	entries, _ := os.ReadDir(t.Abs(dir)) // an unreadable folder hides only itself
	for _, entry := range entries {
		switch name := entry.Name(); {
		case dir != "." && (name == "CACHEDIR.TAG" || name == "pyvenv.cfg"):
			return "", nil
		case entry.IsDir():
			if !IsArtefact(name) && !languages.IsDependencyDir(name) {
				subfolders = append(subfolders, path.Join(dir, name))
			}
		case redact.EnvFile(name):
			envFiles += "/" + name
		}
	}
	return envFiles, subfolders
}

func (t Tree) foldersPath() string {
	return filepath.Join(t.StateDir, "cache", string(VersionOf([]byte(t.Root)))[:12], "folders")
}

func (t Tree) loadFolders() []folder {
	saved, _ := os.ReadFile(t.foldersPath())
	rest := string(saved)
	next := func() (field string) {
		field, rest, _ = strings.Cut(rest, "\x00")
		return field
	}
	folders := make([]folder, strings.Count(rest, "\x00")/3)
	for i := range folders {
		folders[i].path = next()
		folders[i].changed, _ = strconv.ParseInt(next(), 10, 64)
		folders[i].envFiles = next()
	}
	if len(folders) == 0 || folders[0].path != "." {
		return []folder{{path: "."}}
	}
	return folders
}

// saveFolders does not create the project's state, which a command that only reads must not do.
func (t Tree) saveFolders(folders []folder) {
	if t.ReadOnly || len(folders) < minCachedFolders || !textfile.IsDir(t.StateDir) {
		return
	}
	const usualEntrySize = 64
	encoded := make([]byte, 0, usualEntrySize*len(folders))
	for _, f := range folders {
		encoded = append(append(encoded, f.path...), 0)
		encoded = append(strconv.AppendInt(encoded, f.changed, 10), 0)
		encoded = append(append(encoded, f.envFiles...), 0)
	}
	_ = textfile.Write(t.foldersPath(), encoded, 0o600) // only a cache
}
