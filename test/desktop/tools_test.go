//go:build unix

package desktop

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"
)

func TestEveryToolAnswers(t *testing.T) {
	t.Parallel()
	m := shop(t, "")
	m.write("guide.md", "# Coupons\n\nOne coupon an order.\n")
	m.write("pyproject.toml", "[project]\nname = \"shop\"\nversion = \"1\"\ndependencies = [\"flask\", \"requests\"]\n")
	m.commit()
	c := m.connect(handWritten(), true)
	c.approves = true
	c.expect("set_scope", arguments{"description": "Add coupons", "working_dir": m.project, "acceptance_criteria": []string{"Reads well"},
		"checklist": []arguments{{"item": "Has a guide", "check": "test -f guide.md"}}}, `^ok: .*Add coupons.*Reads well`)
	useCode(m, c)
	useMemory(c)
	useDatabase(m, c)
	useHTTP(c)
	useBoard(c)
	useModes(m, c)
	useRules(c)
	useProof(m, c)
	useTask(m, c)
	for _, name := range c.hello.Get("tools.#.name").Array() {
		if !c.answered[name.Str] {
			t.Errorf("%s never answered", name)
		}
	}
}

func useCode(m *machine, c *chat) {
	m.write("shop/coupon.py", coupon("totl(prices)"))
	c.expect("validate_symbols", arguments{"file": "shop/coupon.py"}, `^ok: findings\[1\].*5,totl,true`)
	c.expect("validate_packages", arguments{"file": "shop/web.py", "code": "import reqeusts\n"}, `^ok: findings\[1\].*1,reqeusts.*requests`)
	m.write("shop/coupon.py", coupon("total(prices) * 0.9"))
	c.expect("track", arguments{"file": "shop/coupon.py", "action": "create"}, `^ok: Tracked 1 file`)
	c.expect("symbol_mode", arguments{"mode": "STRICT"}, `^ok: `)
	c.expect("symbol_mode", nil, `^ok: Symbol check: STRICT`)
	c.expect("analyze", arguments{"target": "shop/cart.py"}, `^ok: .*shop/coupon.py`)
	c.expect("analyze_code", arguments{"file": "shop/coupon.py"}, `^ok: .*discounted`)
	c.expect("detect_architecture", nil, `^ok: .*Flask`)
}

func useMemory(c *chat) {
	c.expect("memory_init", nil, `^ok: .*fresh`)
	c.expect("memory_query", arguments{"query": "discounted prices"}, `^ok: results[^\n]*\n +shop/coupon.py`)
	c.expect("memory_summarize", arguments{"file": "shop/cart.py"}, `^ok: shop/cart.py: .*total`)
	c.expect("memory_update", arguments{"action": "add_learning", "learning": "Vouchers expire at midnight"}, `^ok: Learning kept`)
	c.expect("memory_status", nil, `^ok: .*learnings 1\b`)
	c.expect("memory_export", arguments{"collections": []string{"learnings"}}, `^ok: .*\.json`)
	export := c.expect("list_exports", nil, `^ok: exports\[1\][^\n]*\n +"?([^\n]*\.json)`)[1]
	c.expect("memory_import", arguments{"file": export, "merge": false}, `^ok: Imported 1`)
	c.expect("memory_query", arguments{"query": "when do vouchers expire"}, `^ok: .*at midnight`)
}

func useDatabase(m *machine, c *chat) {
	file := filepath.Join(m.temp, "shop.db")
	db := must(sql.Open("sqlite", file))
	defer db.Close()
	must(db.Exec("CREATE TABLE coupons (code text PRIMARY KEY, percent integer); INSERT INTO coupons VALUES ('SPRING', 10)"))
	c.expect("db_connect", arguments{"database": file, "db_type": "sqlite"}, `ok: Connected read-only.*1 table`)
	c.expect("db_schema", nil, `^ok: .*coupons \(code TEXT PK, percent INTEGER`)
	c.expect("db_table", arguments{"table": "coupons", "sample": true}, `^ok: .*SPRING`)
	c.expect("db_disconnect", nil, `^ok: `)
	c.expect("db_schema", nil, `^error: disconnected`)
	c.expect("db_forget", nil, `^ok: `)
	c.expect("db_connect", nil, `^error: no database is known`)
}

