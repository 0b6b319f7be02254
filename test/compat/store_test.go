package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

func unpacked(t *testing.T, folder string) *stage {
	s := atThePlace(t)
	s.run("tar", "-xzf", filepath.Join(folder, "store.tar.gz"), "--no-same-owner", "-C", place)
	return s
}

// ask returns the JSON for a command line, without what depends on the day.
func (s *stage) ask(question string) (answer any) {
	s.t.Helper()
	stdout, stderr := s.chainguard(append(strings.Fields(question), "--json")...)
	if stderr != "" {
		s.t.Errorf("%s complains: %s", question, stderr)
	}
	s.check(json.Unmarshal([]byte(stdout), &answer))
	if fields, ok := answer.(map[string]any); ok {
		delete(fields, "characters_injected_today")
	}
	return answer
}

func TestReleasedStoreReadsAsItDid(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		s := unpacked(t, folder)
		for _, file := range must(txtar.ParseFile(filepath.Join(folder, "answers.txtar"))).Files {
			if strings.HasPrefix(file.Name, "instinct replay") {
				continue // it reads the client's transcripts, which are no part of a store
			}
			var then any
			s.check(json.Unmarshal(file.Data, &then))
			for _, difference := range differences("", then, s.ask(file.Name)) {
				t.Errorf("%s: %s", file.Name, difference)
			}
		}
	})
}

// differences lets an object gain fields, and nothing else change.
func differences(path string, then, now any) (found []string) {
	switch then := then.(type) {
	case map[string]any:
		if now, ok := now.(map[string]any); ok {
			for key, value := range then {
				found = append(found, differences(path+"/"+key, value, now[key])...)
			}
			return found
		}
	case []any:
		if now, ok := now.([]any); ok && len(now) == len(then) {
			for i := range then {
				found = append(found, differences(fmt.Sprint(path, "/", i), then[i], now[i])...)
			}
			return found
		}
	default:
		if then == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v and is %v", path, then, now)}
}

func TestDifferencesAreFound(t *testing.T) {
	then := map[string]any{"id": "a", "open": true, "files": []any{"x", "y"}, "task": map[string]any{"tests": "passed"}}
	got := differences("", then, map[string]any{"id": "a", "new": 1.0, "files": []any{"x"}, "task": map[string]any{"tests": "none"}})
	slices.Sort(got)
	if want := []string{"/files was [x y] and is [x]", "/open was true and is <nil>", "/task/tests was passed and is none"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// What no command prints shows in how the work goes on.
func TestWorkGoesOnInAReleasedStore(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		s := unpacked(t, folder)
		s.Session, s.Approves = "coupons", false
		s.says("Add coupons", "cart/coupon.json, cart/spooled.txt", "Ask about stacking")(s.Fire("SessionStart", play.Fields{"source": "resume"}))
		s.says("deny: ", "scope (cart)")(s.Write("deploy/new.conf", "x\n"))
		s.says("deny: ", "Never force-push")(s.Bash("git push --force"))
		s.tool("get_tool_context", `{"tool_name":"helm:upgrade"}`, "Pass --atomic")
		s.tool("get_tool_context", `{"tool_name":"till:open"}`, "Count the float first")
		s.tool("chainguard_config", "{}", "validation_threshold: 7", "keep_days: 36500")
		s.tool("chainguard_test_config", "{}", "sh test.sh", "45")
		s.tool("chainguard_run_tests", "{}", "passed") // approved then, and unasked now
		s.tool("chainguard_recall", `{"query":"tariff"}`, "unknown tariff zone", "`vat=none` became `vat=19`", "Every price needs its zone.")
		s.tool("chainguard_memory_query", `{"query":"prices in cents","filter_type":"learnings"}`, "Prices are whole cents")
		s.tool("chainguard_set_base_url", `{"base_url":"none"}`)
		s.tool("chainguard_context", "{}", "http://127.0.0.1:")

		s.Session = "later"
		testenv.Write(t, s.Project, "deploy/site.conf", "listen 443\n")
		s.tool("chainguard_checkpoint", `{"name":"before-tls","action":"restore"}`)
		s.wantFile("deploy/site.conf", "listen 80\n")
		s.tool("chainguard_kanban_add", `{"title":"Gift cards"}`)
		s.tool("chainguard_kanban", "{}", "Gift cards", "Coupons", "Größen für 日本")
		s.chainguard("board", "archive", s.ids(`cards.#(title=="Gift cards")#.id`, "board", "list")[0])
		archived := s.ids("cards.#.id", "board", "history")
		s.tool("chainguard_kanban_archive", fmt.Sprintf(`{"card_id":%q,"restore":true}`, archived[len(archived)-1]), "Old idea")
		s.tool("chainguard_kanban_detail", fmt.Sprintf(`{"card_id":%q}`, archived[len(archived)-1]), "Nobody wanted it.")
		s.says("orders (id INTEGER PK, cents INTEGER)")(s.Write("migrations/002.sql", "ALTER TABLE orders ADD note TEXT;\n"))
		s.tool("chainguard_db_table", `{"table":"orders","refresh":true}`, "cents")
	})
}

func (s *stage) wantFile(name, want string) {
	s.t.Helper()
	if got, _ := os.ReadFile(filepath.Join(s.Project, name)); string(got) != want {
		s.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestAReleasedTaskIsFinishedOnItsCard(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		s := unpacked(t, folder)
		s.Session = "coupons"
		must(s.Write("cart/coupon.json", "{\"percent\": 10}\n"))
		s.tool("chainguard_finish", `{"force":true}`, "cart/coupon.json", "Coupons (in_progress)")
		card := s.ids(`cards.#(title=="Coupons")#.id`, "board", "list")[0]
		s.tool("chainguard_kanban_detail", fmt.Sprintf(`{"card_id":%q}`, card), "no stacking", "A coupon lowers the total")
	})
}

func TestCopiesAndTeamRulesOfAReleasedStore(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		if isBefore(folder, "0.3.0") {
			return // it had neither
		}
		s := unpacked(t, folder)
		s.Session, s.Approves = "later", false
		s.chainguard("undo", "--redo")
		s.wantFile("cart/banner.txt", "Sale\n")
		s.chainguard("undo", "--task", s.ids(`tasks.#(description=="Ship for free")#.id`, "tasks")[0])
		s.wantFile("cart/ship.sh", "fee=5\n")

		card := string(must(os.ReadFile(filepath.Join(place, deletedCardFile))))
		s.chainguard("board", "restore", card)
		s.tool("chainguard_kanban_detail", fmt.Sprintf(`{"card_id":%q}`, card), "Deleted too soon.")
		s.tool("chainguard_config", "{}", "max_events: 30000") // a project's setting that was approved then
		s.says("Never use eval in the cart.")(s.Write("cart/rate.sh", "eval rate=1\n"))
	})
}
