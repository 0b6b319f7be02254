package scenario

import (
	"encoding/json"
	"fmt"
	"strings"

	"chainguard/test/play"
)

const configFile = ".chainguard/config.yaml"

func nested(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }

// unchecked puts a fault into files at a limit and past it.
func unchecked(fault string, extensions ...string) pastLimit {
	return func(p *tester, n int) {
		for _, extension := range extensions {
			p.put("at"+extension, padded(fault, n-1))
			p.put("past"+extension, padded(fault, n))
			p.sees(p.run("check", "at"+extension, "past"+extension), "at"+extension+":", "Not checked, being binary or too large: past"+extension, "1 file checked")
		}
	}
}

func hookLimits() map[string]pastLimit {
	return map[string]pastLimit{
		"A hook's event": func(p *tester, n int) {
			p.put(configFile, "protect: [a.txt]")
			event := fmt.Sprintf(`{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"%s/a.txt","content":"%s"},"tool_use_id":"t"}`, p.Project, letters(n))
			p.sees(must(p.FireRaw("PreToolUse", "Write", []byte(event))).String(), "ask: ", "a.txt")
		},
		"Nesting of an event": func(p *tester, n int) {
			p.put(configFile, "protect: [a.txt]")
			for depth, want := range map[int]string{n - 1: "a.txt", n: "!a.txt"} {
				p.sees(must(p.Begin("Write", play.Fields{"file_path": p.Project + "/a.txt", "extra": json.RawMessage(nested(depth - 2))})).Transcript.String(), want)
			}
		},
		"A shell command": func(p *tester, n int) {
			p.put(configFile, "protect: [a.txt]")
			p.sees(must(p.Begin("Bash", play.Fields{"command": padded("echo > a.txt", n-1)})).Transcript.String(), "ask: ")
			p.sees(must(must(p.Begin("Bash", play.Fields{"command": padded("echo > a.txt", n)})).Run("echo > a.txt")).String(), "!ask: ", "a.txt")
		},
		"A checked file": unchecked("{]", ".json"),
		"Syntax of Go":   unchecked("package a\nfunc )", ".go"),
		"Syntax of JavaScript, TypeScript, shell and YAML": unchecked("a: ) ]: [", ".js", ".ts", ".sh", ".yaml"),
		"Syntax of Vue, Svelte, CSS and HCL":               unchecked("<script>a { ) </script>", ".vue", ".svelte", ".css", ".hcl"),
		"Syntax of C# and Java":                            unchecked("class A { void F() { int a = ; } }", ".cs", ".java"),
		"Syntax of Kotlin, Swift, C and C++": func(p *tester, n int) {
			p.put("at.kt", padded("val a = = 1", n-1))
			p.put("past.kt", padded("val a = = 1", n))
			p.put("bracket.kt", padded("val a = (1", n))
			p.sees(p.run("check"), "at.kt:", "!past.kt:", "bracket.kt:")
		},
		"Nesting of brackets": func(p *tester, n int) {
			p.put("at.json", nested(n-1)+"]")
			p.put("past.json", nested(n)+"]")
			p.sees(p.run("check"), "at.json:", "too large: past.json")
		},
		"Names, imports and columns in a hook": func(p *tester, n int) {
			const missing = "from os import no_such_name"
			p.sees(must(p.Write("past.py", padded(missing, n))).String(), "!no_such_name")
			p.sees(p.run("check", "past.py"), "no_such_name")
			p.sees(must(p.Write("at.py", padded(missing, n-1))).String(), "no_such_name")
		},
		"Levels of a syntax tree": func(p *tester, n int) {
			const around = 3 // the statement, the assignment and the first number
			sum := func(levels int) string { return "no_such_name()\na = 1" + strings.Repeat(" + 1", levels-around) }
			p.sees(p.call("chainguard_validate_symbols", "code", sum(n-2), "language", "python"), "no_such_name")
			p.sees(p.call("chainguard_validate_symbols", "code", sum(n), "language", "python"), "cannot tell", "too large")
		},
		"A manifest or lock file": func(p *tester, n int) {
			p.putEmpty("package.json", n)
			p.sees(must(p.Write("a.js", "import 'left-pad';")).String(), "package.json", "the limit is "+limitOf(n), "!left-pad")
		},
		"A manifest in TOML": func(p *tester, n int) {
			p.put("pyproject.toml", padded("project.dependencies = []", n))
			p.sees(must(p.Write("a.py", "import leftpad")).String(), "pyproject.toml", "the limit is "+limitOf(n), "!leftpad")
		},
		"Nesting of a JSON manifest": func(p *tester, n int) {
			p.put("package.json", `{"a":`+nested(n-1)+"}")
			p.sees(must(p.Write("a.js", "import 'left-pad';")).String(), "nests more than "+limitOf(n), "!left-pad")
		},
		"Files in a folder outside git": func(p *tester, n int) {
			p.putMany(n, ".txt")
			p.sees(p.run("check"), "more than "+limitOf(n)+" files")
		},
	}
}

