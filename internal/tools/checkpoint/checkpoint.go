// Package checkpoint saves files whole, compares them with the present and puts
// them back. A checkpoint is a list of files, whose copies it pins in the store of package copies.
package checkpoint

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/enforce/keep"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

const (
	maxFiles = 1000
	maxBytes = 64 << 20

	manifestName = "manifest.json"
)

// A Checkpoint is some files at one moment.
type Checkpoint struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	At    time.Time `json:"at"`
	Files []File    `json:"files"`

	dir   string
	store copies.Store
}

// A File is one of them. Its path is relative to the worktree, or absolute if it lies outside.
type File struct {
	Path    string           `json:"path"`
	Version worktree.Version `json:"version"`
	Mode    fs.FileMode      `json:"mode,omitempty"`
}

func (f File) exists() bool { return f.Version != worktree.Absent }

func absolute(s *session.Session, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Project.Tree.Root, path) // a stored "~/" is a folder of the worktree, not the home
}

func shelf(s *session.Session) string {
	return filepath.Join(s.Project.Tree.StateDir, "checkpoints", string(worktree.VersionOf([]byte(s.Project.Tree.Root))))
}

// look reads a file as it is now.
func look(s *session.Session, path string) (File, []byte, error) {
	info, err := os.Stat(absolute(s, path))
	if errors.Is(err, fs.ErrNotExist) {
		return File{Path: path, Version: worktree.Absent}, nil, nil
	} else if err != nil {
		return File{}, nil, err
	}
	content, err := textfile.ReadRaw(absolute(s, path), maxBytes)
	return File{path, worktree.VersionOf(content), info.Mode().Perm()}, content, err
}

// makeRoom refuses a new checkpoint at the limit, since only the user may delete an old one.
// It also removes the remains of interrupted saves.
func makeRoom(s *session.Session, most int) error {
	folders, _ := os.ReadDir(shelf(s)) // the save reports any failure
	count := 0
	for _, folder := range folders {
		dir := filepath.Join(shelf(s), folder.Name())
		if _, err := os.Stat(filepath.Join(dir, manifestName)); !errors.Is(err, fs.ErrNotExist) {
			count++
		} else if info, err := folder.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = (&Checkpoint{ID: folder.Name(), dir: dir, store: copies.In(s.Project.Tree.StateDir)}).delete(s)
		}
	}
	if count < most {
		return nil
	}
	return fmt.Errorf("this worktree has %s, and modes.max_checkpoints is %d. The user can raise that, or run: %s checkpoint delete NAME",
		words.Count(count, "checkpoint"), s.Project.Config.Modes.MaxCheckpoints, s.Project.Command())
}

// save copies files into a new checkpoint. The manifest comes last, so a kill never leaves a partial checkpoint.
func save(s *session.Session, name string, paths []string, most int) (_ *Checkpoint, err error) {
	c := &Checkpoint{ID: strings.ToLower(rand.Text()[:8]), Name: cleanName(name), At: time.Now()}
	c.dir = filepath.Join(shelf(s), c.ID)
	c.store = copies.In(s.Project.Tree.StateDir)
	defer func() {
		if err != nil {
			_ = c.delete(s)
			err = fmt.Errorf("nothing was saved: %w", err)
		}
	}()
	if err := makeRoom(s, most); err != nil {
		return nil, err
	}
	size := 0
	contents := map[worktree.Version][]byte{}
	for _, path := range paths {
		file, content, err := look(s, path)
		if size += len(content); err == nil && size > maxBytes {
			err = fmt.Errorf("a checkpoint holds at most %d MiB; name fewer files", maxBytes>>20)
		}
		if err != nil {
			return nil, err
		}
		if file.exists() {
			contents[file.Version] = content
		}
		c.Files = append(c.Files, file)
	}
	// The pin comes first, so that no copy is pruned before the checkpoint exists.
	if err := errors.Join(os.MkdirAll(c.dir, 0o700), c.store.Pin(c.ID, slices.Collect(maps.Keys(contents)))); err != nil {
		return nil, err
	}
	for version, content := range contents {
		if err := c.store.Add(version, content); err != nil {
			return nil, err
		}
	}
	manifest, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	return c, textfile.Write(filepath.Join(c.dir, manifestName), manifest, 0o600)
}

func cleanName(name string) string { return words.Line(redact.Text(name), 120) }

// content returns a file as it was saved.
func (c *Checkpoint) content(file File) ([]byte, error) {
	if content, err := c.store.Read(file.Version); err == nil {
		return content, nil
	}
	// Earlier releases kept the copies in the checkpoint's own folder.
	content, err := os.ReadFile(filepath.Join(c.dir, string(file.Version)))
	if err != nil || worktree.VersionOf(content) != file.Version {
		return nil, fmt.Errorf("checkpoint %s has lost its copy of %s", c.ID, file.Path)
	}
	return content, nil
}

// List returns the worktree's checkpoints, the latest first.
func List(s *session.Session) ([]*Checkpoint, error) {
	folders, err := os.ReadDir(shelf(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	checkpoints := []*Checkpoint{}
	for _, folder := range folders {
		c := &Checkpoint{dir: filepath.Join(shelf(s), folder.Name()), store: copies.In(s.Project.Tree.StateDir)}
		switch manifest, err := os.ReadFile(filepath.Join(c.dir, manifestName)); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil || json.Unmarshal(manifest, c) != nil:
			s.Warn("the checkpoint in " + c.dir + " cannot be read")
		default:
			checkpoints = append(checkpoints, c)
		}
	}
	slices.SortFunc(checkpoints, func(a, b *Checkpoint) int { return b.At.Compare(a.At) })
	return checkpoints, nil
}

// find returns the checkpoint with an id, or the latest with a name.
func find(s *session.Session, name string) (*Checkpoint, error) {
	checkpoints, err := List(s)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, c := range checkpoints {
		if c.ID == name || c.Name == cleanName(name) {
			return c, nil
		}
		names = append(names, c.Name)
	}
	if len(names) == 0 {
		return nil, errors.New("no checkpoint was saved in this worktree")
	}
	return nil, fmt.Errorf("there is no checkpoint %q; the latest are: %s", name, words.Some(names, 5, ", "))
}

// delete removes the checkpoint, and those of its copies that nothing else needs.
func (c *Checkpoint) delete(s *session.Session) error {
	needed, err := keep.Needed(s)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(c.dir); err != nil {
		return err
	}
	return c.store.Unpin(c.ID, needed)
}

func remove(s *session.Session, c *Checkpoint) (string, error) {
	if err := c.delete(s); err != nil {
		return "", err
	}
	return fmt.Sprintf("Deleted checkpoint %s (%s).", c.Name, c.ID), s.Write(history.Add(s, history.Checkpoint, c.Name, "deleted"))
}
