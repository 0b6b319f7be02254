package kanban

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
	"chainguard/internal/base/textfile"
)

const blockBoard = `# Our board
cards:
# Sprint 1
- column: backlog # for now
  id: a1
  owner: {team: core}
  tags:
  - db # storage
  - 'yes'
  title: A long title that the writer
    has folded
  updated_at: '2026-01-01T00:00:00'
  # a last word

# Sprint 2
- id: b2
  title: "日本語 \" 🚲"
  depends_on: [a1]
  priority:
  notes: |
    # not a comment

    more
columns:
- backlog
- doing
- done
updated_at: '2026-01-01T00:00:00'
`

func layouts() map[string]string {
	return map[string]string{
		"block":        blockBoard,
		"CRLF and BOM": textfile.UTF8Mark + strings.ReplaceAll(blockBoard, "\n", "\r\n"),
		"indented":     "---\n  cards:\n      -   id: a1\n          tags:\n              - x\n      -\n          id: b2\n          title: >-\n            two\n            lines\n...\n",
		"no last line": "columns: [backlog, doing, done]\ncards:\n  - id: a1\n  - title: 'it''s'",
		"flow cards":   "cards:\n- {id: a1, tags: [x, y], } # one\n- { title: é, id: b2,\n    column: done }\n- {}\n",
		"flow list":    "cards: [{id: a1}, {id: b2, tags: []}] # all\nteam: core\n",
		"JSON":         "{\n  \"cards\": [\n    {\n      \"id\": \"a1\",\n      \"tags\": [\"x\"]\n    }\n  ]\n}\n",
		"one line":     `{"team":"é"}`,
		"empty list":   "cards: [] # none yet\nteam: core\n",
		"null":         "cards: ~\nteam: core",
		"bare key":     "cards:\nteam: core\n",
		"no key":       "team:\n  - core\n",
		"only comment": "# to do",
		"empty":        "",
	}
}

var stamps = regexp.MustCompile(`20[2-9]\d-\d\d-\d\dT[\d:]+\.\d+`)

func TestAChangeTouchesOnlyItsOwnLines(t *testing.T) {
	stamped := strings.NewReplacer("  updated_at: '2026-01-01T00:00:00'", "  updated_at: 'NOW'")
	for _, c := range []struct {
		fields   Fields
		old, new string
	}{
		{Fields{Column: "Doing"}, "backlog # for now", "doing # for now"},
		{Fields{Title: "No: 1"}, "A long title that the writer\n    has folded", "'No: 1'"},
		{Fields{Tags: []string{"db", "2024"}}, "  - 'yes'\n", "  - '2024'\n"},
		{Fields{Tags: []string{}}, "tags:\n  - db # storage\n  - 'yes'\n", "tags: []\n"},
		{Fields{Priority: "high"}, "  # a last word", "  priority: high\n  # a last word"},
	} {
		for _, save := range []func(string) string{strings.Clone, func(text string) string { return textfile.UTF8Mark + strings.ReplaceAll(text, "\n", "\r\n") }} {
			s := storeWith(t, save(blockBoard))
			must(s.Update("a", c.fields))
			if got, want := stamps.ReplaceAllString(s.text(boardFile), "NOW"), save(stamped.Replace(strings.Replace(blockBoard, c.old, c.new, 1))); got != want {
				t.Errorf("%+v gave:\n%s", c.fields, got)
			}
		}
	}
}

func TestAddingAndDeletingLeavesTheFileAsItWas(t *testing.T) {
	for _, name := range []string{"block", "CRLF and BOM", "indented", "flow cards", "flow list", "JSON", "empty list"} {
		s := storeWith(t, layouts()[name])
		id := must(s.Add(Fields{Title: "New", Tags: []string{"x"}})).Card.ID
		if name == "JSON" && !json.Valid([]byte(s.text(boardFile))) {
			t.Errorf("no longer JSON:\n%s", s.text(boardFile))
		}
		if must(s.Delete(id)); s.text(boardFile) != layouts()[name] {
			t.Errorf("%s became:\n%s", name, s.text(boardFile))
		}
	}
}

