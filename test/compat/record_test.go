package compat

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

// deletedCardFile holds the id of a deleted card, which no command lists.
const deletedCardFile = "home/deleted-card.txt"

var release = flag.String("release", "", "record today's programs as this version")

func TestRecord(t *testing.T) {
	if *release == "" {
		t.Skip("-release VERSION adds a folder to testdata")
	}
	folder := must(filepath.Abs(filepath.Join("testdata", *release)))
	s := atThePlace(t)
	s.check(os.Mkdir(folder, 0o755))
	s.startProject()
	s.teach()
	s.finishTasks()
	s.verifyAndUndo()
	s.leaveTaskOpen()
	s.Close()

	// Packed while a lock is held, the store has a spooled write and a log that was never closed.
	holder := must(sql.Open("sqlite", must(filepath.Glob(place + "/home/projects/*/state.db"))[0]))
	holder.SetMaxOpenConns(1)
	must(holder.Exec("BEGIN IMMEDIATE"))
	must(s.Write("cart/spooled.txt", "written under a lock\n"))
	s.run("tar", "-czf", filepath.Join(folder, "store.tar.gz"), "--owner=0", "--group=0", "--numeric-owner",
		"--exclude=cache", "--exclude=home/bin", "-C", place, "home", "shop")
	s.check(holder.Close())

	answers := &txtar.Archive{}
	for _, question := range s.questions() {
		answers.Files = append(answers.Files, txtar.File{Name: question, Data: must(json.MarshalIndent(s.ask(question), "", " "))})
	}
	testenv.Write(t, folder, "answers.txtar", string(txtar.Format(answers)))
	testenv.Write(t, folder, "interface.txt", strings.Join(newStage(t, t.TempDir()).offered(), "\n")+"\n")
}

func (s *stage) ids(path string, args ...string) (ids []string) {
	listed, _ := s.chainguard(append(args, "--json")...)
	for _, id := range gjson.Get(listed, path).Array() {
		ids = append(ids, id.Str)
	}
	if len(ids) == 0 {
		s.t.Fatalf("no %s in %s", path, listed)
	}
	return ids
}

func (s *stage) questions() []string {
	questions := []string{"status --session coupons", "tasks", "history --limit 1000", "why", "trust --list", "memory learnings",
		"instinct list", "instinct show no-force-push", "instinct show no-eval", "checkpoint", "commands",
		"research", "words --chapters", "board list", "board history"}
	for _, id := range s.ids("tasks.#.id", "tasks") {
		questions = append(questions, "receipt "+id)
	}
	for _, id := range s.ids("cards.#.id", "board", "list") {
		questions = append(questions, "board detail "+id)
	}
	return questions
}

func (s *stage) startProject() {
	for name, content := range map[string]string{
		"home/config.yaml":                   "history: {keep_days: 36500}\n",
		"home/contexts/helm_context.json":    `{"tool_category": "helm", "description": "Releases", "best_practices": ["Pass --atomic."], "metadata": {"version": "1", "applies_to_tools": ["helm:*"]}}`,
		"shop/.chainguard/config.yaml":       "protect: [secrets]\nhistory: {max_events: 30000}\n",
		"shop/.chainguard/till_context.json": `{"tool_category": "till", "description": "The till", "best_practices": ["Count the float first."], "metadata": {"version": "1", "applies_to_tools": ["till:*"]}}`,
		"shop/test.sh":                       "if grep -q none cart/tax.sh; then echo 'error: unknown tariff zone'; exit 1; fi\n",
		"shop/cart/tax.sh":                   "vat=0\n",
		"shop/cart/ship.sh":                  "fee=5\n",
		"shop/deploy/site.conf":              "listen 80\n",
		"shop/book/one.md":                   "# One\n\nThe shop opens at nine.\n",
	} {
		testenv.Write(s.t, place, name, content)
	}
	shop := must(sql.Open("sqlite", filepath.Join(s.Project, "shop.db")))
	must(shop.Exec("CREATE TABLE orders(id INTEGER PRIMARY KEY, cents INTEGER NOT NULL)"))
	s.check(shop.Close())
	// The time of .git/description tells that an unpacked repository is the one that was packed.
	s.run("sh", "-c", "git init -q -b main --template= && echo shop > .git/description && git add . && git commit -q -m Start")
}

// teach stores what outlives tasks.
func (s *stage) teach() {
	s.Session = "teaching"
	s.tool("chainguard_config", `{"validation_threshold":7}`)
	s.tool("chainguard_test_config", `{"command":"sh test.sh","timeout":45}`)
	s.says("ask: ", "result: ")(s.Bash("chainguard trust --yes"))
	s.tool("chainguard_memory_update", `{"learning":"Prices are whole cents, never floats: 1 € is 100.","file_path":"cart/tax.sh"}`)
	s.tool("store_instinct", `{"id":"no-force-push","rule":"Never force-push a branch that others have.","domain":"git","tags":["git"],
		"trigger_patterns":["git push.*--force"],"action":"deny","must_match":["git push --force"]}`)
	s.tool("approve_instinct", `{"id":"no-force-push"}`)
	s.tool("record_outcome", `{"id":"no-force-push","result":"positive","delta":0.1,"note":"Saved a release"}`)
	s.tool("store_instinct", `{"id":"round-last","rule":"Round a total once, after the tax.","domain":"cart","tags":["money"],"trigger_patterns":["round"]}`)
	s.says("deny: ")(s.Bash("git push --force"))
	s.tool("store_instinct", `{"id":"no-eval","rule":"Never use eval in the cart.","paths":["cart"],"forbid":["eval "],"action":"deny",
		"must_match":["cart/a.sh: eval x"]}`)
	s.tool("approve_instinct", `{"id":"no-eval","share":true}`)
	s.tool("chainguard_db_connect", `{"db_type":"sqlite","database":"shop.db"}`)
	s.tool("chainguard_db_schema", "{}", "orders")
	s.tool("chainguard_kanban_init", `{"preset":"programming"}`)
	s.tool("chainguard_kanban_add", `{"title":"Old idea","detail":"Nobody wanted it."}`)
	s.tool("chainguard_kanban_archive", fmt.Sprintf(`{"card_id":%q}`, s.ids("cards.#.id", "board", "list")[0]))
	s.tool("chainguard_kanban_add", `{"title":"Mistake","detail":"Deleted too soon."}`)
	mistake := s.ids("cards.#.id", "board", "list")[0]
	s.tool("chainguard_kanban_delete", fmt.Sprintf(`{"card_id":%q}`, mistake))
	testenv.Write(s.t, place, deletedCardFile, mistake)
	s.tool("chainguard_kanban_add", `{"title":"Coupons","priority":"high","tags":["cart"],"detail":"One a cart.\n\n- no stacking"}`)
	s.tool("chainguard_kanban_add", fmt.Sprintf(`{"title":"Größen für 日本","depends_on":[%q]}`, s.ids("cards.#.id", "board", "list")[0]))
}

