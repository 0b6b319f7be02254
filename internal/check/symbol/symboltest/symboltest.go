// Package symboltest runs the symbol check over projects kept as txtar archives.
//
// A comment on a line lists the findings there, and any other finding fails the test:
//
//	repo.findByMail()  // want findByMail
//	a(b())             # want a b?
//	repo.fnd()         // want fnd "did you mean `find`"
//
// A question mark means an uncertain finding. Quoted text must be in the message
// of a finding on that line. A file NAME.before holds NAME as it was, or as it was
// before it was deleted, and runs the reverse check too. Files under vendor,
// node_modules, site-packages and testdeps are read but not checked.
package symboltest

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/testenv"
	"chainguard/internal/check"
	"chainguard/internal/check/symbol"
	"chainguard/internal/project/workspace"
)

var (
	wantComment = regexp.MustCompile(`(?://|#) want ([^"]*)(?:"(.*)")?`)
	dependency  = regexp.MustCompile(`(^|/)(vendor|node_modules|site-packages|testdeps)/`)
)

// Run tests each archive that matches the pattern, with a cold cache and a warm
// one. Each setup gets the project's root first, to set variables that point into it.
func Run(t *testing.T, pattern string, setups ...func(t *testing.T, root string)) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archive matches %s (%v)", pattern, err)
	}
	sharedCache := t.TempDir()
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			root := testenv.Tree(t, files)
			cache := t.TempDir()
			for _, setup := range setups {
				setup(t, root)
			}
			for _, state := range []string{"cold", "warm"} {
				ws := &workspace.Workspace{Context: t.Context(), Root: root, CacheDir: cache, SharedCacheDir: sharedCache}
				if faults := Compare(files, checkAll(t, ws, files)); len(faults) > 0 {
					t.Fatalf("with a %s cache:\n%s", state, strings.Join(faults, "\n"))
				}
			}
		})
	}
}

func checkAll(t *testing.T, ws *workspace.Workspace, files map[string]string) []diagnostic.Finding {
	defer ws.Close()
	var all []diagnostic.Finding
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path, isBefore := strings.CutSuffix(name, ".before")
		if !symbol.Check.Applies(path) || dependency.MatchString(path) {
			continue
		}
		pass := &check.Pass{Workspace: ws, Path: path}
		if content, exists := files[path]; exists {
			pass.Content = []byte(content)
		}
		run := symbol.Check.Run
		if isBefore {
			run = func(pass *check.Pass) ([]diagnostic.Finding, error) {
				return symbol.Check.RunChange(pass, []byte(files[name]))
			}
		}
		findings, err := run(pass)
		if err != nil && !errors.Is(err, check.ErrCannotTell) {
			t.Fatalf("%s: %v", name, err)
		}
		all = append(all, findings...)
	}
	return all
}

// Compare lists the lines whose findings differ from what their comments want.
func Compare(files map[string]string, findings []diagnostic.Finding) (faults []string) {
	names := map[string][]string{}
	messages := map[string]string{}
	for _, finding := range findings {
		place := fmt.Sprintf("%s:%d", finding.Path, finding.Line)
		name := finding.Name
		// A call on an undefined receiver is wanted by the receiver's name.
		if receiver, _, ok := strings.Cut(finding.Message, "` is not defined (in the call"); ok {
			name = strings.TrimPrefix(receiver, "`")
		}
		if !finding.Certain {
			name += "?"
		}
		names[place] = append(names[place], name)
		messages[place] += finding.Message + ". "
	}
	sorted := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	for _, path := range slices.Sorted(maps.Keys(files)) {
		for i, line := range strings.Split(files[path], "\n") {
			var wanted, text string
			if match := wantComment.FindStringSubmatch(line); match != nil {
				wanted, text = match[1], match[2]
			}
			place := fmt.Sprintf("%s:%d", path, i+1)
			if !slices.Equal(sorted(names[place]), sorted(strings.Fields(wanted))) || !strings.Contains(messages[place], text) {
				faults = append(faults, fmt.Sprintf("%s: %s\n\tgot %v %s", place, strings.TrimSpace(line), names[place], messages[place]))
			}
		}
	}
	return faults
}
