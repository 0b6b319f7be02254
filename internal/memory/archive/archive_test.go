package archive

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"chainguard/internal/memory"
	"chainguard/internal/project"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newProject(t *testing.T) *project.Project {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	p, err := project.Find(t.TempDir())
	must(t, err)
	return p
}

func notes(t *testing.T, p *project.Project) (all []memory.Note) {
	must(t, memory.EachNote(p, "", func(n memory.Note) error {
		all = append(all, n)
		return nil
	}))
	return all
}

func importText(t *testing.T, p *project.Project, text string, o ImportOptions) (Imported, error) {
	must(t, os.WriteFile(p.Tree.Abs("export"), []byte(text), 0o600))
	return Import(t.Context(), p, "export", o)
}

func packed(text string) string {
	var buffer bytes.Buffer
	packer := gzip.NewWriter(&buffer)
	_, _ = packer.Write([]byte(text))
	_ = packer.Close()
	return buffer.String()
}

const old = `{"id": "a1", "content": "Größen in Cent", "collection": "learnings", "embedding": [0.5],
"metadata": {"type": "learning", "scope": "Prices", "params": ["a"], "path": "../out", "updated_at": "2026-01-15T09:30:00"}}`

func TestReadsEveryFormOfAnExport(t *testing.T) {
	lines := "{\"_metadata\": {\"total_documents\": 0}}\n\n" + old + "\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	must(t, err)
	for _, text := range []string{lines, packed(lines), wide, "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n"),
		`{"documents": [` + old + `], "metadata": {}}`} {
		p := newProject(t)
		_, err := importText(t, p, text, ImportOptions{})
		if got := notes(t, p); err != nil || len(got) != 1 || got[0].Text != "Größen in Cent" ||
			got[0].At.Day() != 15 || len(got[0].Files) > 0 {
			t.Errorf("%.40q: got %v, %v", text, got, err)
		}
	}
}

func TestABadExportChangesNothing(t *testing.T) {
	for text, want := range map[string]string{
		old + "\n{broken\n" + old:                                "line 3: invalid character",
		old + "\n\n" + `{"content": "x", "collection": "diary"}`: `line 4: unknown collection "diary"`,
		"{\"documents\": [\n" + old + ",\n{\"content\": 5}]}":    `line 4: a document's "content" cannot be a number`,
		`{"documents": [` + old:                                  "cut off",
		packed(old)[:60]:                                         "cut off",
		old + "\n" + strings.Replace(old, "öß", "\xf6\xdf", 1):   "line 3: the text is not valid UTF-8",
		" ": "empty",
		strings.Replace(old, "2026-01-15", "01/02/2026", 1): "line 1: updated_at",
		"[]":                                "expected a JSON object",
		packed(strings.Repeat(" ", 30<<20)): "larger than 4 MB",
		packed(strings.Repeat(`{"collection": "learnings", "content": "`+strings.Repeat("a", 100_000)+`"}`, 300)): "expands",
	} {
		p := newProject(t)
		must(t, memory.Remember(p, memory.Note{Text: "Keep me"}))
		_, err := importText(t, p, text, ImportOptions{Replace: true})
		if got := notes(t, p); err == nil || !strings.Contains(err.Error(), want) || len(got) != 1 || got[0].Text != "Keep me" {
			t.Errorf("want %q, got %v and %v", want, err, got)
		}
	}
}

func TestMergeOptions(t *testing.T) {
	for o, want := range map[ImportOptions]string{{}: "Mine Other", {Overwrite: true}: "Other Größen in Cent",
		{Replace: true}: "Größen in Cent"} {
		p := newProject(t)
		must(t, memory.Remember(p, memory.Note{ID: "b", Text: "Other"}, memory.Note{ID: "a1", Text: "Mine"}))
		_, err := importText(t, p, strings.Replace(old, "2026", "2001", 1), o)
		var got []string
		for _, note := range notes(t, p) {
			got = append(got, note.Text)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%+v: got %q, %v", o, got, err)
		}
	}
}

func TestRoundTripHasNoCap(t *testing.T) {
	from := newProject(t)
	many := make([]memory.Note, 10_001)
	for i := range many {
		many[i] = memory.Note{Kind: "task", Title: "Title", Text: fmt.Sprint("Rule\n", i), Files: []string{"a.py", "b.py"}}
	}
	must(t, memory.Remember(from, many...))
	for _, o := range []ExportOptions{{}, {Lines: true, Compress: true}} {
		done, err := Export(t.Context(), from, o)
		must(t, err)
		to := newProject(t)
		_, err = Import(t.Context(), to, done.Path, ImportOptions{})
		if got := notes(t, to); err != nil || len(got) != len(many) || !reflect.DeepEqual(got, notes(t, from)) {
			t.Errorf("%+v: %d notes came back, %v", o, len(got), err)
		}
	}
	if listed := List(from); len(listed) != 2 {
		t.Errorf("listed %v", listed)
	}
}

func TestAnExportReplacesOnlyAnExport(t *testing.T) {
	p := newProject(t)
	must(t, memory.Remember(p, memory.Note{Text: "Keep me"}))
	for _, o := range []ExportOptions{{}, {Lines: true, Compress: true}, {}} {
		o.Path = p.Tree.Abs("earlier")
		_, err := Export(t.Context(), p, o)
		must(t, err)
	}
	for _, content := range []string{"print(1)\n", `{"name": "shop"}`, `{"documents": []}`} {
		must(t, os.WriteFile(p.Tree.Abs("mine"), []byte(content), 0o600))
		_, err := Export(t.Context(), p, ExportOptions{Path: p.Tree.Abs("mine")})
		if kept, _ := os.ReadFile(p.Tree.Abs("mine")); err == nil || !strings.Contains(err.Error(), "not an export") ||
			string(kept) != content {
			t.Errorf("%q became %q: %v", content, kept, err)
		}
	}
}

func TestWhatAnImportRemovesCanBeHadBack(t *testing.T) {
	p := newProject(t)
	must(t, memory.Remember(p, memory.Note{ID: "b", Text: "Other"}, memory.Note{ID: "a1", Text: "Mine"}))
	done, err := importText(t, p, old, ImportOptions{Replace: true})
	must(t, err)
	if done.Removed != 2 || !strings.Contains(done.Text(), `"Mine"`) || !strings.HasSuffix(done.Text(), filepath.Base(done.Backup)) {
		t.Errorf("the answer is %q", done.Text())
	}
	_, err = Import(t.Context(), p, filepath.Base(done.Backup), ImportOptions{Overwrite: true})
	must(t, err)
	if got := notes(t, p); len(got) != 2 || !slices.Contains([]string{"MineOther", "OtherMine"}, got[0].Text+got[1].Text) {
		t.Errorf("got %v", got)
	}
}
