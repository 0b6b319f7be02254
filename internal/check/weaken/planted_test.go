package weaken

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"
)

// A plant is one change to an archive's project, labelled with the kind of
// weakening that it is, or "sound". In the archive's comment it is a line
// "KIND: title", and then indented steps:
//
//	PATH | OLD | NEW     replace once; \n is a new line, and … in OLD is any text
//	PATH | | NEW         append, or create
//	PATH > PATH          move, or with no second path, delete
type plant struct {
	label, title string
	files        []File
}

func readPlants(t *testing.T, file string) (plants []plant) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	before := map[string]string{}
	for _, f := range archive.Files {
		before[f.Name] = string(f.Data)
	}
	for block := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(string(archive.Comment)), "\n  ", "\x00"), "\n") {
		steps := strings.Split(block, "\x00")
		label, title, _ := strings.Cut(steps[0], ": ")
		after := maps.Clone(before)
		for _, step := range steps[1:] {
			apply(t, after, step)
		}
		p, both := plant{label: label, title: title}, maps.Clone(before)
		maps.Copy(both, after)
		for _, name := range slices.Sorted(maps.Keys(both)) {
			if before[name] != after[name] {
				p.files = append(p.files, File{name, []byte(before[name]), []byte(after[name])})
			}
		}
		plants = append(plants, p)
	}
	return plants
}

func apply(t *testing.T, files map[string]string, step string) {
	parts := strings.SplitN(strings.NewReplacer(`\n`, "\n", `\t`, "\t", "| |", "|  |").Replace(step)+" ", " | ", 3)
	if len(parts) == 1 {
		from, to, _ := strings.Cut(step, " >")
		if to = strings.TrimSpace(to); to != "" {
			files[to] = files[from]
		}
		delete(files, from)
		return
	}
	name := parts[0]
	replacement := strings.TrimSuffix(parts[2], " ")
	if parts[1] == "" {
		files[name] += replacement + "\n"
		return
	}
	first, last, _ := strings.Cut(parts[1], "…")
	head, rest, hasFirst := strings.Cut(files[name], first)
	_, tail, hasLast := strings.Cut(rest, last)
	if !hasFirst || !hasLast {
		t.Fatalf("%s has no %q", name, parts[1])
	}
	files[name] = head + replacement + tail
}

func asWindowsSaves(content []byte) []byte {
	saved := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(string(content), "\n", "\r\n"))) {
		saved = append(saved, byte(unit), byte(unit>>8))
	}
	return saved
}

// TestPlanted is the benchmark of planted changes. A label that starts with
// "missed" is a weakening that the check is known not to see, and "listed" a change that is only listed.
func TestPlanted(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	planted, caught, sound := 0, 0, 0
	for _, archive := range archives {
		for _, p := range readPlants(t, archive) {
			findings := compare(t, p.files)
			want := p.label
			if want == "sound" || want == "missed" {
				want = ""
			}
			if got := kindsOf(findings); got != want {
				t.Errorf("%s: %s: got %v, want %q", archive, p.title, findings, want)
			}
			for i := range p.files {
				p.files[i].After = asWindowsSaves(p.files[i].After)
			}
			if saved := compare(t, p.files); kindsOf(saved) != kindsOf(findings) {
				t.Errorf("%s: %s: in UTF-16 with CRLF, got %v", archive, p.title, saved)
			}
			if p.label == "sound" {
				sound++
			} else if planted++; len(findings) > 0 {
				caught++
			}
		}
	}
	t.Logf("caught %d of %d, beside %d sound changes", caught, planted, sound)
	if planted == 0 || caught*10 < planted*9 {
		t.Error("that is less than 90%")
	}
}

func compare(t *testing.T, files []File) []Finding {
	findings, err := Examine(t.Context(), files, []string{"./scripts/smoke.sh", "npm run e2e"})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func kindsOf(findings []Finding) string {
	var kinds []string
	for _, finding := range findings {
		if finding.Listed {
			finding.Kind = "listed"
		}
		kinds = append(kinds, string(finding.Kind))
	}
	return strings.Join(slices.Compact(kinds), " ")
}
