package platform

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/test/play"
)

func shop() map[string]string {
	return map[string]string{
		"package.json": `{"name": "shop", "type": "module", "scripts": {"test": "node --test"}}` + "\n",
		"src/cart.js":  "// Adds up the prices in a basket.\nexport function total(prices) {\n  return prices.length;\n}\n",
		"src/tax.py":   "def rate():\n    return 19\n",
		"docs/café.md": "# Café\n",
		"test/cart.test.js": "import assert from 'node:assert';\nimport test from 'node:test';\nimport { total } from '../src/cart.js';\n\n" +
			"test('adds up', () => assert.equal(total([2, 3]), 5));\n",
	}
}

// spellings returns the ways in which a tool call may name a file of the project on this system.
func spellings(p person, file string) []string {
	path := filepath.Join(p.Project, file)
	all := []string{path, must(filepath.EvalSymlinks(path))}
	if _, err := os.Stat(strings.ToUpper(path)); err == nil {
		all = append(all, strings.ToUpper(path))
	}
	switch runtime.GOOS {
	case "windows":
		drive := strings.ToLower(path[:1])
		rest := filepath.ToSlash(path[2:])
		all = append(all, drive+":"+rest, "/"+drive+rest, `\\?\`+path, path[2:], path+".", path+"::$DATA")
	case "darwin":
		all = append(all, strings.ReplaceAll(path, "é", "e\u0301"))
	}
	return all
}

func TestScopeHoldsHoweverAFileIsNamed(t *testing.T) {
	p := newPerson(t, shop())
	must(p.Prompt("/chainguard:scope " + filepath.Join("src", "*")))
	for _, path := range spellings(p, "docs/café.md") {
		const refusal = "deny: Chainguard: docs/café.md is outside"
		p.sees(must(p.Begin("Write", play.Fields{"file_path": path, "content": ""})).Transcript, refusal)
		p.sees(must(p.Begin("Bash", play.Fields{"command": "echo x > '" + path + "'"})).Transcript, refusal)
	}
	for _, path := range spellings(p, "src/cart.js") {
		p.unbothered(must(p.Begin("Write", play.Fields{"file_path": path, "content": ""})).Transcript)
	}
	p.sees(must(p.PowerShell(`Set-Location docs; Remove-Item .\café.md`)), "deny: Chainguard: docs/café.md is outside")
	for tool, command := range map[string]string{"Bash": "ls >/dev/null; echo x >/tmp/chainguard-scratch.log", "PowerShell": `dir 2>$null > "$env:TEMP\scratch.log"`} {
		p.unbothered(must(p.Begin(tool, play.Fields{"command": command})).Transcript)
	}
}

func TestAWholeTask(t *testing.T) {
	p := newPerson(t, shop())
	must(p.Fire("SessionStart", play.Fields{"source": "startup"}))
	must(p.Prompt("Make the cart add up its prices"))
	p.sees(p.tool("set_scope", `{"description": "Add up the cart", "modules": ["src"]}`), "result: ")
	p.sees(must(p.Write("README.md", "# Shop\n")), "deny: Chainguard: README.md is outside")

	p.sees(must(p.Edit("src/cart.js", "prices.length", "prices.length +")), "model: ", "src/cart.js:3:")
	// On an emulator the hook after an edit may run out of time for names, and leave them to the gate.
	must(p.Edit("src/cart.js", "prices.length +", "addUp(prices)"))
	must(p.Edit("src/tax.py", "19", "standard_rate()"))
	p.sees(p.tool("validate_symbols", `{"file": "src/tax.py"}`), "`standard_rate` is not defined")
	p.sees(must(p.Stop("Done.")), "src/cart.js:3:", "`addUp` is not defined")
	must(p.Prompt("Go on"))
	p.unbothered(must(p.Edit("src/tax.py", "standard_rate()", "19")))
	p.unbothered(must(p.Edit("src/cart.js", "addUp(prices)", "prices[0]")))

	p.sees(must(p.PowerShell(`Set-Content src\rates.json '{"vat": }'`)), "model: ", "src/rates.json:1:")
	p.unbothered(must(p.PowerShell(`'{"vat": 19}' | Out-File src\rates.json`)))

	// A move keeps the time of the last write, and no parser reads this one.
	time.Sleep(100 * time.Millisecond)
	p.sees(must(p.PowerShell(`Get-Item docs\café.md | Move-Item -Destination moved.md`)), "model: ", "moved.md", "outside")
	must(p.PowerShell(`Get-Item moved.md | Move-Item -Destination docs\café.md`))

	p.sees(must(p.Stop("Done, and the tests pass.")), "No test run proves these changes")
	p.sees(must(p.PowerShell("npm test 2>&1 | Select-Object -Last 60")), "error: Exit code 1")
	p.sees(p.tool("test_status", "{}"), "Tests: failed", "adds up")
	p.unbothered(must(p.Edit("src/cart.js", "prices[0]", "prices.reduce((sum, price) => sum + price, 0)")))
	p.sees(must(p.PowerShell("npm test; Write-Host done")), "done")
	p.sees(p.tool("test_status", "{}"), "Tests: passed")

	p.Approves = true
	p.sees(p.tool("run_tests", "{}"), "ask: ", "1 passed, 0 failed")
	status := gjson.Parse(p.chainguard("status", "--json", "--session", p.Session))
	p.sees(status.Get("task.[changed_files,tests,open]|@ugly"), `[["src/cart.js","src/rates.json"],"passed",[]]`)
	p.sees(must(p.Stop("Done.")), "user: ", "2 files", "tests passed")
	p.sees(p.tool("finish", "{}"), "result: ")
	p.sees(p.chainguard("receipt", "--markdown"), "Add up the cart", "src/rates.json")
	must(p.Fire("SessionEnd", play.Fields{"reason": "other"}))
}

func TestMemoryBoardAndTheStableCommand(t *testing.T) {
	p := newPerson(t, shop())
	p.chainguard("memory", "init", "--lexical")
	p.sees(gjson.Get(p.chainguard("memory", "query", "--json", "prices in a basket"), "results.0.path"), "src/cart.js")
	p.sees(p.tool("memory_query", `{"query": "prices in a basket"}`), "src/cart.js")

	p.tool("kanban_init", "{}")
	p.sees(p.tool("kanban_add", `{"title": "Coupon codes"}`), "result: ", "Coupon codes")
	p.sees(p.chainguard("board"), "Coupon codes")
	p.sees(p.chainguard("check", "--json", filepath.Join("src", "cart.js")), `"findings"`)

	// The wrapper does not cover this link.
	if os.Getenv("CHAINGUARD_TEST_WRAPPER") == "" {
		p.sees(p.run(filepath.Join(p.state, "bin", "chainguard"), "board"), "Coupon codes")
	}
}