func useHTTP(c *chat) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<html><form method="post"><input name="email"><input name="password" type="password"></form></html>`)
	})
	routes.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("email") == "ada" && r.FormValue("password") == "lovelace-1815" {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "granted-to-ada"})
		}
		http.Redirect(w, r, "/cart", http.StatusSeeOther)
	})
	routes.HandleFunc("GET /cart", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); err != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, "Total: 3")
	})
	app := httptest.NewServer(routes)
	defer app.Close()
	c.expect("set_base_url", arguments{"base_url": app.URL}, `^ok: Base URL: `+app.URL)
	c.expect("login", arguments{"login_url": "/login", "username": "ada", "password": "lovelace-1815"}, `^ok: Logged in`)
	c.expect("test_endpoint", arguments{"url": "/cart"}, `^ok: .*200.*Total: 3`)
	c.expect("clear_session", nil, `^ok: `)
	c.expect("test_endpoint", arguments{"url": "/cart"}, `^ok: .*401`)
	c.expect("health_check", arguments{"endpoints": []string{app.URL + "/login", app.URL + "/absent"}}, `^ok: 1 of 2.*200.*404`)
}

func useBoard(c *chat) {
	c.expect("kanban_init", arguments{"columns": []string{"todo", "doing", "shipped"}}, `^ok: .*todo.*doing.*shipped`)
	first := c.expect("kanban_add", arguments{"title": "Coupons"}, `^ok: Added (\w+) Coupons \(todo\)`)[1]
	second := c.expect("kanban_add", arguments{"title": "Gift cards", "depends_on": []string{first}}, `^ok: Added (\w+)`)[1]
	c.expect("kanban", nil, `^ok: .*Ready next: `+first+`\n.*Gift cards,"?`+first)
	c.expect("kanban_update", arguments{"card_id": first, "detail": "Ten percent off"}, `^ok: Updated`)
	c.expect("kanban_move", arguments{"card_id": first, "to_column": "shipped"}, `^ok: Moved.*shipped`)
	c.expect("kanban_detail", arguments{"card_id": first}, `^ok: .*shipped.*Ten percent off`)
	c.expect("kanban_show", nil, `^ok: .*(?i:shipped).*Coupons`)
	c.expect("kanban_delete", arguments{"card_id": second}, `^ok: Deleted`)
	c.expect("kanban_archive", arguments{"card_id": first}, `^ok: Archived`)
	c.expect("kanban_history", nil, `^ok: archived\[1\].*shipped,Coupons`)
	c.expect("kanban", nil, `^ok: .*todo 0, doing 0, shipped 0`)
}

func useModes(m *machine, c *chat) {
	c.expect("word_count", arguments{"file": "guide.md"}, `^ok: 5 words in 1 file`)
	c.expect("track_chapter", arguments{"chapter": "Coupons", "status": "done", "word_count": 321}, `^ok: .*1 of 1.*Coupons,done,321`)
	c.expect("log_command", arguments{"command": "systemctl reload nginx", "result": "success"}, `^ok: Logged`)
	c.expect("history", nil, `^ok: .*systemctl reload nginx`)
	c.expect("checkpoint", arguments{"name": "sound", "files": []string{"shop/cart.py"}}, `^ok: .*holds 1 file`)
	m.write("shop/cart.py", "")
	c.expect("checkpoint", arguments{"name": "sound", "action": "restore"}, `^ok: `)
	if got := string(must(os.ReadFile(filepath.Join(m.project, "shop/cart.py")))); got != cart {
		m.t.Errorf("the restored file holds %q", got)
	}
	source := c.expect("add_source", arguments{"url": "https://example.com/vat", "title": "On VAT"}, `^ok: Kept as source (\w+)`)[1]
	fact := c.expect("index_fact", arguments{"fact": "VAT follows the discount", "source": source}, `^ok: Kept as fact (\w+)`)[1]
	c.expect("sources", nil, `^ok: sources\[1\].*On VAT.*`+fact)
	c.expect("facts", nil, `^ok: facts\[1\].*likely,VAT follows the discount,`+source)
}

