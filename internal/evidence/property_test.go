package evidence

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
	"chainguard/internal/task"
	"chainguard/internal/task/tasktest"
)

// A unit is a small project with two tests. One checks a source file and the unit that it uses, and the other a data file.
type unit struct {
	dir, name string
	kind      *unitKind
	uses      *unit
}

type unitKind struct {
	// source is the file that is edited, and content its text for a value and a serial number.
	source, content string

	// commands run in the unit's folder. The first runs every test.
	commands []string
	files    func(u unit, toUsed string) files
}

func unitKinds() []*unitKind {
	return []*unitKind{
		{"value.go", "package unit\n\nconst Value = %d // %d\n", []string{"go test ./...", "go test -v . | tail -3",
			"go test -run TestData ./..."}, goUnit},
		{"value.js", "exports.value = %d // %d\n", []string{"npm test", "node --test", "node --test data.test.js"}, nodeUnit},
		{"value.py", "VALUE = %d # %d\n", []string{"python3 -B -m unittest", "python3 -B -m unittest 2>&1 | tail",
			"python3 -B -m unittest test_data"}, pythonUnit},
	}
}

func goUnit(u unit, toUsed string) files {
	manifest := "module x.test/" + u.name + "\n\ngo 1.22\n"
	imports := ""
	used := "1"
	if u.uses != nil {
		manifest += fmt.Sprintf("require x.test/%[1]s v0.0.0\nreplace x.test/%[1]s => %s\n", u.uses.name, toUsed)
		imports = `import used "x.test/` + u.uses.name + `"`
		used = "used.Value"
	}
	return files{"go.mod": manifest, "value_test.go": "package unit\n" + imports + `
import ("os"; "testing")
func TestValue(t *testing.T) { if Value*` + used + ` != 1 { t.Fail() } }
func TestData(t *testing.T) { if data, _ := os.ReadFile("data.json"); data[0] != '1' { t.Fail() } }
`}
}

func nodeUnit(u unit, toUsed string) files {
	used := "1"
	if u.uses != nil {
		used = "require('" + toUsed + "/value.js').value"
	}
	const check = "require('node:test')('%s', () => require('node:assert').equal(%s, 1))\n"
	return files{
		"package.json":  `{"name": "` + u.name + `", "scripts": {"test": "node --test"}}`,
		"value.test.js": fmt.Sprintf(check, "value", "require('./value.js').value * "+used),
		"data.test.js":  fmt.Sprintf(check, "data", "require('./data.json')"),
	}
}

func pythonUnit(u unit, toUsed string) files {
	used := "1"
	if u.uses != nil {
		used = "runpy.run_path('" + toUsed + "/value.py')['VALUE']"
	}
	const check = "import pathlib, runpy, unittest, value\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(%s, 1)\n"
	return files{
		"pyproject.toml": "[project]\nname = '" + u.name + "'\n",
		"test_value.py":  fmt.Sprintf(check, "value.VALUE * "+used),
		"test_data.py":   fmt.Sprintf(check, "int(pathlib.Path('data.json').read_text())"),
	}
}

// drawLayout returns two or three units, which may share a folder or lie inside each other, and their files.
func drawLayout(t *rapid.T) ([]*unit, files) {
	var units []*unit
	tree := files{}
	kinds := unitKinds()
	kinds = append(kinds, slices.Repeat([]*unitKind{rapid.SampledFrom(kinds).Draw(t, "main language")}, 3)...)
	for i := range rapid.IntRange(2, 3).Draw(t, "units") {
		u := &unit{dir: rapid.SampledFrom([]string{".", "api", "api/inner", "libs/core"}).Draw(t, "folder"), name: fmt.Sprint("unit", i),
			kind: kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "language")]}
		if _, taken := tree[path.Join(u.dir, u.kind.source)]; taken {
			continue
		}
		toUsed := ""
		same := slices.IndexFunc(units, func(other *unit) bool { return other.kind == u.kind })
		if same >= 0 && rapid.Bool().Draw(t, "uses") {
			u.uses = units[same]
			rel, _ := filepath.Rel(u.dir, u.uses.dir)
			toUsed = strings.Replace("./"+filepath.ToSlash(rel), "./..", "..", 1)
		}
		for name, text := range with(u.kind.files(*u, toUsed), files{u.kind.source: fmt.Sprintf(u.kind.content, 1, 0), "data.json": "1"}) {
			tree[path.Join(u.dir, name)] = text
		}
		units = append(units, u)
	}
	first := "cd " + units[0].dir + " && " + units[0].kind.commands[0]
	maps.Copy(tree, rapid.SampledFrom([]files{{}, {"Makefile": "test:\n\t" + first + "\n"},
		{".chainguard/config.yaml": "tests:\n  command: " + first + "\n"}}).Draw(t, "root command"))
	return units, tree
}