func settingLimits() map[string]pastLimit {
	return map[string]pastLimit{
		"A CLAUDE.md for `chainguard init`": func(p *tester, n int) {
			p.put("CLAUDE.md", letters(n))
			p.sees(p.run("init"), "CLAUDE.md: file is too large", limitOf(n), "!added")
		},
		"A client's JSON settings": func(p *tester, n int) {
			p.putEmpty(".claude/settings.json", n)
			p.sees(p.run("init", "--permissions"), "settings.json: file is too large", limitOf(n), "!added")
		},
		"A config file": func(p *tester, n int) {
			p.put(configFile, padded("protect: [a.txt]", n))
			p.sees(must(p.Write("a.txt", "")).String(), "the limit is "+limitOf(n), "the file is ignored", "!ask: ")
		},
		"What a YAML file's aliases expand to": func(p *tester, n int) {
			const size = 64 << 10
			for _, text := range []string{"a: &a " + letters(size) + "\nb: [" + strings.Repeat("*a,", n/size) + "]", "a: &a [*a]"} {
				for _, name := range []string{configFile, ".claude/kanban.yaml", ".chainguard/instincts/a.instincts.yaml"} {
					p.put(name, text)
				}
				want := "its aliases expand to more than " + megabytesOf(n)
				p.sees(p.run("status"), "config.yaml: "+want)
				p.sees(p.run("board"), "kanban.yaml", want)
				p.sees(p.run("instinct", "list"), "a.instincts.yaml: "+want)
			}
		},
		"Keys of an instinct, or of a mapping in a manifest": func(p *tester, n int) {
			keys := strings.Join(numbered(n-1), ", ")
			p.put(".chainguard/instincts/a.instincts.yaml", "instincts: {a: {id: a, "+keys+"}}")
			p.sees(p.run("instinct", "list"), "rule a is left out", "more than "+limitOf(n)+" keys")
			p.put("environment.yml", "{a, "+keys+"}")
			p.sees(must(p.Write("a.py", "import leftpad")).String(), "more than "+limitOf(n)+" keys")
		},
		"Combinations of `{a,b}` in a glob": func(p *tester, n int) {
			ten := "{" + strings.Join(numbered(10), ",") + "}"
			glob := "{a," + strings.Repeat(ten, len(limitOf(n))-1) + "}"
			want := "more than " + limitOf(n) + " combinations"
			p.sees(p.call("chainguard_set_scope", "description", "d", "modules", []string{glob}), want)
			p.sees(p.call("chainguard_checkpoint", "name", "n", "files", []string{glob}), want)
			p.sees(p.call("chainguard_memory_init", "exclude_patterns", []string{glob}), want)
			p.put(configFile, "protect: ['"+strings.Repeat("{,}", 50)+"b']")
			p.sees(must(p.Write("a.txt", "")).String(), want)
		},
		"A `.env` for the database": func(p *tester, n int) {
			p.putEmpty(".env", n)
			p.sees(p.call("chainguard_db_connect"), "the limit is "+limitOf(n))
		},
	}
}
