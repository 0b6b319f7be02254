package scenario

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"chainguard/internal/base/testenv"
	"chainguard/internal/task"
	"chainguard/test/play"
)

func status(t *testing.T, c *play.Client) task.Receipt {
	t.Helper()
	command := exec.Command(filepath.Join(c.Plugin, "build", "chainguard"), "status", "--json", "--session", c.Session)
	command.Dir, command.Env = c.Project, c.Env
	var state struct{ Task task.Receipt }
	if err := json.Unmarshal(must(command.Output()), &state); err != nil {
		t.Fatal(err)
	}
	return state.Task
}

func stateHome(c *play.Client) string {
	return strings.TrimPrefix(c.Env[len(c.Env)-1], "CHAINGUARD_HOME=")
}

func database(t *testing.T, c *play.Client) string {
	t.Helper()
	found := must(filepath.Glob(filepath.Join(stateHome(c), "projects", "*", "state.db")))
	if len(found) != 1 {
		t.Fatalf("databases: %v", found)
	}
	return found[0]
}

func wantText(t *testing.T, transcript play.Transcript, part string) {
	t.Helper()
	if text := transcript.String(); !strings.Contains(text, part) || (part == "" && text != "") {
		t.Errorf("got %q, want %q", text, part)
	}
}

func TestBadEventsAreAnsweredWithSilence(t *testing.T) {
	c := newClient(t, nil)
	event := `{"session_id":"s","hook_event_name":"%s","tool_name":"%s","tool_input":%s}`
	inputs := []string{"", "\n", "null", "[]", "42", "\x00\xff\xfe", `{"session_id":"s","hook_event_na`, "{}",
		fmt.Sprintf(event, "Invented", "Write", "{}"), `{"a":` + strings.Repeat("[", 3<<20), strings.Repeat("x", 50<<20)}
	for _, name := range []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop", "UserPromptSubmit"} {
		inputs = append(inputs, fmt.Sprintf(event, name, "Write", `"text"`), fmt.Sprintf(event, name, "Edit", `{"file_path":7}`),
			fmt.Sprintf(event, name, "Write", `{"file_path":"a\u0000b"}`), fmt.Sprintf(event, name, "Bash", `{"command":"if ("}`))
	}
	for _, input := range inputs {
		wantText(t, must(c.FireRaw("PostToolUseFailure", "Bash", []byte(input))), "")
		wantText(t, must(c.FireRaw("UserPromptSubmit", "", []byte(input))), "")
	}
}

func TestHugeEventIsStillJudgedAndTracked(t *testing.T) {
	c := newClient(t, nil)
	must(c.Prompt("/chainguard:scope src/"))
	// The client puts the path before the content, and the call's id after it.
	fire := func(event, path string) play.Transcript {
		return must(c.FireRaw(event, "Write", fmt.Appendf(nil,
			`{"session_id":"first","hook_event_name":%q,"tool_name":"Write","tool_input":{"file_path":%q,"content":"%s"},"tool_use_id":"big"}`,
			event, filepath.Join(c.Project, path), strings.Repeat("x", 50<<20))))
	}
	wantText(t, fire("PreToolUse", "dump.json"), "deny: ")
	wantText(t, fire("PreToolUse", "src/dump.json"), "")
	testenv.Write(t, c.Project, "src/dump.json", strings.Repeat("x", 50<<20))
	wantText(t, fire("PostToolUse", "src/dump.json"), "")
	wantText(t, must(c.Write("src/image.json", "\x00\x01{")), "")
	if got := status(t, c); !slices.Equal(got.ChangedFiles, []string{"src/dump.json", "src/image.json"}) || len(got.Open) > 0 {
		t.Errorf("changed %v, open %v", got.ChangedFiles, got.Open)
	}
}

func TestUnwritableHomeIsToldOnce(t *testing.T) {
	c := newClient(t, map[string]string{".chainguard/config.yaml": "protect: [deploy]\n"})
	// Root may write anywhere, but nobody can write below a file.
	testenv.Write(t, filepath.Dir(stateHome(c)), "state", "")
	wantText(t, must(c.Write("a.txt", "a")), "user: Chainguard: cannot keep its state")
	wantText(t, must(c.Write("b.txt", "b")), "")
	wantText(t, must(c.Write("c.json", "{")), "c.json:1")
	wantText(t, must(c.Write("deploy/key", "k")), "ask: ")
	wantText(t, must(c.Stop("Done.")), "")
}

func TestLockedDatabaseLosesNothing(t *testing.T) {
	for _, lock := range []string{"BEGIN IMMEDIATE", "PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; DELETE FROM folded"} {
		c := newClient(t, nil)
		must(c.Write("before.txt", "a"))
		holder := must(sql.Open("sqlite", database(t, c)))
		holder.SetMaxOpenConns(1)
		must(holder.Exec(lock))
		wantText(t, must(c.Write("locked.json", "{")), "locked.json:1")
		must(c.Bash("sh -c \"$(echo touch seen.txt)\""))
		if must(c.Stop("Done.")).Has("model") {
			t.Error("a continuation that cannot be counted must not happen")
		}
		if err := holder.Close(); err != nil {
			t.Fatal(err)
		}
		if got := status(t, c); !slices.Equal(got.ChangedFiles, []string{"before.txt", "locked.json", "seen.txt"}) || len(got.Open) != 1 {
			t.Errorf("%s: changed %v, open %v", lock, got.ChangedFiles, got.Open)
		}
	}
}

