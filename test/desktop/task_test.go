//go:build unix

package desktop

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
)

const (
	cart     = "def total(prices):\n    return sum(prices)\n"
	cartTest = "import unittest\n\nfrom shop import cart\n\n\nclass CartTest(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(cart.total([1, 2]), 3)\n"
)

func shop(t *testing.T, folder string) *machine {
	t.Helper()
	testenv.Need(t, "/usr/bin/python3")
	return newMachine(t, map[string]string{folder + "shop/__init__.py": "", folder + "shop/cart.py": cart, folder + "tests/__init__.py": "",
		folder + "tests/test_cart.py": cartTest, folder + "pyproject.toml": "[project]\nname = \"shop\"\nversion = \"1\"\n", ".gitignore": "__pycache__/\n"})
}

func coupon(call string) string {
	return "from shop.cart import total\n\n\ndef discounted(prices):\n    return " + call + "\n"
}

// workUpToTheTests makes two mistakes, is told of each, and fixes them.
func workUpToTheTests(m *machine, c *chat) {
	c.expect("set_scope", arguments{"description": "Add coupons"}, `^error: no project is known.*working_dir, the absolute path`)
	c.expect("set_scope", arguments{"description": "Add coupons", "modules": []string{"shop"}, "working_dir": m.project},
		`^ok: .*Change only: shop.*The project is `+regexp.QuoteMeta(m.project)+`.*chainguard_track after each change`)
	m.write("shop/coupon.py", coupon("total(prices"))
	c.expect("track", arguments{"file": "shop/coupon.py"}, `^ok: .*shop/coupon.py:5`)
	c.expect("finish", nil, `^error: not finished.*shop/coupon.py:5`)
	m.write("shop/coupon.py", coupon("totl(prices) * 0.9"))
	c.expect("track", arguments{"file": filepath.Join(m.project, "shop/coupon.py")}, `^ok: .*shop/coupon.py:5.*totl.*total`)
	m.write("shop/coupon.py", coupon("total(prices) * 0.9"))
	c.expect("track", arguments{"file": "shop/coupon.py"}, `^ok: Tracked 1 file\.$`)
	c.expect("finish", nil, `^error: not finished.*No test run proves these changes. Call chainguard_run_tests`)
}

const receipt = `^ok: .*\(finished\): Add coupons.*Tests: passed.*shop/coupon.py`

func TestAWholeTaskWithElicitation(t *testing.T) {
	t.Parallel()
	m := shop(t, "")
	m.commit()
	c := m.connect(handWritten(), true)
	if guide := c.hello.Get("instructions").Str; !strings.Contains(guide, "working_dir") || !strings.Contains(guide, "chainguard_track") {
		t.Errorf("the instructions are %q", guide)
	}
	workUpToTheTests(m, c)
	c.expect("run_tests", nil, `^asked: .*Let Chainguard run.*unittest.*error: the user did not approve`)
	c.approves = true
	c.expect("run_tests", nil, `^asked: .*ok: Tests: passed`)
	m.write("shop/cart.py", "def total(prices):\n    return 0\n")
	c.expect("finish", nil, `^error: not finished.*stale`)
	c.expect("run_tests", nil, `^ok: Tests: failed.*test_total`)
	m.write("shop/cart.py", cart)
	c.expect("run_tests", nil, `^ok: Tests: passed`)
	c.expect("finish", nil, receipt)

	status := m.command(handWritten().Command, "receipt", "--json")
	status.Dir = m.project
	if got := gjson.Get(m.output(status), "[state,tests,changed_files]|@ugly").Raw; got != `["finished","passed",["shop/coupon.py"]]` {
		t.Errorf("the terminal shows %s", got)
	}
	// After a restart the project is offered, not assumed.
	m.connect(handWritten(), true).expect("status", nil, `^error: no project is known.*Last worked on: `+regexp.QuoteMeta(m.project)+`$`)
}

const namesACommand = `^error: this needs the user's approval.*in a terminal: ([^\n]+)`

func TestAWholeTaskWithoutElicitationOrGit(t *testing.T) {
	t.Parallel()
	m := shop(t, "")
	c := m.connect(handWritten(), false)
	workUpToTheTests(m, c)
	if shown := m.typeIn(c.expect("run_tests", nil, namesACommand)[1]); !strings.Contains(shown, "Approved: python3 -m unittest") {
		t.Errorf("the terminal shows %s", shown)
	}
	c.expect("run_tests", nil, `^ok: Tests: passed`)
	c.expect("finish", nil, receipt)
}

