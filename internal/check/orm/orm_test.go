package orm_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/testenv"
	"chainguard/internal/check"
	"chainguard/internal/check/orm"
	"chainguard/internal/check/symbol/symboltest"
	"chainguard/internal/project/workspace"
)

// Each archive is a project whose comments say what must be found, as in package symboltest.

func load(t testing.TB, name string) map[string]string {
	files := map[string]string{}
	for _, file := range testenv.Archived(t, "testdata/"+name+".txtar") {
		files[file.Name] = string(file.Data)
	}
	return files
}

func findings(t *testing.T, ws *workspace.Workspace, path, text string) []diagnostic.Finding {
	found, err := orm.Findings(&check.Pass{Workspace: ws, Path: path, Content: []byte(text)}, text)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return found
}

func open(t *testing.T, root string) *workspace.Workspace {
	ws := &workspace.Workspace{Context: t.Context(), Root: root}
	t.Cleanup(func() { _ = ws.Close() })
	return ws
}

var archives = []string{"django", "django_unseen", "sqlalchemy", "sqlmodel", "prisma", "eloquent"}

func TestFindings(t *testing.T) {
	for _, name := range archives {
		for style, saved := range map[string]func(string) string{
			"plain":        func(text string) string { return text },
			"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(name+"/"+style, func(t *testing.T) {
				files := load(t, name)
				onDisk := map[string]string{}
				for path, text := range files {
					onDisk[path] = saved(text)
				}
				ws := open(t, testenv.Tree(t, onDisk))
				var all []diagnostic.Finding
				for _, path := range slices.Sorted(maps.Keys(files)) {
					all = append(all, findings(t, ws, path, onDisk[path])...)
				}
				if faults := symboltest.Compare(files, all); len(faults) > 0 {
					t.Error(strings.Join(faults, "\n"))
				}
			})
		}
	}
}

// An archive's script runs each statement of its queries on the real ORM, and prints the lines of those that fail.
func TestTheRealORMsAgree(t *testing.T) {
	testenv.Slow(t, "runs the ORMs")
	for _, c := range []struct{ archive, program, probe, script, queries string }{
		{"django", "python3", "import django.db", "confirm.py", "queries.py"},
		{"sqlalchemy", "python3", "import sqlalchemy", "confirm.py", "queries.py"},
		{"eloquent", "php", "require 'Illuminate/Database/autoload.php'; new PDO('sqlite::memory:');", "confirm.php", "queries.php"},
	} {
		t.Run(c.archive, func(t *testing.T) {
			files := load(t, c.archive)
			command := exec.Command(programWith(t, c.program, c.probe), c.script)
			command.Dir = testenv.Tree(t, files)
			output, err := command.CombinedOutput()
			var wanted []string
			for i, line := range strings.Split(files[c.queries], "\n") {
				if strings.Contains(line, " want ") {
					wanted = append(wanted, strconv.Itoa(i+1))
				}
			}
			if err != nil || !slices.Equal(strings.Fields(string(output)), wanted) {
				t.Errorf("the ORM rejects the lines %v, want %v (%v)", strings.Fields(string(output)), wanted, err)
			}
		})
	}
}

// programWith also tries the system's interpreter, for which Debian installs libraries.
func programWith(t *testing.T, name, probe string) string {
	option := map[string]string{"python3": "-c", "php": "-r"}[name]
	for _, program := range []string{testenv.Need(t, name), filepath.Join("/usr/bin", name)} {
		if exec.Command(program, option, probe).Run() == nil {
			return program
		}
	}
	testenv.Missing(t, name+" cannot run `"+probe+"`")
	return ""
}

func TestAnEditReadsNoModelAndOtherFilesCostNothing(t *testing.T) {
	for text, refusals := range map[string]int{"Book.objects.filter(nope=1)\n": 1, "print(list(filter(None, rows)))\n": 0} {
		ws := open(t, "no such folder")
		ws.Allowance, ws.AfterEdit = workspace.NewAllowance(0), true
		if found := findings(t, ws, "a.py", text); len(found) > 0 || ws.Allowance.Refusals() != refusals {
			t.Errorf("%q: found %v, and left %d things for later", text, found, ws.Allowance.Refusals())
		}
	}
}

// A finding lies within the file, whatever stands in place of a project's queries or models.
func FuzzFindings(f *testing.F) {
	var roots, paths []string
	for _, name := range archives {
		files := load(f, name)
		root := testenv.Tree(f, files)
		for _, path := range slices.Sorted(maps.Keys(files)) {
			f.Add(uint8(len(paths)), files[path])
			roots, paths = append(roots, root), append(paths, path)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		i := int(which) % len(paths)
		for _, finding := range findings(t, open(t, roots[i]), paths[i], text) {
			if finding.Line > strings.Count(text, "\n")+1 || finding.Name == "" {
				t.Errorf("%+v is out of place", finding)
			}
		}
	})
}
