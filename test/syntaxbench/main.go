// Command syntaxbench runs the syntax check on checkouts of real repositories. For each extension it counts
// the findings in the files as they are, and how many planted errors are caught.
//
//	go run ./test/syntaxbench -plants 40 -v CHECKOUT...
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/check/syntax"
	"chainguard/internal/lang/component"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

var (
	plants     = flag.Int("plants", 40, "errors to plant for each extension of each repository")
	extensions = flag.String("extensions", ".java .kt .kts .rb .c .h .cc .cpp .hpp .swift .vue .svelte .xml .css .tf", "the files to check")
	verbose    = flag.Bool("v", false, "print each finding and each miss")
)

// A slip replaces the pattern's group on one line, in files with one of the extensions.
type slip struct{ name, files, pattern, with string }

const braces = ".java .kt .kts .c .h .cc .cpp .hpp .swift .vue .svelte .tf "

var slips = []slip{
	{"block", braces + ".css ", `^\s*(\})$`, ""},
	{"block", ".rb ", `^\s*(end)$`, ""},
	{"block", ".xml ", `^\s*(</[\w.:-]+>)$`, ""},
	{"bracket", braces + ".css .rb ", `^[^"'/#]*\w\([^"'/#]*(\));?$`, ""},
	{"quote", braces + ".css .rb .xml ", `^[^"'/#]*"[^"\\]+(")[^"'/]*$`, ""},
	{"semicolon", ".java .c .h .cc .cpp .hpp .css ", `^\s+\w[^/]*[\w)](;)$`, ""},
	{"operator", braces + ".rb ", `^[^"'/#]*\w (=) \w`, "= ="},
	{"comma", braces + ".rb ", `^[^"'/#]*\w\(\w+(,) \w`, ",,"},
}

type tally struct {
	files, lines, certain, hints, skipped int
	planted, caught                       map[string]int
	clean                                 []string
}

func main() {
	flag.Parse()
	for _, folder := range flag.Args() {
		root, err := filepath.Abs(folder)
		must(err)
		sweep(&workspace.Workspace{Context: context.Background(), Root: root})
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func sweep(w *workspace.Workspace) {
	files, err := worktree.Files(w.Context, w.Root)
	must(err)
	tallies := map[string]*tally{}
	for _, file := range files {
		extension := path.Ext(file)
		content, err := textfile.ReadRaw(filepath.Join(w.Root, file), workspace.MaxFileSize)
		if err != nil || !slices.Contains(strings.Fields(*extensions), extension) {
			continue
		}
		if tallies[extension] == nil {
			tallies[extension] = &tally{planted: map[string]int{}, caught: map[string]int{}}
		}
		tallies[extension].count(w, file, content)
	}
	for _, extension := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[extension]
		t.plant(w, extension)
		fmt.Printf("%s %s: %d files (%d too large), %d lines, %d certain, %d hints; caught",
			filepath.Base(w.Root), extension, t.files, t.skipped, t.lines, t.certain, t.hints)
		for _, name := range slices.Sorted(maps.Keys(t.planted)) {
			fmt.Printf(" %s %d/%d", name, t.caught[name], t.planted[name])
		}
		fmt.Println()
	}
}

func run(w *workspace.Workspace, file string, content []byte) []diagnostic.Finding {
	findings, err := syntax.Check.Run(&check.Pass{Workspace: w, Path: file, Content: content})
	must(err)
	return findings
}

func (t *tally) count(w *workspace.Workspace, file string, content []byte) {
	if t.files++; syntax.PastLimits(file, content) {
		t.skipped++
		return
	}
	t.lines += bytes.Count(content, []byte("\n"))
	findings := run(w, file, content)
	if len(findings) == 0 {
		t.clean = append(t.clean, file)
	}
	for _, finding := range findings {
		if finding.Certain {
			t.certain++
		} else {
			t.hints++
		}
		if *verbose {
			fmt.Printf("  found %s: %s | %s\n", finding.Position(), finding.Message, finding.Excerpt)
		}
	}
}

// plant takes the slips in turn, each on a random line that fits. It does not confirm that the result is invalid.
func (t *tally) plant(w *workspace.Workspace, extension string) {
	random := rand.New(rand.NewPCG(1, 2))
	fitting := slices.DeleteFunc(slices.Clone(slips), func(s slip) bool { return !strings.Contains(s.files, extension+" ") })
	wanted := min(*plants, 4*len(t.clean))
	for try, done := 0, 0; done < wanted && try < 20*wanted && len(fitting) > 0; try++ {
		s, file := fitting[try%len(fitting)], t.clean[random.IntN(len(t.clean))]
		text, err := textfile.Read(filepath.Join(w.Root, file), workspace.MaxFileSize)
		must(err)
		places := s.places(file, text)
		if len(places) == 0 {
			continue
		}
		at := places[random.IntN(len(places))]
		done++
		t.planted[s.name]++
		if len(run(w, file, slices.Concat(text[:at[0]], []byte(s.with), text[at[1]:]))) > 0 {
			t.caught[s.name]++
		} else if *verbose {
			number := bytes.Count(text[:at[0]], []byte("\n"))
			fmt.Printf("  missed %s %s:%d: %s\n", s.name, file, number+1, bytes.TrimSpace(bytes.Split(text, []byte("\n"))[number]))
		}
	}
}

// places leaves out comments, and the markup of a component.
func (s slip) places(file string, text []byte) (found [][2]int) {
	if component.Is(file) {
		text = component.Only(string(text), component.Scripts(string(text))...)
	}
	text = regexp.MustCompile(`(?s)/\*.*?\*/|<!--.*?-->`).ReplaceAllFunc(text, func(comment []byte) []byte {
		return bytes.Repeat([]byte("/"), len(comment))
	})
	pattern, offset := regexp.MustCompile(s.pattern), 0
	for line := range bytes.Lines(text) {
		if at := pattern.FindSubmatchIndex(bytes.TrimSuffix(line, []byte("\n"))); at != nil && !isOptional(file, text[offset+at[2]:]) {
			found = append(found, [2]int{offset + at[2], offset + at[3]})
		}
		offset += len(line)
	}
	return found
}

// isOptional reports whether text starts with the last semicolon of a block in CSS.
func isOptional(file string, text []byte) bool {
	return path.Ext(file) == ".css" && text[0] == ';' && bytes.HasPrefix(bytes.TrimLeft(text[1:], " \t\n/"), []byte("}"))
}