func useRules(c *chat) {
	c.approves = true
	install := arguments{"tool": "Bash", "input": "pip install flask"}
	c.expect("list_available_contexts", nil, `^ok: contexts\[.*dokuwiki.*terraform`)
	c.expect("get_tool_context", arguments{"tool_name": "git:commit"}, `^ok: \{"git":\{`)
	c.expect("get_syntax_rules", arguments{"tool_name": "dokuwiki"}, `^ok: \{"dokuwiki":\{.*======`)
	c.expect("apply_auto_corrections", arguments{"tool_name": "dokuwiki", "text": "# Title"}, `^ok: \{"corrected_text":"====== Title ======"`)
	c.expect("store_instinct", arguments{"id": "use-uv", "rule": "Install with uv, not with pip", "domain": "python", "tags": []string{"python"},
		"trigger_patterns": []string{"pip install"}}, `^ok: Stored use-uv: unapproved`)
	c.expect("approve_instinct", arguments{"id": "use-uv"}, `^asked: .*Install with uv.*ok: Approved use-uv`)
	c.expect("record_outcome", arguments{"id": "use-uv", "result": "positive", "delta": 0.1}, `^ok: .*confidence 0.7`)
	c.expect("list_instincts", nil, `^ok: .*resolved_from: CHAINGUARD_HOME.*use-uv.*0.7`)
	c.expect("build_injection", install, `^ok: .*instinct_rules\[1\].*Install with uv`)
	c.expect("reject_instinct", arguments{"id": "use-uv"}, `^ok: Rejected use-uv`)
	c.expect("build_injection", install, `^ok: .*instinct_rules(\[0\]|: \[\])`)
}

func useProof(m *machine, c *chat) {
	c.expect("test_config", arguments{"args": "-v", "timeout": 120}, `^ok: Test command: python3 -m unittest discover -v .*2m0s`)
	m.write("shop/cart.py", "def total(prices):\n    return 0\n")
	c.expect("track_batch", arguments{"files": []string{"shop/cart.py", "shop/coupon.py"}}, `^ok: Tracked 2 files`)
	c.expect("run_tests", nil, `^asked: .*ok: Tests: failed.*0 != 3`)
	m.write("shop/cart.py", cart)
	c.expect("test_status", nil, `^ok: Tests: stale`)
	c.expect("run_tests", nil, `^ok: Tests: passed`)
	c.expect("learn", arguments{"resolution": "The total must add up the prices"}, `^ok: Learnt.*0 != 3`)
	c.expect("recall", arguments{"query": "AssertionError"}, `^ok: errors\[1\].*must add up the prices`)
	c.expect("run_checklist", nil, `^asked: .*test -f guide.md.*ok: .*Has a guide,proven`)
}

func useTask(m *machine, c *chat) {
	c.expect("set_phase", arguments{"phase": "review"}, `^ok: Phase: review`)
	c.expect("check_criteria", arguments{"criterion": "Reads well", "fulfilled": true}, `^ok: .*Reads well,claimed`)
	c.expect("validate", arguments{"status": "PASS", "note": "Read it twice"}, `^ok: Noted`)
	c.expect("alert", arguments{"message": "Rounding is unclear"}, `^ok: `)
	c.expect("status", nil, `^ok: Add coupons.*Rounding is unclear`)
	c.expect("context", nil, `^ok: .*Alert: Rounding is unclear.*Read it twice`)
	c.expect("clear_alerts", nil, `^ok: `)
	c.expect("undo", arguments{"dry_run": true}, `^ok: .*shop/coupon.py`)
	c.expect("config", arguments{"validation_threshold": 7}, `^ok: .*validation_threshold: 7`)
	c.expect("finish", nil, receipt)
	c.expect("projects", nil, `^ok: projects\[1\].*`+filepath.Base(m.project)+`.*Add coupons,finished`)
}
