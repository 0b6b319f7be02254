package kanban

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func storeIn(root, home string) Store {
	root = project.Resolve(root)
	p := &project.Project{Tree: worktree.Tree{Root: root, StateDir: home}, Start: root, Home: home}
	if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
		p.Tree.GitDir = filepath.Join(root, ".git")
	}
	return Nearest(p)
}

func storeWith(t testing.TB, board string) Store {
	return storeIn(testenv.Tree(t, map[string]string{".claude/kanban.yaml": board}), t.TempDir())
}

func (s Store) text(name string) string {
	text, _ := os.ReadFile(s.path(name))
	return string(text)
}

func ids(cards []*Card) string {
	var ids []string
	for _, card := range cards {
		ids = append(ids, card.ID)
	}
	return strings.Join(ids, " ")
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestBlockedAndReady(t *testing.T) {
	b := must(storeWith(t, `columns: [ideen, entwurf, fertig]
cards:
- {id: 123456e7, column: FERTIG, depends_on: [08123459]}
- {id: 08123459, column: entwurf}
- {id: met, depends_on: [123456e7, gone, met], priority: low}
- {id: held, depends_on: 08123459, priority: critical}
- {id: orphan, column: backlog, priority: high}
- {id: hen, depends_on: [egg]}
- {id: egg, depends_on: [hen]}
`).Read())
	if ready, begun := ids(b.Ready()), ids(b.InProgress()); ready != "orphan met" || begun != "08123459" {
		t.Errorf("ready: %s; in progress: %s", ready, begun)
	}
	if got := b.Blockers(must(b.Find("HEL"))); !slices.Equal(got, []string{"08123459"}) || b.Blockers(b.Cards[0]) != nil {
		t.Errorf("blockers: %v", got)
	}
	if lanes := b.Lanes(); len(lanes) != 4 || !lanes[3].Unlisted || ids(lanes[3].Cards) != "orphan" {
		t.Errorf("lanes: %v", lanes)
	}
	_, err := b.Find("he")
	wantError(t, err, "Give more of the id")
	_, err = b.Find("")
	wantError(t, err, "no card")
}

func TestEveryPresetIsUsable(t *testing.T) {
	for _, preset := range Presets() {
		s := storeWith(t, "")
		columns := must(s.Init(preset, nil)).Columns
		first := must(s.Add(Fields{Title: "First"})).Card
		second := must(s.Add(Fields{Title: "Second", DependsOn: []string{first.ID[:6]}}))
		if first.Column != columns[0] || ids(second.Board.Ready()) != first.ID {
			t.Errorf("%s: starts in %s, and ready is %s", preset, first.Column, ids(second.Board.Ready()))
		}
		if begun := must(s.Begin(first.ID)); ids(begun.Board.InProgress()) != first.ID {
			t.Errorf("%s: begun in %s", preset, begun.Card.Column)
		}
		if done := must(s.Update(first.ID, Fields{Column: columns[len(columns)-1]})); ids(done.Freed) != second.Card.ID {
			t.Errorf("%s: freed %s", preset, ids(done.Freed))
		}
	}
}

func TestChangingColumns(t *testing.T) {
	s := storeWith(t, "cards:\n- {id: a, column: fertig}\n- {id: b, column: entwurf}\n- {id: c, column: lektorat}\ncolumns:\n"+
		"- ideen\n- entwurf\n- überarbeitung\n- lektorat # by Friday\n- fertig\n")
	if layout := must(s.Init("content", nil)); layout.Columns[0] != "ideen" {
		t.Errorf("the board lost its names: %v", layout)
	}
	layout := must(s.Init("agile", []string{"new, lektorat, out"}))
	b := must(s.Read())
	got := []string{b.Cards[0].Column, b.Cards[1].Column, b.Cards[2].Column}
	if layout.Moved != 2 || !slices.Equal(got, []string{"out", "new", "lektorat"}) || !strings.HasSuffix(s.text(boardFile), "- new\n- lektorat # by Friday\n- out\n") {
		t.Errorf("%v\n%s", layout, s.text(boardFile))
	}
}

func TestWhereAProvenCardGoes(t *testing.T) {
	for _, c := range []struct{ columns, from, want string }{
		{"todo, doing, done", "doing", "done"},
		{"todo, doing, testing, In Review, done", "doing", "In Review"},
		{"todo, doing, code-review, deploy, live", "deploy", "deploy"},
		{"todo, doing, review, done", "done", "done"},
		{"design_review, doing, preview, done", "doing", "done"},
	} {
		s := storeWith(t, "columns: ["+c.columns+"]\ncards:\n- {id: a, column: "+c.from+"}\n")
		if got := must(s.Conclude("a", "Receipt", Proven)).Card.Column; got != c.want {
			t.Errorf("%s: from %s to %s, want %s", c.columns, c.from, got, c.want)
		}
	}
}

func TestABegunCardIsNotReadyOnABoardOfTwoColumns(t *testing.T) {
	s := storeWith(t, "columns: [todo, done]\ncards:\n- id: a\n")
	if b := must(s.Begin("a")).Board; ids(b.Ready()) != "" || ids(b.InProgress()) != "a" || b.CountDone() != 0 {
		t.Errorf("begun:\n%s", s.text(boardFile))
	}
	if ids(must(s.Update("a", Fields{Column: "todo"})).Board.Ready()) != "a" {
		t.Errorf("put back:\n%s", s.text(boardFile))
	}
}

func TestCyclesAreRefused(t *testing.T) {
	s := storeWith(t, "cards:\n- {id: a}\n- {id: b, depends_on: [a]}\n- {id: c, depends_on: [b, gone]}\n")
	for dependency, want := range map[string]string{"c": "a → c → b → a", "a": "a → a", "x": "no card on the board or in the archive"} {
		_, err := s.Update("a", Fields{DependsOn: []string{dependency}})
		wantError(t, err, want)
	}
	must(s.Update("c", Fields{DependsOn: []string{"gone", "a"}}))
	must(s.Archive("b"))
	must(s.Update("a", Fields{DependsOn: []string{"b"}}))
	_, err := s.Restore("b")
	wantError(t, err, "b → a → b")
}

func TestMalformedFilesAreNamedAndLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"cards:\n- id: a\n<<<<<<< HEAD\n- id: b\n=======\n- id: c\n>>>>>>> x\n": "line 3: a git conflict marker",
		"cards:\n- id: a\n- id: b\n  title: x\n bad: y\n- id: c\n":              "line 5:",
		"cards:\n- id: a\n  title: a: b\n":                                      "line 3:",
		"cards:\n- id: a\n  tags: [x\n- id: b\n- id: c\n":                       "line 3:",
		"cards:\n- id: a\n\ttitle: x\n":                                         "line 3:",
		"a: b: c\ncards: []\n":                                                  "line 1:",
		"cards:\n- id: a\n  title: x\n  id: b\n":                                "line 4: the key \"id\" appears twice",
		"cards:\n- id: a\n- just text\n":                                        "line 3: a card is a mapping",
		"cards:\n- id: a\n  title: [WIP]\n":                                     "line 3: title must be plain text",
		"cards:\n- id: a\n  title: \"\x00\"\n":                                  "line 3:",
		"cards:\n- id: a\n  title: \xcf\xf0\xe8\xe2\xe5\xf2\n":                  "line 3: the text is not valid UTF-8",
		"cards: 3\n":                  "line 1: a list of cards",
		"- id: a\n":                   "line 1: a board is a mapping",
		"cards: []\n---\ncards: []\n": "line 2: a second",
	} {
		s := storeWith(t, text)
		_, err := s.Add(Fields{Title: "New"})
		wantError(t, err, ".claude/kanban.yaml, "+want)
		_, err = s.Init("simple", nil)
		if wantError(t, err, want); s.text(boardFile) != text {
			t.Errorf("changed: %q", s.text(boardFile))
		}
	}
	s := storeWith(t, "cards:\n- id: a\n")
	testenv.Write(t, s.Dir, ".claude/archive.yaml", "- id: b\n=======\n")
	_, err := s.Archive("a")
	if wantError(t, err, "archive.yaml, line 2"); ids(must(s.Read()).Cards) != "a" {
		t.Error("the card left the board")
	}
}