func (s *stage) finishTasks() {
	s.Session = "tax"
	s.tool("chainguard_set_scope", `{"description":"Charge VAT","modules":["cart"],"acceptance_criteria":["Totals include VAT"],
		"checklist":[{"item":"The suite passes","check":"sh test.sh"}]}`)
	must(s.Write("cart/tax.sh", "vat=none\n"))
	s.says("unknown tariff zone")(s.Bash("sh test.sh"))
	must(s.Write("cart/tax.sh", "vat=19\n"))
	s.says("cart/draft.json:")(s.Write("cart/draft.json", "{\n"))
	s.tool("chainguard_validate", `{"status":"PASS","waive":["cart/draft.json"],"note":"A draft, on purpose"}`)
	s.tool("chainguard_run_tests", "{}", "passed")
	s.tool("chainguard_run_checklist", "{}")
	s.tool("chainguard_learn", `{"resolution":"Every price needs its zone.","error_type":"tariff"}`)
	s.tool("chainguard_check_criteria", `{"criterion":"1","fulfilled":true}`)
	s.tool("chainguard_finish", `{"confirmed":true}`, "(finished)")

	s.Session = "ops"
	s.tool("chainguard_set_scope", `{"description":"Serve over TLS","mode":"devops","modules":["deploy"],"acceptance_criteria":["Port 443 answers"]}`)
	s.tool("chainguard_checkpoint", `{"name":"before-tls"}`)
	must(s.Bash("echo 'listen 8443' > deploy/site.conf"))
	s.tool("chainguard_log_command", `{"command":"nginx -s reload","result":"failed","output":"no certificate"}`)
	s.tool("chainguard_finish", `{"force":true}`, "(unproven)")

	s.Session = "notes"
	s.tool("chainguard_track_chapter", `{"chapter":"One","status":"review","file":"book/one.md"}`)
	s.tool("chainguard_add_source", `{"url":"https://example.com/vat","title":"VAT rates","relevance":"high"}`)
	s.tool("chainguard_index_fact", `{"fact":"Books carry the reduced rate.","source":"S1","confidence":"likely"}`)
	must(s.Write("book/two.md", "# Two\n"))
	must(s.Fire("SessionEnd", play.Fields{"reason": "exit"}))
}

// verifyAndUndo stores a verified change with a contradicted claim, the copies that undo it, and an undo that can be redone.
func (s *stage) verifyAndUndo() {
	s.Session = "shipping"
	must(s.Prompt("Ship for free"))
	must(s.Write("cart/ship.sh", "fee=0\n"))
	s.says("no test has run")(s.Stop("All tests pass."))
	s.tool("chainguard_run_tests", `{"verify":true}`, "passed")
	s.tool("chainguard_finish", `{"confirmed":true}`, "(finished)")

	s.Session = "regret"
	must(s.Prompt("Try a banner"))
	must(s.Write("cart/banner.txt", "Sale\n"))
	s.tool("chainguard_undo", "{}", "cart/banner.txt")
	s.tool("chainguard_finish", `{"force":true}`)
}

func (s *stage) leaveTaskOpen() {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Total") }))
	defer app.Close()
	s.Session = "coupons"
	must(s.Prompt("/chainguard:scope cart/ -- Add coupons"))
	s.tool("chainguard_set_scope", fmt.Sprintf(`{"description":"Add coupons","card":%q,"acceptance_criteria":["A coupon lowers the total","Old carts still load"],
		"checklist":[{"item":"The cart answers","check":"GET /cart -> 200 contains Total"}]}`, s.ids(`cards.#(title=="Coupons")#.id`, "board", "list")[0]))
	s.says("ask: ")(s.Write("secrets/note.txt", "none here\n"))
	s.says("cart/coupon.json:")(s.Write("cart/coupon.json", "{\"percent\": }\n"))
	s.tool("chainguard_set_phase", `{"phase":"testing","task":"edge cases"}`)
	s.tool("chainguard_check_criteria", `{"criterion":"1","fulfilled":true}`)
	s.tool("chainguard_alert", `{"message":"Ask about stacking"}`)
	s.tool("chainguard_validate", `{"status":"FAIL","note":"Half done"}`)
	s.tool("chainguard_set_base_url", fmt.Sprintf(`{"base_url":%q}`, app.URL))
	s.tool("chainguard_test_endpoint", `{"url":"/cart","expect_body":"Total"}`)
	must(s.Bash("sh test.sh"))
	s.says("not done yet")(s.Stop("Done."))
}
