package undo

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/worktree"
)

type source struct{ repository, commit string }

// readFromGit completes the steps whose file was committed and unchanged, so that no copy was kept.
// A step that git cannot complete gets the version Unknown.
func (p *Plan) readFromGit(byPath map[string][]entry) {
	bySource := map[source]map[string][]*entry{}
	for _, entries := range byPath {
		for i := range entries {
			commit, inside, ok := strings.Cut(entries[i].Blob, ":")
			if !ok {
				continue
			}
			from := source{strings.TrimSuffix(entries[i].Path, filepath.FromSlash("/"+inside)), commit}
			if bySource[from] == nil {
				bySource[from] = map[string][]*entry{}
			}
			bySource[from][inside] = append(bySource[from][inside], &entries[i])
		}
	}
	for from, files := range bySource {
		p.checkOut(from, files)
	}
}

// checkOut has git write files to a private folder through an index of its own, with the repository's filters and line ends.
func (p *Plan) checkOut(from source, files map[string][]*entry) {
	temp, err := os.MkdirTemp(filepath.Dir(p.log.LockPath()), "*"+textfile.TempSuffix)
	if err != nil {
		temp, _ = os.MkdirTemp("", "chainguard") // a dry run may not write the state; a failure shows as missing copies
	}
	defer os.RemoveAll(temp)
	git := func(index, input string, args ...string) string {
		plainIndex := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}
		command := worktree.Git(p.ctx, from.repository, append(plainIndex, args...)...)
		if index != "" {
			command.Env = append(command.Env, "GIT_INDEX_FILE="+index)
		}
		command.Stdin = strings.NewReader(input)
		output, _ := command.Output() // a file that is missing is named as such
		return string(output)
	}
	var names strings.Builder
	for name := range files {
		names.WriteString(name + "\x00")
	}
	index := filepath.Join(temp, "index")
	folder := filepath.Join(temp, "files")
	if temp != "" {
		git(index, "", "read-tree", from.commit)
		git(index, names.String(), "checkout-index", "--prefix="+filepath.ToSlash(folder)+"/", "-z", "--stdin")
	}
	committed := parseIndex(git(index, "", "ls-files", "-z", "--stage", "--debug"))
	current := parseIndex(git("", "", "ls-files", "-z", "--stage", "--debug"))
	tracksModes := strings.TrimSpace(git("", "", "config", "--type=bool", "core.fileMode")) != "false"
	for name, entries := range files {
		file, content := copies.Look(filepath.Join(folder, name), copies.Limit)
		size := -1
		if current[name].object == committed[name].object {
			size = current[name].size
		}
		for _, e := range entries {
			p.complete(e, file, content, size, tracksModes)
		}
	}
}

// complete sets a step's Before from the file that git has checked out. size is that of the file in the working tree
// when git last looked, or -1. With core.autocrlf, a file is unchanged for git with either kind of line end.
func (p *Plan) complete(e *entry, file copies.File, content []byte, size int, tracksModes bool) {
	if !file.Exists() || file.Unread() {
		e.Before = copies.File{Version: worktree.Unknown}
		return
	}
	other := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	seenWithLF := size <= 0 && e.After.Exists() && worktree.VersionOf(other) == e.Before.Version
	if len(other) == len(content) {
		other = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
		seenWithLF = false
	}
	if size == len(other) || seenWithLF {
		content = other
	}
	// Git knows only the executable bit; the rest of the mode is most likely still as it was.
	if e.After.Exists() && !e.After.IsLink() && !file.IsLink() {
		wasExecutable := file.Mode&0o100 != 0
		file.Mode = e.After.Mode
		if tracksModes && wasExecutable && file.Mode&0o100 == 0 {
			file.Mode |= (file.Mode & 0o444) >> 2
		} else if tracksModes && !wasExecutable {
			file.Mode &^= 0o111
		}
	}
	e.Before = copies.File{Version: p.remember(content), Mode: file.Mode}
}

type indexEntry struct {
	object string
	size   int
}

// parseIndex reads git ls-files -z --stage --debug, where indented lines follow each "MODE OBJECT STAGE\tPATH\x00".
func parseIndex(output string) map[string]indexEntry {
	entries := map[string]indexEntry{}
	for output != "" {
		header, rest, _ := strings.Cut(output, "\x00")
		stage, path, _ := strings.Cut(header, "\t")
		_, rest, _ = strings.Cut(rest, "size: ")
		size, rest, _ := strings.Cut(rest, "\t")
		_, output, _ = strings.Cut(rest, "\n")
		if fields := strings.Fields(stage); len(fields) == 3 {
			entry := indexEntry{object: fields[1]}
			entry.size, _ = strconv.Atoi(size) // zero means unknown to git too
			entries[path] = entry
		}
	}
	return entries
}

func existingFolder(path string) string {
	dir := filepath.Dir(path)
	for !textfile.IsDir(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}
