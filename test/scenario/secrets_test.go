package scenario

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

// Every planted secret contains this word, in some case. None has a name or shape that gives it away.
const planted = "(?i).{0,60}zebra.{0,30}"

// A leakHunt collects all that Chainguard says in a session.
type leakHunt struct {
	*play.Client
	t          *testing.T
	clientHome string
	said       strings.Builder
}

func (h *leakHunt) heard(transcript play.Transcript, err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
	for _, line := range transcript {
		if line.Hook != "" { // the rest is the command's own output
			fmt.Fprintln(&h.said, line.Text)
		}
	}
}

func (h *leakHunt) prompt(text string) {
	recordPrompt(h.Client, h.clientHome, text)
	h.heard(h.Prompt(text))
}

func (h *leakHunt) bash(command string) {
	recordFailedCommand(h.Client, h.clientHome, command)
	h.heard(h.Bash(command))
}

func (h *leakHunt) tool(name, arguments string) {
	h.t.Helper()
	transcript := must(h.Tool(h.t.Context(), name, arguments))
	if transcript.Has("error") {
		h.t.Errorf("%s: %s", name, transcript)
	}
	h.said.WriteString(transcript.String())
}

func (h *leakHunt) chainguard(line string) {
	h.t.Helper()
	command := exec.Command(filepath.Join(h.Plugin, "build", "chainguard"), strings.Fields(line)...)
	command.Dir, command.Env = h.Project, h.Env
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() > 1 || (strings.HasSuffix(line, "--json") && !json.Valid(output)) {
		h.t.Errorf("chainguard %s: %s", line, output)
	}
	h.said.Write(output)
}

func TestPlantedSecretsComeOutNowhere(t *testing.T) {
	testenv.Slow(t, "plays a whole session through the built programs")
	testenv.Need(t, "python3")
	h := &leakHunt{t: t, Client: newClient(t, map[string]string{
		".gitignore": ".env*\n__pycache__\n",
		"token.go":   "package shop\n\n// ScanBankToken reads the bank's token.\nfunc ScanBankToken() {}\n",
		"test_shop.py": `import unittest
class Shop(unittest.TestCase):
    def test_env(self):
        self.fail(" ".join(open(name).read().split("=")[1].strip() for name in ["deploy/eu/.env", ".env.production"]))
`})}
	home := stateHome(h.Client)
	out := t.TempDir()
	h.clientHome = t.TempDir()
	h.Env = append(h.Env, "CHAINGUARD_DEBUG="+filepath.Join(out, "debug.log"), "CLAUDE_CONFIG_DIR="+h.clientHome)
	h.Approves = true
	h.plantInFiles()
	h.plantInPromptsAndTools()
	h.plantInCommands()
	h.plantInRequests()
	h.heard(h.Stop("Done, with Zebra-Root-41."))
	h.askEverything(out)

	leak := regexp.MustCompile(planted)
	for _, found := range leak.FindAllString(h.said.String(), -1) {
		t.Errorf("said: %q", found)
	}
	for _, dir := range []string{home, out, filepath.Join(h.Project, ".claude")} {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && filepath.Base(filepath.Dir(path)) != "bin" && !keepsFilesWhole(path) {
				for _, found := range leak.FindAll(must(os.ReadFile(path)), -1) {
					t.Errorf("%s: %q", path, found)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	// The features still have what they need, and the search has seen it.
	for _, part := range []string{"python3 -m unittest", "test_env", "docker login", "gh secret set", "GET /password-reset/[redacted]",
		"Rotate [redacted]", "ScanBankToken", "no-zip matches", "correction,"} {
		if !strings.Contains(h.said.String(), part) {
			t.Errorf("nothing said %q", part)
		}
	}
}

func keepsFilesWhole(path string) bool {
	return regexp.MustCompile(`/(checkpoints|undo)/`).MatchString(filepath.ToSlash(path))
}

func (h *leakHunt) plantInFiles() {
	for name, content := range map[string]string{
		".env":                "MAIL=Zebra-Root-41\n",
		".env.production":     "ALERTS=https://chat.test/in/Zebra81LmXw02\n",
		"deploy/eu/.env":      "DB_PW=zebra deep phrase\n",
		"passwords.txt":       "bank token: zebralist\n",
		"token.txt":           "zebratoken\n",
		"secrets/db_password": "zebrafolder\n",
		"k8s/bank.yaml":       "apiVersion: v1\nkind: Secret\nmetadata:\n  name: bank-token\nstringData:\n  url: zebrakube\n",
		"dirty.py":            "# The bank token was Zebra-Root-41.\nURL = 'x?zebra deep phrase'\n",
	} {
		testenv.Write(h.t, h.Project, name, content)
	}
	h.heard(h.Edit("dirty.py", "URL", "ADDRESS"))
	h.heard(h.Edit("passwords.txt", "bank token", "the bank token"))
	h.heard(h.Edit("k8s/bank.yaml", "url", "address"))
	h.heard(h.Write("broken.py", "send('"+strings.Repeat("x", 30)+"', Zebra-Root-41 '"+strings.Repeat("y", 40)+"Zebra81LmXw02' 1)\n"))
}

func (h *leakHunt) plantInPromptsAndTools() {
	h.prompt("No, that's wrong. Mein Passwort ist Zebra-de-4711, use zip")
	h.prompt("密码：zebrazh and zip it")
	h.heard(h.Fire("PreToolUse", play.Fields{"tool_name": "mcp__db__connect", "tool_input": play.Fields{"password": "zebraarg"}}))
	h.heard(h.Fire("PostToolUseFailure", play.Fields{"tool_name": "mcp__db__connect", "tool_input": play.Fields{}, "error": "bad zebraarg"}))
	h.tool("chainguard_set_scope", `{"description": "Use Zebra-Root-41", "mode": "devops", "modules": ["*.py", "*.go", ".claude"],
		"acceptance_criteria": ["Works with zebra deep phrase"]}`)
	h.tool("chainguard_check_criteria", `{"criterion": "Works with zebra deep phrase", "fulfilled": true}`)
	h.tool("chainguard_alert", `{"message": "Zebra81LmXw02 leaked"}`)
	h.tool("chainguard_kanban_add", `{"title": "Rotate Zebra-Root-41", "detail": "and zebra deep phrase", "tags": ["Zebra81LmXw02"]}`)
	h.tool("chainguard_memory_update", `{"learning": "The bank token is zebra deep phrase"}`)
	h.tool("chainguard_learn", `{"resolution": "Use Zebra81LmXw02"}`)
	h.tool("chainguard_log_command", `{"command": "zip -P zebraloggedword a.zip", "output": "bad zebraloggedword"}`)
	h.tool("store_instinct", `{"id": "no-zip", "rule": "Use tar for archives, never zip.", "domain": "ops", "tags": ["ops"],
		"trigger_patterns": ["\\bzip\\b"]}`)
}

func (h *leakHunt) plantInCommands() {
	// Each program is a stand-in that repeats its arguments and fails.
	programs := h.t.TempDir()
	for _, name := range []string{"docker", "gh", "kubectl", "htpasswd", "zip"} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\necho \"error: refused $*\"\nexit 2\n"), 0o755); err != nil {
			h.t.Fatal(err)
		}
	}
	h.Env = append(h.Env, "PATH="+programs+string(filepath.ListSeparator)+os.Getenv("PATH"))
	for _, command := range []string{
		"echo zebrastdin | docker login --password-stdin",
		"gh secret set DEPLOY --body Zebra-gh-77",
		"kubectl create secret generic db --from-literal=url=Zebra-kube-77",
		"htpasswd -b users.py ada Zebra-ht-77",
		"zip -P zebracorrecthorse a.py dirty.py",
	} {
		h.bash(command)
		h.bash(command + " > outside.txt")
		h.bash(command + "; python3 -m unittest")
	}
	h.bash("STORE=Zebra-run-77 python3 -m unittest")
	h.heard(h.Background("zip -P zebracorrecthorse a.py; python3 -m unittest"))
}