func TestDamagedDatabaseIsSetAside(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":     func([]byte) []byte { return nil },
		"truncated":   func(whole []byte) []byte { return whole[:5000] },
		"overwritten": func([]byte) []byte { return bytes.Repeat([]byte("junk"), 4096) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, nil)
			must(c.Write("a.txt", "a"))
			status(t, c) // a clean close moves the log into the file
			path := database(t, c)
			damaged := damage(must(os.ReadFile(path)))
			testenv.Write(t, filepath.Dir(path), "state.db", string(damaged))
			wantText(t, must(c.Write("b.txt", "b")), "was damaged. It is kept as "+path+".damaged-")
			wantText(t, must(c.Write("c.txt", "c")), "")
			if kept := must(filepath.Glob(path + ".damaged-*[0-9]")); len(kept) != 1 || !bytes.Equal(must(os.ReadFile(kept[0])), damaged) {
				t.Errorf("kept: %v", kept)
			}
			if got := status(t, c).ChangedFiles; !slices.Equal(got, []string{"b.txt", "c.txt"}) {
				t.Errorf("changed: %v", got)
			}
		})
	}
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	c := newClient(t, nil)
	must(c.Write("a.txt", "a"))
	later := must(sql.Open("sqlite", database(t, c)))
	must(later.Exec("PRAGMA user_version=999"))
	if err := later.Close(); err != nil {
		t.Fatal(err)
	}
	before := must(os.ReadFile(database(t, c)))
	wantText(t, must(c.Write("b.txt", "b")), "newer Chainguard")
	if !bytes.Equal(before, must(os.ReadFile(database(t, c)))) {
		t.Error("the database was changed")
	}
}

func TestHundredHooksAtOnceLoseNothing(t *testing.T) {
	c := newClient(t, nil)
	var writers sync.WaitGroup
	for i := range 100 {
		writers.Go(func() {
			if _, err := c.Write(fmt.Sprintf("file%d.txt", i), "x"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := status(t, c).ChangedFiles; len(got) != 100 {
		t.Errorf("%d of 100 changes were kept", len(got))
	}
}

// startHook starts the enforcer on the creation of a file.
func startHook(t *testing.T, c *play.Client, name string) *exec.Cmd {
	t.Helper()
	testenv.Write(t, c.Project, name, "x")
	hook := exec.Command(filepath.Join(c.Plugin, "build", "enforcer"))
	hook.Env = c.Env
	hook.Stdin = bytes.NewReader(must(json.Marshal(play.Fields{"session_id": c.Session, "cwd": c.Project, "hook_event_name": "PostToolUse",
		"tool_name": "Write", "tool_input": play.Fields{"file_path": name}, "tool_response": play.Fields{"type": "create"}})))
	if err := hook.Start(); err != nil {
		t.Fatal(err)
	}
	return hook
}

func TestKillsDamageNothing(t *testing.T) {
	c := newClient(t, nil)
	random := rand.New(rand.NewPCG(1, 2))
	var acknowledged []string
	for i := range 150 {
		name := fmt.Sprintf("file%d.txt", i)
		hook := startHook(t, c, name)
		if i%5 != 4 {
			time.Sleep(time.Duration(random.IntN(12_000)) * time.Microsecond)
			_ = hook.Process.Kill()
		}
		if hook.Wait() == nil {
			acknowledged = append(acknowledged, name)
		}
	}
	changed := status(t, c).ChangedFiles
	if lost := slices.DeleteFunc(acknowledged, func(name string) bool { return slices.Contains(changed, name) }); len(lost) > 0 {
		t.Errorf("lost: %v", lost)
	}
	db := must(sql.Open("sqlite", database(t, c)))
	defer db.Close()
	var verdict string
	if err := db.QueryRow("PRAGMA integrity_check").Scan(&verdict); err != nil || verdict != "ok" {
		t.Errorf("integrity: %s, %v", verdict, err)
	}
}

// A signal from outside takes the runtime down the same road as a crash in C.
func TestCrashBlocksNoToolCall(t *testing.T) {
	c := newClient(t, nil)
	for program, wantZero := range map[string]bool{"enforcer": true, "scope-reminder": false} {
		hook := exec.Command(filepath.Join(c.Plugin, "build", program))
		hook.Env, hook.Dir = c.Env, t.TempDir()
		input := must(hook.StdinPipe())
		if err := hook.Start(); err != nil {
			t.Fatal(err)
		}
		// More than a pipe holds, so the hook is reading by the time this returns.
		must(input.Write(make([]byte, 2<<20)))
		if err := hook.Process.Signal(syscall.SIGSEGV); err != nil {
			t.Fatal(err)
		}
		_ = hook.Wait()
		if code := hook.ProcessState.ExitCode(); code == 2 || (wantZero && code != 0) {
			t.Errorf("%s exited %d", program, code)
		}
	}
}