// A world is a project in which commands really run.
type world struct {
	*tasktest.Project
	t           *testing.T
	units       []*unit
	environment []string
	edits       int
}

func (w *world) execute(command string) (output string, exit int) {
	shell := exec.Command("bash", "-c", command)
	shell.Dir = w.Session.Project.Tree.Root
	shell.Env = w.environment
	printed, _ := shell.CombinedOutput() // the exit status says enough
	return string(printed), shell.ProcessState.ExitCode()
}

func (w *world) run(t *rapid.T, command string) {
	output, exit := w.execute(command)
	t.Logf("%s: exit %d", command, exit)
	ran(w.t, w.Project, command, output, exit)
}

func (w *world) edit(t *rapid.T, write func(path, content string)) {
	u := w.units[rapid.IntRange(0, len(w.units)-1).Draw(t, "unit")]
	value := rapid.SampledFrom([]int{1, 0, 1}).Draw(t, "value")
	w.edits++
	if rapid.IntRange(0, 3).Draw(t, "file") == 3 {
		write(path.Join(u.dir, "data.json"), fmt.Sprint(value)+strings.Repeat(" ", w.edits))
	} else {
		write(path.Join(u.dir, u.kind.source), fmt.Sprintf(u.kind.content, value, w.edits))
	}
}

func (w *world) step(t *rapid.T) {
	switch rapid.SampledFrom([]string{"advice", "edit", "run", "edit", "advice", "user's edit"}).Draw(t, "step") {
	case "edit":
		w.edit(t, w.AgentEdit)
	case "user's edit":
		w.edit(t, w.UserEdit)
	case "run":
		u := w.units[rapid.IntRange(0, len(w.units)-1).Draw(t, "unit")]
		w.run(t, "cd "+u.dir+" && "+rapid.SampledFrom(u.kind.commands).Draw(t, "command"))
	default:
		assessor := assess(w.t, w.Project)
		if worst := assessor.Tests().Suites; len(worst) > 0 && worst[0].Evidence != task.Passed {
			w.run(t, assessor.Command(worst[0].Suite))
		}
	}
}

func TestPassedMeansThatEverySuiteOfTheChangedFilesPasses(t *testing.T) {
	testenv.Slow(t, "runs real test suites")
	for _, program := range []string{"bash", "make", "go", "node", "npm", "python3"} {
		testenv.Need(t, program)
	}
	// The real home has Go's build cache. Python's cached bytecode would miss an edit within the same second.
	environment := append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1", "GOWORK=off", "npm_config_update_notifier=false",
		"npm_config_logs_max=0")
	passes := 0
	property.CheckFew(t, 8, func(rt *rapid.T) {
		units, tree := drawLayout(rt)
		w := &world{Project: tasktest.New(t, tree), t: t, units: units, environment: environment}
		w.edit(rt, w.AgentEdit)
		checkedAt := 0
		for range 7 {
			w.step(rt)
			state := assess(t, w.Project).Tests()
			if state.Evidence != task.Passed || checkedAt == w.edits {
				continue
			}
			checkedAt = w.edits
			passes++
			changed := w.Task().ChangedFiles()
			for _, u := range units {
				if !slices.Contains(changed, path.Join(u.dir, u.kind.source)) && !slices.Contains(changed, path.Join(u.dir, "data.json")) {
					continue
				}
				if output, exit := w.execute("cd " + u.dir + " && " + u.kind.commands[0]); exit != 0 {
					rt.Fatalf("the status is passed (%s), but the tests in %s fail:\n%s", state.Note, u.dir, output)
				}
			}
		}
	})
	if passes == 0 {
		t.Error("the status was never passed, so nothing was checked")
	}
}
