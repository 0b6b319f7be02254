package scenario

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"

	"chainguard/internal/rules/activity"
)

func instinctWith(name string, value any) []any {
	return []any{"id", "a", "rule", "Use pnpm and never npm here", "domain", "d", "tags", "t", "trigger_patterns", "npm", name, value}
}

func contextWith(more string) string {
	return `{"tool_category": "mine", "description": "d", "metadata": {"version": "1", "applies_to_tools": ["mine"]}` + more + "}"
}

func (p *tester) syncWith(service http.HandlerFunc) string {
	p.Env = append(p.Env, "MEMORY_BRIDGE_URL="+p.serve(service)+"/api")
	return p.run("instinct", "sync")
}

func ruleLimits() map[string]pastLimit {
	return map[string]pastLimit{
		"An instincts file": func(p *tester, n int) {
			p.Env = append(p.Env, "INSTINCTS_PATH="+p.Project)
			p.putEmpty("learned.instincts.yaml", n)
			p.sees(must(p.Prompt("Go on")).String(), "user: ", "the limit is "+limitOf(n))
			p.sees(p.call("store_instinct", instinctWith("id", "a")...), "error: ", "the limit is "+limitOf(n))
		},
		"A context": func(p *tester, n int) {
			p.put(".chainguard/contexts/mine_context.json", padded(contextWith(""), n))
			p.sees(must(p.Prompt("Go on")).String(), "user: ", "the limit is "+limitOf(n))
		},
		"Bytes of a rule": func(p *tester, n int) {
			p.sees(p.call("store_instinct", instinctWith("rule", "a b c d "+letters(n-8))...), "at most "+limitOf(n)+" bytes")
		},
		"Trigger patterns of a rule": func(p *tester, n int) {
			p.sees(p.call("store_instinct", instinctWith("trigger_patterns", numbered(n))...), "1 to "+limitOf(n)+" patterns")
		},
		"Bytes of a trigger pattern": func(p *tester, n int) {
			p.sees(p.call("store_instinct", instinctWith("trigger_patterns", letters(n))...), "1 to "+limitOf(n)+" bytes")
		},
		"Text that patterns see": func(p *tester, n int) {
			p.sees(activity.OfPrompt(letters(n-2)+"ab").Text, "za", "!ab")
		},
		"Growth of a text by a correction": func(p *tester, n int) {
			p.Env = append(p.Env, "CONTEXTS_PATH="+p.Project)
			p.put("mine_context.json", contextWith(`, "auto_convert": true, "auto_corrections": {"grow": {"pattern": "^", "replacement": "`+strings.Repeat("$'", 100_000)+`"}}`))
			p.sees(p.call("apply_auto_corrections", "tool_name", "mine", "text", letters(n/100_000+1)), "grow is skipped", "more than "+limitOf(n))
		},
		"An answer of the memory service": func(p *tester, n int) {
			p.sees(p.syncWith(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, padded(`{"memories": []}`, n)) }), "larger than "+megabytesOf(n))
		},
		"Instincts on the memory service": func(p *tester, n int) {
			p.sees(p.syncWith(func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprintf(w, `{"has_more": true, "memories": [{"content_hash": %q}]}`, r.URL.RawQuery)
			}), "more than "+limitOf(n)+" instincts")
		},
	}
}

func learning(content string) string {
	return `{"collection": "learnings", "content": "` + content + `"}`
}

func memoryLimits() map[string]pastLimit {
	return map[string]pastLimit{
		"An indexed file": func(p *tester, n int) {
			text := strings.Repeat("Zebras graze here.\n", n)
			p.put("at.txt", text[:n-1])
			p.put("past.txt", text[:n])
			p.run("memory", "init", "--lexical")
			p.sees(p.run("memory", "query", "zebras graze"), "at.txt", "!past.txt")
		},
		"A learning": func(p *tester, n int) {
			p.sees(p.call("chainguard_memory_update", "action", "add_learning", "learning", letters(n)), "the limit is "+limitOf(n))
			p.put("export", learning(letters(n)))
			p.sees(p.run("memory", "import", "export"), "the limit is "+limitOf(n), "Nothing was imported")
		},
		"An export to import": func(p *tester, n int) {
			p.putEmpty("export", n)
			p.sees(p.run("memory", "import", "export"), "larger than "+megabytesOf(n), "Nothing was imported")
		},
		"A document in an export": func(p *tester, n int) {
			p.put("export", `{"documents": [`+learning(letters(n-len(learning(""))))+"]}")
			p.sees(p.run("memory", "import", "export"), "larger than "+megabytesOf(n), "Nothing was imported")
		},
		"Expansion of a packed export, after 8 MB": func(p *tester, n int) {
			var packed strings.Builder
			packer := gzip.NewWriter(&packed)
			fmt.Fprint(packer, strings.Repeat(learning(letters(100<<10)), 120))
			_ = packer.Close()
			p.put("export", packed.String())
			p.sees(p.run("memory", "import", "export"), "more than "+limitOf(n)+" times", "Nothing was imported")
		},
	}
}
