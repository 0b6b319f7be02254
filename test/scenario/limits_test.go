package scenario

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

// A pastLimit gives the product n of something, one more than docs/reference/limits.md allows.
type pastLimit func(p *tester, n int)

func TestJustPastEveryLimitInTheDocs(t *testing.T) {
	t.Parallel()
	cases := map[string]pastLimit{}
	for _, group := range []map[string]pastLimit{hookLimits(), settingLimits(), toolLimits(), boardLimits(), ruleLimits(), memoryLimits(),
		undoLimits()} {
		maps.Copy(cases, group)
	}
	row := regexp.MustCompile(`(?m)^\| (.+?) \| (\d[\d,]*) ?(KB|MB)? \|`)
	for _, cells := range row.FindAllStringSubmatch(string(must(os.ReadFile("../../docs/reference/limits.md"))), -1) {
		goPast, limit := cases[cells[1]], must(strconv.Atoi(strings.ReplaceAll(cells[2], ",", "")))<<map[string]int{"KB": 10, "MB": 20}[cells[3]]
		if delete(cases, cells[1]); goPast == nil {
			t.Errorf("%q has no test", cells[1])
			continue
		}
		t.Run(cells[1], func(t *testing.T) {
			t.Parallel()
			goPast(&tester{newClient(t, nil), t}, limit+1)
		})
	}
	for name := range cases {
		t.Errorf("%q is not in the docs", name)
	}
}

func TestAPipeIsNotOpenedForAFile(t *testing.T) {
	t.Parallel()
	p := &tester{newClient(t, map[string]string{".chainguard/keep": "", ".claude/keep": ""}), t}
	for _, name := range strings.Fields(configFile + " .chainguard/a.instincts.yaml .chainguard/a_context.json .claude/kanban.yaml .gitignore .env package.json Makefile pipe.js") {
		if err := exec.Command(testenv.Need(t, "mkfifo"), filepath.Join(p.Project, name)).Run(); err != nil {
			t.Fatal(err)
		}
	}
	p.sees(must(p.Write("a.js", "import './pipe.js'; )")).String(), "config.yaml: not a regular file", "a.js:1")
	p.sees(p.run("check"), "a.js:1")
	for _, args := range []string{"board", "memory import pipe.js", "instinct import pipe.js", "words pipe.js"} {
		p.sees(p.run(strings.Fields(args)...), "not a regular file")
	}
	p.sees(p.call("chainguard_validate_symbols", "file", "pipe.js"), "not a regular file")
}

// A tester is a user who looks for certain words in what the product says.
type tester struct {
	*play.Client
	t *testing.T
}

func (p *tester) sees(text string, wanted ...string) {
	p.t.Helper()
	for _, want := range wanted {
		unwanted, negated := strings.CutPrefix(want, "!")
		if strings.Contains(text, unwanted) == negated {
			p.t.Errorf("want %.100q in: %.500s", want, text)
		}
	}
}

// call takes the names and values of the arguments in turn.
func (p *tester) call(tool string, arguments ...any) string {
	input := "{}"
	for i := 0; i < len(arguments); i += 2 {
		input = must(sjson.Set(input, arguments[i].(string), arguments[i+1]))
	}
	return must(p.Tool(p.t.Context(), tool, input)).String()
}

func (p *tester) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(p.Plugin, "bin", "chainguard"), args...)
	command.Dir, command.Env = p.Project, p.Env
	return command
}

func (p *tester) run(args ...string) string {
	output, _ := p.command(args...).CombinedOutput()
	return string(output)
}

func (p *tester) put(name, content string) { testenv.Write(p.t, p.Project, name, content) }

// putEmpty makes a file of a size without filling the disk.
func (p *tester) putEmpty(name string, size int) {
	p.put(name, "")
	if err := os.Truncate(filepath.Join(p.Project, name), int64(size)); err != nil {
		p.t.Fatal(err)
	}
}

// putMany makes n files, as links because that is quicker.
func (p *tester) putMany(n int, extension string) {
	name := func(i int) string { return filepath.Join("many", strconv.Itoa(i/1000), strconv.Itoa(i)+extension) }
	for i := range n {
		if i%1000 == 0 {
			p.put(name(i), "\n")
		} else if err := os.Link(filepath.Join(p.Project, name(i-i%1000)), filepath.Join(p.Project, name(i))); err != nil {
			p.t.Fatal(err)
		}
	}
}

// padded fills text up to n bytes with spaces.
func padded(text string, n int) string { return text + strings.Repeat(" ", n-len(text)) }

func letters(n int) string { return strings.Repeat("z", n) }

func numbered(n int) (items []string) {
	for i := range n {
		items = append(items, "item"+strconv.Itoa(i))
	}
	return items
}

// limitOf is how a message names the limit that n is past.
func limitOf(n int) string { return strconv.Itoa(n - 1) }

func megabytesOf(n int) string { return strconv.Itoa(n>>20) + " M" }
