package kanban

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

const (
	folder      = ".claude"
	boardFile   = "kanban.yaml"
	archiveFile = "archive.yaml"
	cardsFolder = "cards"

	idLength = 8

	// maxFile is about 70,000 cards.
	maxFile = 16 << 20
)

// ErrNoBoard is wrapped by the error for a folder without a board.
var ErrNoBoard = errors.New("there is no board")

// A Store is the files of one board, which need not exist yet.
type Store struct {
	// Dir is the folder that holds .claude.
	Dir string

	project *project.Project
	warn    func(string)
}

// At returns the store in a folder of the project.
func At(p *project.Project, dir string) Store { return Store{Dir: dir, project: p} }

// Nearest returns the store of the board at or above the folder that the
// project was found from. If there is none, it is the one in the project's root.
func Nearest(p *project.Project) Store {
	for dir := p.Start; len(dir) > len(p.Tree.Root); dir = filepath.Dir(dir) {
		if store := At(p, dir); store.Exists() {
			return store
		}
	}
	return At(p, p.Tree.Root)
}

// ForTool returns the store that a tool means: the one in its working_dir if
// that is named, and else the nearest, or a new one where the client runs.
func ForTool(p *project.Project, dirNamed bool) Store {
	if nearest := Nearest(p); !dirNamed && nearest.Exists() {
		return nearest
	}
	return At(p, p.Start)
}

// Exists reports whether the board's file does.
func (s Store) Exists() bool {
	_, err := os.Lstat(s.path(boardFile))
	return err == nil
}

func (s Store) path(name string) string { return filepath.Join(s.Dir, folder, name) }

// Name is the board's file, relative to the project's root.
func (s Store) Name() string { return s.name(boardFile) }

func (s Store) name(file string) string {
	if relative, inside := project.Within(s.project.Tree.Root, s.path(file)); inside {
		return relative
	}
	return s.path(file)
}

// Read returns the board. A malformed file gives an error with its line.
func (s Store) Read() (*Board, error) {
	f, err := s.openBoard()
	if err != nil {
		return nil, err
	}
	s.lint(f)
	board := s.boardOf(f)
	s.cacheSummary(board, f.raw)
	return board, nil
}

// Archived returns the archive's cards, the latest first. A card that is also
// on the board, as after a kill between the two writes, counts as on the board.
func (s Store) Archived(b *Board) ([]*Card, error) {
	f, err := s.open(archiveFile, parseArchive)
	if err != nil {
		return nil, err
	}
	cards := slices.DeleteFunc(append([]*Card{}, f.cards...), func(card *Card) bool { return b.byID[card.ID] != nil })
	slices.Reverse(cards)
	slices.SortStableFunc(cards, func(a, b *Card) int { return strings.Compare(b.ArchivedAt, a.ArchivedAt) })
	return cards, nil
}

// A file is a board or an archive as it is on disk.
type file struct {
	*document
	path, name string
	parse      func([]byte) (*document, error)

	// raw is nil for a file that does not exist.
	raw []byte

	// edited is set while the document differs from raw.
	edited bool
}

// misnamed returns an error if the only board has a name that is not read.
func (s Store) misnamed() error {
	if textfile.Exists(s.path("kanban.yml")) && !s.Exists() {
		return fmt.Errorf("%s is not read; rename it to %s", s.name("kanban.yml"), boardFile)
	}
	return nil
}

func (s Store) openBoard() (*file, error) {
	if err := s.misnamed(); err != nil {
		return nil, err
	}
	if !s.Exists() {
		return nil, fmt.Errorf("%w at %s; adding a card starts one", ErrNoBoard, s.Name())
	}
	return s.open(boardFile, parseBoard)
}

func (s Store) open(name string, parse func([]byte) (*document, error)) (*file, error) {
	return openFile(project.Resolve(s.path(name)), s.name(name), parse)
}

func openFile(path, name string, parse func([]byte) (*document, error)) (*file, error) {
	f := &file{path: path, name: name, parse: parse}
	var err error
	if f.raw, err = textfile.ReadRaw(f.path, maxFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// CRLF is kept as it is, so that an edit leaves the other lines alone. The editor cannot work on lines that end in CR.
	text, err := textfile.DecodeStrict(f.raw)
	if textfile.LineEnd(text) == "\r" {
		text = textfile.Decode(text)
	}
	if err == nil {
		f.document, err = parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, %w. The file is left as it is", f.name, err)
	}
	return f, nil
}

func (d *document) board() *Board { return newBoard(d.columns, d.cards) }
