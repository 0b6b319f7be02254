package scenario

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
	"chainguard/test/play"
)

// A gateModel is what an onlooker knows of a session, and expects of the gate.
type gateModel struct {
	*play.Client
	t     *testing.T
	files map[string]string

	limit, continuations int
	wrote                bool            // since the last Stop
	stoppedAt, passedAt  map[string]bool // the agent's files at each Stop; the whole tree at each pass
}

const (
	brokenSource = "function f( {\n"
	oldFault     = "missingBefore();\n"
)

func TestTheGateKeepsItsPromisesInAnySession(t *testing.T) {
	property.CheckFew(t, 8, func(r *rapid.T) {
		m := &gateModel{t: t, limit: rapid.IntRange(0, 3).Draw(r, "limit"), stoppedAt: map[string]bool{}, passedAt: map[string]bool{}}
		m.files = map[string]string{"a.js": "export const a = 0;\n", "old.js": oldFault + "export const a = 0;\n", "persons.js": "export const a = 0;\n",
			"package.json": "{}", "test.sh": "! grep -q 'a = 2' a.js\n",
			".chainguard/config.yaml": fmt.Sprintf("tests: {command: sh test.sh}\ngate: {max_continuations: %d}\n", m.limit)}
		m.Client = newClient(t, m.files)
		m.asPerson("git", "init", "-q")
		m.asPerson("sh", "-c", "git add -A && git commit -qm start")
		m.prompt(r)
		steps := []func(*rapid.T){m.write, m.stop, m.write, m.stop, m.test, m.write, m.stop, m.prompt, m.personWrites, m.commit}
		for range 30 {
			steps[rapid.IntRange(0, 999).Draw(r, "step")%len(steps)](r)
		}
	})
}

func (m *gateModel) asPerson(program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Dir, command.Env = m.Project, m.Env
	return string(must(command.Output()))
}

func (m *gateModel) prompt(r *rapid.T) {
	r.Log("prompt")
	must(m.Prompt("Go on"))
	m.continuations = 0
}

func source(r *rapid.T) string {
	return rapid.SampledFrom([]string{brokenSource, "export const a = 0;\n", "export const a = 1;\n", "export const a = 2;\n", brokenSource + "// again\n"}).Draw(r, "source")
}

func (m *gateModel) write(r *rapid.T) {
	name := rapid.SampledFrom([]string{"a.js", "old.js"}).Draw(r, "file")
	content := source(r)
	if name == "old.js" {
		content = strings.Repeat("\n", rapid.IntRange(0, 1).Draw(r, "shift")) + oldFault + strings.TrimPrefix(content, brokenSource)
	}
	if rapid.Bool().Draw(r, "by shell") {
		m.blamesNoOther(r, must(m.Bash("printf '"+strings.ReplaceAll(content, "\n", `\n`)+"' > "+name)))
	} else {
		m.blamesNoOther(r, must(m.Write(name, content)))
	}
	m.wrote = m.wrote || m.files[name] != content
	m.files[name] = content
	m.passIsForThisTree(r)
}

func (m *gateModel) personWrites(r *rapid.T) {
	m.files["persons.js"] = source(r)
	testenv.Write(m.t, m.Project, "persons.js", m.files["persons.js"])
	m.passIsForThisTree(r)
}

func (m *gateModel) commit(r *rapid.T) {
	r.Log("commit")
	before := m.evidence()
	m.blamesNoOther(r, must(m.Bash("git commit -qam work --allow-empty")))
	if after := m.evidence(); before == "passed" && after != before {
		r.Fatalf("a commit made a pass %s", after)
	}
}

func (m *gateModel) test(r *rapid.T) {
	r.Log("test")
	passed := !must(m.Bash("sh test.sh")).Has("error")
	m.passedAt[fmt.Sprint(m.files)] = passed
	if got := m.evidence(); got != "" && (got == "passed") != passed {
		r.Fatalf("the tests are %s after a run that passed: %t", got, passed)
	}
}

func (m *gateModel) stop(r *rapid.T) {
	told := must(m.Stop("Done."))
	r.Logf("stop: %s", told)
	m.blamesNoOther(r, told)
	state := m.files["a.js"] + m.files["old.js"]
	mayContinue := m.wrote && m.continuations < m.limit
	switch broken := strings.HasPrefix(m.files["a.js"], brokenSource); {
	case told.Has("model") && !mayContinue:
		r.Fatalf("continued, after %d of %d times, with changes: %t", m.continuations, m.limit, m.wrote)
	case told.Has("model") && !broken && m.evidence() == "passed":
		r.Fatal("continued though all is sound and proven")
	case told.Has("model"):
		m.continuations++
	case broken && mayContinue && !m.stoppedAt[state]:
		r.Fatal("let a new fault go")
	}
	m.wrote, m.stoppedAt[state] = false, true
}

// evidence is empty while no task is open.
func (m *gateModel) evidence() string {
	return gjson.Get(m.asPerson(filepath.Join(m.Plugin, "bin", "chainguard"), "status", "--json", "--session", m.Session), "task.tests").Str
}

func (m *gateModel) passIsForThisTree(r *rapid.T) {
	if len(m.passedAt) > 0 && !m.passedAt[fmt.Sprint(m.files)] && m.evidence() == "passed" {
		r.Fatal("a pass counts for a tree that it never saw")
	}
}

func (m *gateModel) blamesNoOther(r *rapid.T, told play.Transcript) {
	if slices.ContainsFunc(told, func(line play.Line) bool {
		return line.Kind == "deny" || (line.Kind == "model" && (strings.Contains(line.Text, "missingBefore") || strings.Contains(line.Text, "persons.js:")))
	}) {
		r.Fatalf("the task is blamed:\n%s", told)
	}
}