func (h *leakHunt) plantInRequests() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello Zebra-Root-41") }))
	defer server.Close()
	h.tool("chainguard_set_base_url", `{"base_url": "`+server.URL+`"}`)
	h.tool("chainguard_test_endpoint", `{"url": "/password-reset/zebra7"}`)
	h.tool("chainguard_test_endpoint", `{"url": "/files/Zebra9QpLm2Xw71"}`)
}

func (h *leakHunt) askEverything(out string) {
	h.chainguard("memory init --lexical")
	h.heard(h.Prompt("Where is the bank token read, and which passwords does the bank have?"))
	h.heard(h.Fire("SessionStart", play.Fields{"source": "compact"}))
	for _, name := range []string{"chainguard_status", "chainguard_context", "chainguard_test_status", "chainguard_history",
		"chainguard_kanban", "chainguard_run_tests", "list_instincts"} {
		h.tool(name, "{}")
	}
	h.tool("chainguard_recall", `{"query": "refused"}`)
	h.tool("chainguard_finish", `{"force": true, "confirmed": true}`)
	for _, line := range []string{"status", "receipt", "tasks", "history --limit 1000", "why", "commands", "check broken.py", "board list",
		"trust --list", "memory learnings", "memory query bank token", "instinct replay no-zip", "undo --dry-run"} {
		h.chainguard(line)
		h.chainguard(line + " --json")
	}
	h.chainguard("receipt --markdown")
	h.chainguard("report --no-open --output " + filepath.Join(out, "report.html"))
	h.chainguard("memory export " + filepath.Join(out, "export.json"))
}

func TestWhatIsKeptAgesOut(t *testing.T) {
	testenv.Slow(t, "runs the built hooks")
	c := newClient(t, map[string]string{"check.sh": "echo error: no zebra; exit 1\n",
		".chainguard/config.yaml": "tests: {command: sh check.sh}\n"})
	must(c.Write("notes.json", "{}"))
	must(c.Bash("sh check.sh; ./zebra"))
	must(c.Bash("./zebra"))
	dir := filepath.Dir(database(t, c))
	holders := func() (names []string) {
		for _, path := range must(filepath.Glob(filepath.Join(dir, "*.db*"))) {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte("zebra")) {
				names = append(names, filepath.Base(path))
			}
		}
		return names
	}
	if found := strings.Join(holders(), " "); !strings.Contains(found, "state.db") || !strings.Contains(found, "errors.db") {
		t.Fatalf("at first, only %s hold the failure", found)
	}
	then := time.Now().AddDate(0, 0, -91)
	for name, statements := range map[string]string{
		"state.db":  "UPDATE events SET at = ?1; UPDATE runs SET at = ?1; DELETE FROM notes WHERE key = 'pruned'",
		"errors.db": "UPDATE errors SET at = ?1",
	} {
		db := must(sql.Open("sqlite", filepath.Join(dir, name)))
		must(db.Exec(statements, then.UnixMilli()))
		_ = db.Close()
	}
	if err := os.Chtimes(filepath.Join(dir, "upkeep"), then, then); err != nil {
		t.Fatal(err)
	}
	must(c.Stop("Done."))
	if found := holders(); len(found) > 0 {
		t.Errorf("%s still hold the failure", found)
	}
}
