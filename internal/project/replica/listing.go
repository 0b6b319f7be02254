package replica

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/worktree"
)

// An ignored file or folder is copied only if it is within these limits.
const (
	maxIgnoredBytes = 200 << 20
	maxIgnoredFiles = 10_000
)

// An Entry is a file, link or folder that a copy has.
type Entry struct {
	Path string
	Info fs.FileInfo

	// Ignored is the topmost ignored path at or above the entry, or "" if it is not ignored.
	Ignored string
}

// A Listing is what a copy of a tree holds: the project's files, and the ignored ones that tests may need, such as
// generated code and .env. Installed packages, caches and compilers' output are left to a harness.
type Listing struct {
	// Entries has each folder before its content.
	Entries []Entry

	// TooLarge names the ignored files and folders that were left out for their size.
	TooLarge []string
}

type lister struct {
	Listing
	ctx  context.Context
	root string

	// own has the files that are not ignored and their folders, and tracked those that git knows.
	own, tracked map[string]bool

	// ignoredBytes and ignoredFiles count within the present ignored folder.
	ignoredBytes, ignoredFiles int64
}

// List returns what a copy of the tree at root would hold.
func List(ctx context.Context, root string) (*Listing, error) {
	files, err := worktree.Files(ctx, root)
	if err != nil {
		return nil, err
	}
	var tracked []string
	if textfile.Exists(root, ".git") {
		output, _ := worktree.Git(ctx, root, "ls-files", "-z", "--recurse-submodules").Output() // without git nothing is tracked
		tracked = strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 })
	}
	l := &lister{ctx: ctx, root: root, own: withFolders(append(files, tracked...)), tracked: withFolders(tracked)}
	l.addFolder(".", "")
	return &l.Listing, ctx.Err()
}

func withFolders(files []string) map[string]bool {
	set := map[string]bool{}
	for _, file := range files {
		for ; file != "." && !set[file]; file = path.Dir(file) {
			set[file] = true
		}
	}
	return set
}

func (l *lister) addFolder(dir, ignored string) {
	entries, _ := os.ReadDir(filepath.Join(l.root, dir)) // tests cannot read an unreadable folder either
	for _, entry := range entries {
		if l.ctx.Err() != nil || (ignored != "" && l.isOverLimit()) {
			return
		}
		file := path.Join(dir, platform.Composed(entry.Name()))
		info, err := entry.Info()
		switch {
		case err != nil, info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0, l.isLeftOut(file):
		case ignored != "" || l.own[file]:
			l.add(Entry{file, info, ignored})
		default:
			l.addIgnored(Entry{file, info, file})
		}
	}
}

func (l *lister) add(entry Entry) {
	l.Entries = append(l.Entries, entry)
	l.ignoredBytes += entry.Info.Size()
	l.ignoredFiles++
	if entry.Info.IsDir() {
		l.addFolder(entry.Path, entry.Ignored)
	}
}

func (l *lister) addIgnored(entry Entry) {
	start := len(l.Entries)
	l.ignoredBytes = 0
	l.ignoredFiles = 0
	if l.add(entry); l.isOverLimit() {
		l.Entries = l.Entries[:start]
		l.TooLarge = append(l.TooLarge, entry.Path)
	}
}

func (l *lister) isOverLimit() bool {
	return l.ignoredBytes > maxIgnoredBytes || l.ignoredFiles > maxIgnoredFiles
}

func (l *lister) isLeftOut(file string) bool {
	name := path.Base(file)
	switch {
	case l.tracked[file]:
		return false
	case worktree.IsArtefact(name), textfile.Exists(l.root, file, "pyvenv.cfg"):
		return true
	case l.own[file]:
		return false
	}
	// A .git that is a file marks another worktree of the project.
	return languages.IsDependencyDir(name) || name == "target" || name == "obj" || textfile.IsFile(filepath.Join(l.root, file, ".git"))
}