func TestCommentsAndUnknownKeysSurviveTheArchive(t *testing.T) {
	s := storeWith(t, blockBoard)
	for _, change := range []func(string) (Result, error){s.Archive, s.Restore} {
		must(change("a1"))
		must(change("b2"))
	}
	for line := range strings.Lines(blockBoard) {
		if !strings.Contains(s.text(boardFile), line) && !strings.Contains(line, "updated_at") {
			t.Errorf("%q is missing from:\n%s", line, s.text(boardFile))
		}
	}
}

func TestASharedValueIsNotChangedForAnotherCard(t *testing.T) {
	const text = "base: &base {priority: low}\ncards:\n- {id: a, column: &c backlog}\n- id: b\n  <<: *base\n  column: *c\n"
	s := storeWith(t, text)
	_, err := s.Update("a", Fields{Column: "done"})
	if wantError(t, err, "by hand"); s.text(boardFile) != text {
		t.Error("the file changed")
	}
	if card := must(s.Update("b", Fields{Column: "done"})).Card; card.Priority != "low" {
		t.Errorf("%+v", card)
	}
}

// No run of changes is refused on any layout, and a plain YAML decoder then finds the same cards.
func TestAnyChangesOnAnyLayout(t *testing.T) {
	testenv.Slow(t, "tries many generated inputs")
	texts := rapid.OneOf(rapid.SampledFrom([]string{"no", "1e3", "a: b", "# c", "'", `"\`, "- x", "[y]", "日本 🚲", "x", "y", "*z", "a\u200db", "<<"}),
		rapid.Map(rapid.String(), func(text string) string { return "t" + text }))
	for name, layout := range layouts() {
		t.Run(name, func(t *testing.T) {
			s := storeWith(t, "")
			s.project.Tree.GitDir = s.Dir // so that cards go into any gap
			property.Check(t, func(t *rapid.T) {
				reset(s, layout)
				for range 3 {
					changeSomehow(t, s, texts)
				}
				var decoded struct{ Cards []struct{ Title string } }
				if err := yaml.Unmarshal([]byte(s.text(boardFile)), &decoded); err != nil {
					t.Fatal(err)
				}
				if !slices.EqualFunc(decoded.Cards, must(s.Read()).Cards, func(a struct{ Title string }, b *Card) bool { return a.Title == b.Title || a.Title == "" }) {
					t.Fatalf("decoded as %v", decoded)
				}
			})
		})
	}
}

func reset(s Store, layout string) {
	if err := errors.Join(os.WriteFile(s.path(boardFile), []byte(layout), 0o644), os.RemoveAll(s.path(archiveFile)), os.RemoveAll(s.project.Tree.StateDir)); err != nil {
		panic(err)
	}
}

func changeSomehow(t *rapid.T, s Store, texts *rapid.Generator[string]) {
	b := must(s.Read())
	archived := must(s.Archived(b))
	fields := Fields{Title: texts.Draw(t, "title"), Tags: rapid.SliceOfN(texts, 0, 3).Draw(t, "tags"), Column: rapid.SampledFrom(b.Columns).Draw(t, "column"), Priority: "high"}
	anyOf := func(cards []*Card) string { return rapid.SampledFrom(strings.Fields(ids(cards))).Draw(t, "card") }
	before := s.text(boardFile) + "\n-----\n" + s.text(archiveFile)
	var err error
	switch action := rapid.SampledFrom([]string{"add", "update", "archive", "restore", "delete", "columns"}).Draw(t, "action"); {
	case action == "restore" && len(archived) > 0:
		_, err = s.Restore(anyOf(archived))
	case action == "columns":
		_, err = s.Init(rapid.SampledFrom(Presets()).Draw(t, "preset"), nil)
	case action == "add" || len(b.Cards) == 0:
		_, err = s.Add(fields)
	case action == "update":
		_, err = s.Update(anyOf(b.Cards), fields)
	case action == "delete":
		_, err = s.Delete(anyOf(b.Cards))
	default:
		_, err = s.Archive(anyOf(b.Cards))
	}
	if err != nil {
		t.Fatalf("%v, on:\n%s", err, before)
	}
}
