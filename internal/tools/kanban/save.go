package kanban

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

const lockTimeout = time.Minute

// now has the form that Chainguard 6 wrote, so that old and new times sort together.
func now() string { return time.Now().Format("2006-01-02T15:04:05.000000") }

func (c *Card) equal(other *Card) bool { return reflect.DeepEqual(c, other) }

// apply adopts the editor's text, if it parses to exactly the expected columns and cards.
func (f *file) apply(e *editor, columns []string, cards []*Card) error {
	text, err := e.result()
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	if len(text) > maxFile {
		return fmt.Errorf("%s would grow past the limit of %d MB", f.name, maxFile>>20)
	}
	edited, err := f.parse(text)
	if err != nil || edited.unknown != f.unknown || !slices.Equal(edited.columns, columns) ||
		!slices.EqualFunc(edited.cards, cards, (*Card).equal) {
		return fmt.Errorf("%s: %w", f.name, errLayout)
	}
	f.document = edited
	f.edited = true
	return nil
}

// key names the board among the files under CHAINGUARD_HOME.
func (s Store) key() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(project.Resolve(s.path(boardFile)))))[:16]
}

// lock makes writers take turns. The system releases it when a writer is killed.
func (s Store) lock() (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	unlock, err = textfile.Lock(ctx, filepath.Join(s.project.Home, "locks", "board-"+s.key()))
	if err != nil {
		return nil, fmt.Errorf("%s could not be locked for writing, and is unchanged: %w", s.Name(), err)
	}
	s.sweep()
	return unlock, nil
}

// sweep removes the temporary files of a writer that was killed.
func (s Store) sweep() {
	for _, dir := range []string{s.path(""), s.path(cardsFolder)} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			for _, pattern := range []string{"." + boardFile, "." + archiveFile, ".????????.md"} {
				if ours, _ := filepath.Match(pattern+".[0-9]*.tmp", name); ours {
					_ = os.Remove(filepath.Join(dir, name))
				}
			}
		}
	}
}

// edit runs change on the board under the lock, and then saves it.
func (s Store) edit(open func() (*file, error), change func(*file) error) (*Board, error) {
	unlock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	f, err := open()
	if err != nil {
		return nil, err
	}
	if err := change(f); err != nil {
		return nil, err
	}
	if err := s.save(f); err != nil {
		return nil, err
	}
	s.registerDriver()
	s.lint(f)
	board := s.boardOf(f)
	s.cacheSummary(board, f.raw)
	return board, nil
}

func (s Store) save(f *file) error {
	if !f.edited {
		return nil
	}
	return f.writeTo(s.write)
}

func (f *file) writeTo(write func(path string, content []byte) error) error {
	// A user's editor and git take no lock.
	if present, _ := textfile.ReadRaw(f.path, maxFile); !bytes.Equal(present, f.raw) {
		return fmt.Errorf("%s was changed by something else meanwhile; try again", f.name)
	}
	raw := f.text
	if strings.HasPrefix(string(f.raw), textfile.UTF8Mark) {
		raw = slices.Concat([]byte(textfile.UTF8Mark), raw)
	}
	if err := write(f.path, raw); err != nil {
		return err
	}
	f.raw = raw
	f.edited = false
	return nil
}

// write replaces a file of the board, whose path is resolved, and keeps its permissions.
func (s Store) write(path string, content []byte) error {
	if _, inside := project.Within(s.project.Tree.Root, path); !inside {
		return fmt.Errorf("a link leads the board out of the project, to %s; nothing is written there", path)
	}
	return rewrite(path, content)
}

func rewrite(path string, content []byte) error { return textfile.Rewrite(path, content, 0o644) }
