package weaken

import (
	"fmt"
	"strings"
	"testing"
)

func TestUpkeepIsOnlyListed(t *testing.T) {
	const (
		kept    = "def test_total():\n    assert total([1]) == 1\n\n"
		lost    = "def test_empty():\n    assert describe([]) is None\n\n"
		code    = "def total(items):\n    result = 0\n    for item in items:\n        result += item\n    return result\n"
		scripts = `{"scripts": {"test": "%s"}, "devDependencies": {"%s": "1"}}`
	)
	file := func(path, before, after string) File { return File{path, []byte(before), []byte(after)} }
	deletion := file("test_cart.py", kept+lost, kept)
	rework := file("cart.py", code, "def total(items):\n    return sum(items)\n")
	const written = "def test_tax():\n    order = Order(tax=2)\n    assert order.tax.cents == 200\n\n"
	const class = "class CartCase(TestCase):\n    def test_total(self):\n        self.assertEqual(total([1]), 1)\n"
	emptied, moved := file("tests/test_cart.py", class, ""), file("tests/checks.py", "", class)
	script := func(command, tool string) File {
		return file("package.json", fmt.Sprintf(scripts, "jest", "jest"), fmt.Sprintf(scripts, command, tool))
	}
	for _, c := range []struct {
		name, want string
		files      []File
	}{
		{"a deletion alone", "deleted", []File{deletion}},
		{"beside a small fix", "deleted", []File{deletion, file("cart.py", code, strings.Replace(code, "= 0", "= 0.0", 1))}},
		{"beside reworked code", "listed", []File{deletion, rework}},
		{"beside one new test", "deleted", []File{deletion, file("test_order.py", "", written)}},
		{"beside new tests", "listed", []File{deletion, file("test_order.py", "", written+strings.ReplaceAll(written, "tax", "fee"))}},
		{"beside a new test of something else", "deleted", []File{deletion, file("test_order.py", kept, kept+written)}},
		{"beside reworked code and a skip", "skipped deleted", []File{file("test_cart.py", kept+lost, "@pytest.mark.skip\n"+kept), rework}},
		{"a trivial assertion beside reworked code", "assertions",
			[]File{file("test_cart.py", kept, "def test_total():\n    assert True\n"), rework}},
		{"a loose assertion beside a strict one", "",
			[]File{file("test_cart.py", kept+"    assert total([]) is not None\n", kept)}},
		{"a class moved out of discovery", "deleted", []File{emptied, moved}},
		{"a class moved and imported", "", []File{emptied, moved, file("tests/test_all.py", "", "from .checks import *\n")}},
		{"a class moved into its package", "", []File{emptied, file("tests/__init__.py", "", class)}},
		{"another runner", "listed", []File{script("vitest run", "vitest")}},
		{"no runner", "runner", []File{script("true", "vitest")}},
		{"fewer tests beside a new tool", "runner", []File{script("vitest run -t total", "vitest")}},
		{"one file beside a new library", "runner", []File{script("jest src/ok.test.js", "lodash")}},
	} {
		if findings := compare(t, c.files); kindsOf(findings) != c.want {
			t.Errorf("%s: got %v, want %s", c.name, findings, c.want)
		}
	}
	finding := compare(t, []File{deletion, rework})[0]
	if finding.Weakens([]string{"test_cart.py::test_total"}) || !finding.Weakens([]string{"test_cart.py::test_empty"}) {
		t.Error("a deleted test must count exactly if it had failed")
	}
}
