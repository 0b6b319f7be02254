package scenario

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/process"
	"chainguard/test/play"
)

// serve starts an application on loopback, and returns its address.
func (p *tester) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	p.t.Cleanup(server.Close)
	p.Approves = true
	return server.URL
}

// refused calls a tool with one argument of size n, after others that are in order.
func refused[T any](tool, argument string, sized func(int) T, others ...any) pastLimit {
	return func(p *tester, n int) {
		p.sees(p.call(tool, append([]any{argument, sized(n)}, others...)...), "error: ", " "+limitOf(n))
	}
}

func toolLimits() map[string]pastLimit {
	return map[string]pastLimit{
		"A call's arguments": func(p *tester, n int) {
			must(p.Connect(p.t.Context(), play.Connection{Hookless: true}))
			p.sees(p.call("chainguard_alert", "message", letters(n-len(`{"message":""}`))), "the limit is "+limitOf(n))
		},
		"A message on standard input": func(p *tester, n int) {
			server := p.command("mcp")
			server.Stdin = strings.NewReader(padded(`{"jsonrpc":"2.0","id":1,"method":"ping"}`, n-1) + "\n" +
				`{"method":"ping","params":{"id":0,"a":"` + letters(n) + `"},"jsonrpc":"2.0","id":"last"}` + "\n" + `{"jsonrpc":"2.0","id":3,"method":"ping"}` + "\n")
			refusal := `,"error":{"code":-32600,"message":"the limit for a message is ` + megabytesOf(n)
			p.sees(string(must(server.Output())), `"id":1`+refusal, `"id":"last"`+refusal, `"id":3,"result"`)
		},
		"Characters of a result": func(p *tester, n int) {
			p.put(".claude/kanban.yaml", "cards:\n- title: "+strings.Join(numbered(n/5), "\n- title: "))
			result := p.call("chainguard_kanban", "compact", false)
			if p.sees(result, "left out"); utf8.RuneCountInString(result) >= n {
				p.t.Errorf("%d characters", utf8.RuneCountInString(result))
			}
		},
		"Modules of a scope": refused("chainguard_set_scope", "modules", numbered, "description", "d"),
		"Criteria of a task": refused("chainguard_set_scope", "acceptance_criteria", numbered, "description", "d"),
		"Characters of a criterion": func(p *tester, n int) {
			p.call("chainguard_set_scope", "description", "d", "acceptance_criteria", []string{letters(n)})
			p.sees(p.run("status", "--json"), `"`+letters(n-2)+`…"`)
		},
		"Bytes of a criterion's command": refused("chainguard_set_scope", "checklist.0.check", letters, "checklist.0.item", "i", "description", "d"),
		"Characters of a description or an alert": func(p *tester, n int) {
			p.call("chainguard_set_scope", "description", letters(n))
			p.call("chainguard_alert", "message", letters(n))
			p.sees(p.run("status", "--json"), `"`+letters(n-2)+`…"`, "Alert: "+letters(n-2)+"…")
		},
		"Code to validate": refused("chainguard_validate_symbols", "code", letters, "language", "python"),
		"Source files to analyse at once": func(p *tester, n int) {
			p.putMany(n, ".py")
			p.sees(p.call("chainguard_analyze", "target", "many"), "the limit is "+limitOf(n))
		},
		"Characters of a lesson": refused("chainguard_learn", "resolution", letters),
		"Output of a command that the server runs": func(p *tester, n int) {
			p.put("output", "start"+letters(n-len("startend"))+"end")
			result := must(process.Run(p.t.Context(), process.Spec{Command: "cat output", Dir: p.Project}))
			p.sees(result.Output, "start", "[1 bytes truncated]", "end")
		},
		"Bytes of a URL": func(p *tester, n int) {
			address := p.serve(http.NotFound) + "/"
			p.sees(p.call("chainguard_test_endpoint", "url", address+letters(n-len(address))), "longer than "+limitOf(n))
		},
		"A request's body": func(p *tester, n int) {
			p.sees(p.call("chainguard_test_endpoint", "url", p.serve(http.NotFound), "method", "POST", "data", letters(n)), "the limit is "+limitOf(n))
		},
		"An answer's body": func(p *tester, n int) {
			address := p.serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, letters(n)) })
			p.sees(p.call("chainguard_test_endpoint", "url", address), "http.max_body_kb")
		},
		"An answer's headers": func(p *tester, n int) {
			address := p.serve(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Long", letters(n)) })
			p.sees(p.call("chainguard_test_endpoint", "url", address), "headers exceeded "+limitOf(n))
		},
		"Redirects": func(p *tester, n int) {
			address := p.serve(func(w http.ResponseWriter, r *http.Request) {
				if len(r.URL.Path) <= n {
					http.Redirect(w, r, r.URL.Path+"a", http.StatusFound)
				}
			})
			p.sees(p.call("chainguard_test_endpoint", "url", address), "after "+limitOf(n)+" redirects")
		},
	}
}

func boardLimits() map[string]pastLimit {
	return map[string]pastLimit{
		"A board or its archive": func(p *tester, n int) {
			p.putEmpty(".claude/kanban.yaml", n)
			p.sees(p.call("chainguard_kanban_add", "title", "t"), "error: ", "the limit is "+limitOf(n))
		},
		"A card's new detail":            refused("chainguard_kanban_add", "detail", letters, "title", "t"),
		"Characters of a title or tag":   refused("chainguard_kanban_add", "title", letters),
		"Tags or dependencies of a card": refused("chainguard_kanban_add", "tags", numbered, "title", "t"),
		"Columns":                        refused("chainguard_kanban_init", "columns", numbered),
		"A text whose words are counted": func(p *tester, n int) {
			p.putEmpty("a.md", n)
			p.sees(p.call("chainguard_word_count", "file", "a.md"), "the limit is "+limitOf(n))
		},
		"Files of a checkpoint": func(p *tester, n int) {
			p.putMany(n, ".txt")
			p.sees(p.call("chainguard_checkpoint", "name", "n", "files", "many"), "at most "+limitOf(n)+" files")
		},
		"A checkpoint": func(p *tester, n int) {
			p.putEmpty("a.bin", n)
			p.sees(p.call("chainguard_checkpoint", "name", "n", "files", "a.bin"), "nothing was saved", "the limit is "+limitOf(n))
		},
		"Targets of a health check":      refused("chainguard_health_check", "services", numbered),
		"Characters of a fact or source": refused("chainguard_index_fact", "fact", letters),
	}
}
