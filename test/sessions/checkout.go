package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/transcript"
)

// A checkout is a scratch working tree that borrows a repository's objects.
type checkout struct {
	dir string

	// files is the only way in which recorded paths are written, so that none can lead outside dir.
	files *os.Root
}

// newCheckout makes an empty repository in dir. If gitDir is set, it can check out that repository's commits.
func newCheckout(dir, gitDir string) (*checkout, error) {
	if _, err := git(filepath.Dir(dir), "", "init", "--quiet", "--template=", dir); err != nil {
		return nil, err
	}
	files, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	c := &checkout{dir: dir, files: files}
	if gitDir == "" {
		return c, nil
	}
	return c, c.write(".git/objects/info/alternates", filepath.Join(gitDir, "objects")+"\n")
}

// reset leaves exactly the files of a commit, less any large ones that the copy of the repository lacks.
func (c *checkout) reset(commit string) error {
	_, err := git(c.dir, "", "reset", "--quiet", "--hard", commit)
	incomplete := err != nil && strings.Contains(err.Error(), "unable to read sha1 file")
	if incomplete { // git has written all other files
		_, err = git(c.dir, "", "reset", "--quiet", commit)
	}
	if err != nil {
		return err
	}
	if _, err := git(c.dir, "", "clean", "-qffdx"); err != nil || !incomplete {
		return err
	}
	return c.commitAll()
}

func (c *checkout) commitAll() error {
	if _, err := git(c.dir, "", "add", "--all"); err != nil {
		return err
	}
	_, err := git(c.dir, "", "-c", "user.name=replay", "-c", "user.email=replay@example.invalid", "-c", "maintenance.auto=false",
		"commit", "--quiet", "--allow-empty", "--no-verify", "--message=Replay")
	return err
}

// relative returns a path in the checkout, and false for one outside it or in a git directory.
func (c *checkout) relative(path string) (string, bool) {
	relative, err := filepath.Rel(c.dir, path)
	relative = filepath.ToSlash(relative)
	inGitDir := strings.Contains("/"+strings.ToLower(relative)+"/", "/.git/")
	return relative, err == nil && filepath.IsLocal(relative) && !inGitDir && !strings.Contains(relative, "\n")
}

// read returns nil if there is no such file.
func (c *checkout) read(path string) *string {
	data, err := c.files.ReadFile(path)
	if err != nil {
		return nil
	}
	content := string(data)
	return &content
}

func (c *checkout) write(path, content string) error {
	if err := c.files.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return c.files.WriteFile(path, []byte(content), 0o644)
}

// put gives a file its content, or removes it for nil, and reports whether that changed anything.
func (c *checkout) put(path string, content *string) (changed bool, err error) {
	switch current := c.read(path); {
	case content == nil && current == nil:
		return false, nil
	case content == nil:
		return true, c.files.Remove(path)
	case current != nil && *current == *content:
		return false, nil
	}
	return true, c.write(path, *content)
}

// move ignores a missing file, which a command that was not run would have made.
func (c *checkout) move(m move) error {
	if m.to == "" {
		return c.files.RemoveAll(m.from)
	}
	if err := c.files.MkdirAll(filepath.Dir(m.to), 0o755); err != nil {
		return err
	}
	if err := c.files.Rename(m.from, m.to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// versionsOf returns a file before and after a recorded edit, or false if the edit fits no known content.
// The transcript's content wins over the checkout's, which misses what formatters and the user did.
func versionsOf(entry transcript.Entry, current *string) (before *string, after string, ok bool) {
	var contents []*string
	recorded, shown := contentBefore(entry)
	switch {
	case entry.Result.Created:
		contents = []*string{nil}
	case !shown:
		contents = []*string{current}
	case strings.Contains(recorded, redactionMark) && current != nil:
		contents = []*string{current, &recorded}
	default:
		contents = []*string{&recorded}
	}
	if entry.Call.Content != nil {
		return contents[0], entry.Call.Content(), true
	}
	if current != nil && len(entry.Call.Replacements) > 0 {
		formatted := respace(*current, entry.Call.Replacements[0].Old.String())
		contents = append(contents, &formatted)
	}
	for _, content := range contents {
		if after, ok := replace(content, entry.Call.Replacements); ok {
			return content, after, true
		}
	}
	return nil, "", false
}

func replace(content *string, replacements []event.Replacement) (text string, ok bool) {
	if content != nil {
		text = *content
	}
	for _, replacement := range replacements {
		old := replacement.Old.String()
		if !strings.Contains(text, old) || (old == "" && text != "") {
			return "", false
		}
		times := 1
		if replacement.All {
			times = -1
		}
		text = strings.Replace(text, old, replacement.New.String(), times)
	}
	return text, len(replacements) > 0
}

// respace finds passage in text, ignoring the white space and commas that a formatter changes, and gives it passage's layout.
func respace(text, passage string) string {
	isLayout := func(r rune) bool { return unicode.IsSpace(r) || r == ',' }
	var squeezed []byte
	var offsets []int
	for offset := range len(text) {
		if text[offset] > unicode.MaxASCII || !isLayout(rune(text[offset])) {
			squeezed = append(squeezed, text[offset])
			offsets = append(offsets, offset)
		}
	}
	wanted := strings.Join(strings.FieldsFunc(passage, isLayout), "")
	start := strings.Index(string(squeezed), wanted)
	if wanted == "" || strings.Count(string(squeezed), wanted) != 1 {
		return text
	}
	return text[:offsets[start]] + strings.TrimFunc(passage, isLayout) + text[offsets[start+len(wanted)-1]+1:]
}