func TestDetailsStayInsideTheirFolder(t *testing.T) {
	s := storeWith(t, "cards:\n- {id: a, detail_file: ../notes.txt}\n- {id: b, detail_file: cards/../../notes.txt}\n- {id: ../../notes}\n- {id: c, title: C}\n")
	testenv.Write(t, s.Dir, "notes.txt", "private")
	if d := must(s.Describe("a")); d.Detail != "" || d.DetailProblem == "" {
		t.Errorf("%+v", d)
	}
	must(s.Delete("a"))
	must(s.Update("b", Fields{Detail: "new"}))
	_, err := s.Update("..", Fields{Detail: "new"})
	if wantError(t, err, "outside"); s.text("../notes.txt") != "private" || s.text("cards/b.md") != "# Untitled\n\nnew" {
		t.Errorf("notes: %q; detail: %q", s.text("../notes.txt"), s.text("cards/b.md"))
	}
	must(s.Conclude("c", "Receipt", Confirmed))
	must(s.Archive("c"))
	if got := must(s.Describe("c")).Detail; got != "# C\n\nReceipt\n" {
		t.Errorf("archived: %q", got)
	}
	must(s.Restore("c"))
	if must(s.Delete("c")); s.text("cards/c.md") != "" {
		t.Error("the detail outlived its card")
	}
}