func TestEachRefusalNamesACommandThatLiftsIt(t *testing.T) {
	t.Parallel()
	m := shop(t, "api/")
	m.commit()
	testenv.Write(t, m.home, "site.conf", "listen 80\n")
	// The server finds a program that only a shell would have on its PATH.
	if err := os.MkdirAll(filepath.Join(m.home, ".local/bin"), 0o755); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(filepath.Join(m.home, ".local/bin/lint-shop"), []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	c := m.connect(handWritten(), false)
	card := c.expect("kanban_add", arguments{"title": "Coupons", "working_dir": m.project}, `^ok: Added (\w+)`)[1]
	c.expect("set_scope", arguments{"description": "Add coupons", "card": card,
		"checklist": []arguments{{"item": "Lints", "check": "lint-shop"}, {"item": "Builds", "check": "build-shop"}}}, `^ok: `)
	m.write("api/shop/coupon.py", coupon("total(prices)"))
	m.write(".chainguard/config.yaml", "tests: {required: true}\n")
	c.expect("track_batch", arguments{"files": []string{"api/shop/coupon.py", ".chainguard/config.yaml"}}, `^ok: Tracked 2`)
	c.expect("finish", nil, `^error: .*chainguard_run_checklist runs it.*Open:\n  - .chainguard/config.yaml is protected`)
	c.expect("store_instinct", arguments{"id": "use-uv", "rule": "Install with uv, not with pip", "domain": "python", "tags": []string{"python"},
		"trigger_patterns": []string{"pip install"}}, `^ok: `)

	byHand := func(tool string, given arguments) { m.typeIn(c.expect(tool, given, namesACommand)[1]) }
	byHand("validate", arguments{"status": "PASS", "waive": []string{".chainguard/config.yaml"}, "note": "it's wanted"})
	c.expect("context", nil, `Open:\n  - Python tests in api: No test run`)
	byHand("kanban_move", arguments{"card_id": card, "to_column": "done"})
	c.expect("kanban", nil, card+`"?,done`)
	byHand("run_tests", nil)
	c.expect("run_tests", nil, `^ok: Tests: passed.*cd api`)
	c.expect("run_checklist", nil, `^ok: .*Lints,proven.*build-shop. exited 127.*server's PATH`)
	byHand("approve_instinct", arguments{"id": "use-uv"})
	c.expect("build_injection", arguments{"tool": "Bash", "input": "pip install x"}, `Install with uv`)
	byHand("checkpoint", arguments{"name": "before tls", "files": []string{"~/site.conf"}})
	c.expect("checkpoint", arguments{"name": "before tls", "action": "diff"}, `^ok: `)
}

func TestNoHomeOrSystemFolderBecomesTheProject(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil)
	for _, m.app = range []string{m.home, m.temp} {
		c := m.connect(handWritten(), false)
		c.expect("kanban_init", nil, `^error: no project is known`)
		for dir, want := range map[string]string{m.home: "is a home folder", "~/": "is a home folder", filepath.Dir(m.home): "is a system folder",
			m.temp: "is a system folder", ".": "is not an absolute path", m.project + "s": "is not a folder"} {
			c.expect("kanban_init", arguments{"working_dir": dir}, `^error: working_dir: .* `+want)
		}
		c.expect("status", arguments{"working_dir": "~/my shöp"}, `^ok: No open task`)
		c.expect("kanban_init", arguments{"working_dir": ".."}, `^error: working_dir: .* is a home folder`)
		c.expect("status", nil, `^ok: No open task\.$`)
	}
	if projects, _ := os.ReadDir(filepath.Join(m.home, ".local/share/chainguard/projects")); len(projects) > 1 {
		t.Errorf("there is state for %v", projects)
	}
}

func TestOnlyAServerStartedInNoProjectFollowsWorkingDir(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil)
	other := testenv.Tree(t, nil)
	m.app = m.project
	stays := m.connect(handWritten(), false)
	stays.expect("set_scope", arguments{"description": "Stays"}, `^ok: `)
	stays.expect("status", arguments{"working_dir": other}, `^ok: No open task\.$`)
	stays.expect("status", nil, `^ok: .*Stays`)

	entry := handWritten()
	entry.Env["CHAINGUARD_PROJECT"] = filepath.Join(m.home, "moved")
	follows := m.connect(entry, false)
	follows.expect("status", nil, `^error: the project cannot be used: .*moved is not a folder.*working_dir`)
	follows.expect("set_scope", arguments{"description": "Follows", "working_dir": m.project}, `^ok: `)
	follows.expect("status", arguments{"working_dir": other}, `^ok: No open task.*The project is `+regexp.QuoteMeta(other))
	follows.expect("status", nil, `^ok: No open task\.$`)
	follows.expect("status", arguments{"working_dir": m.project}, `^ok: .*Follows`)
}