func TestSummaryOfALargeBoardIsNeverStale(t *testing.T) {
	s := storeWith(t, manyCards(400))
	if got := must(s.Summary()); !strings.Contains(got, "it is large") {
		t.Errorf("never read: %s", got)
	}
	must(s.Begin("c0000000"))
	if got := must(s.Summary()); !strings.Contains(got, "In progress: c0000000 ") {
		t.Errorf("after a write: %s", got)
	}
	testenv.Write(t, s.Dir, ".claude/kanban.yaml", manyCards(401))
	if got := must(s.Summary()); !strings.Contains(got, "it is large") {
		t.Errorf("after a hand's edit: %s", got)
	}
}

func TestNamesakesWithoutIDsKeepTheirIDs(t *testing.T) {
	for name, change := range map[string]func(Store, string) (Result, error){
		"move":    func(s Store, id string) (Result, error) { return s.Update(id, Fields{Column: "done"}) },
		"rename":  func(s Store, id string) (Result, error) { return s.Update(id, Fields{Title: "Other"}) },
		"archive": Store.Archive,
		"delete":  Store.Delete,
	} {
		for _, board := range []string{"cards:\n- title: Call\n- title: Call\n- title: Call\n", "cards: [{title: Call}, {title: Call}, {title: Call}]\n"} {
			s := storeWith(t, board)
			before := must(s.Read()).Cards
			if _, err := change(s, before[0].ID); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if after := ids(must(s.Read()).Cards); !strings.HasSuffix(after, ids(before[1:])) {
				t.Errorf("%s: the ids %s became %s", name, ids(before), after)
			}
		}
	}
}

func TestArchivingKeepsAnEarlierCardOfTheSameID(t *testing.T) {
	for _, name := range []string{"id: a1", "title: Backup"} {
		s := storeWith(t, "")
		for _, month := range []string{"may", "june"} {
			if err := os.WriteFile(s.path(boardFile), []byte("cards:\n- "+name+"\n  tags: ["+month+"]\n"), 0o644); err != nil {
				t.Fatal(err)
			}
			must(s.Archive(must(s.Read()).Cards[0].ID))
		}
		if got := must(s.History()); len(got) != 2 || got[0].ID == got[1].ID || got[1].Tags[0] != "may" {
			t.Errorf("the archive is:\n%s", s.text(archiveFile))
		}
	}
}

func TestNoCardTakesAnothersDetail(t *testing.T) {
	for name, change := range map[string]func(Store) (Result, error){
		"update":   func(s Store) (Result, error) { return s.Update("a1", Fields{Detail: "June"}) },
		"delete":   func(s Store) (Result, error) { return s.Delete("a1") },
		"conclude": func(s Store) (Result, error) { return s.Conclude("a1", "June", Confirmed) },
	} {
		for _, key := range []string{"", ", detail_file: cards/a1.md", ", detail_file: ./cards/a1.md"} {
			if name == "conclude" && key != "" {
				continue
			}
			s := storeWith(t, "cards:\n- {id: a1, title: Old}\n")
			must(s.Update("a1", Fields{Detail: "Draft"}))
			must(s.Update("a1", Fields{Detail: "May"}))
			must(s.Archive("a1"))
			testenv.Write(t, s.Dir, ".claude/kanban.yaml", "cards:\n- {id: a1, title: New"+key+"}\n")
			must(change(s))
			if got := s.text("cards/a1.md"); got != "# Old\n\nMay" {
				t.Errorf("%s%s: the archived card's detail is %q", name, key, got)
			}
			if got := must(s.Describe("a1")).Detail; name != "delete" && !strings.HasPrefix(got, "# New\n\nJune") {
				t.Errorf("%s%s: the new card's detail is %q", name, key, got)
			}
		}
	}
}

func TestEveryReplacedDetailIsKept(t *testing.T) {
	s := storeWith(t, "cards:\n  - {id: a, title: A, detail_file: cards/a.md}\n")
	const notes = "My notes\r\n"
	testenv.Write(t, s.path(""), "cards/a.md", notes)
	first := must(s.Update("a", Fields{Detail: "first"})).Note
	second := must(s.Update("a", Fields{Detail: "second"})).Note
	for wanted, note := range map[string]string{notes: first, "# A\n\nfirst": second} {
		_, path, _ := strings.Cut(note, " days in ")
		if kept, err := os.ReadFile(path); string(kept) != wanted {
			t.Errorf("%q: the copy is %q, %v", note, kept, err)
		}
	}
	if note := must(s.Update("a", Fields{Detail: "second, and more"})).Note; note != "" {
		t.Errorf("nothing was dropped, but the note is %q", note)
	}
}
