// Package scenario plays the scripts in testdata through the built hooks, server
// and command line. A script's files are the project; it has no git until it says `commit`.
//
// Beside testscript's own commands, each of these prints a play.Transcript:
//
//	prompt TEXT | endturn [MESSAGE] | event NAME [JSON]
//	write PATH TEXT | edit PATH OLD NEW           TEXT may hold \n
//	bash COMMAND | background COMMAND | jobs [subagent]
//	begin COMMAND, then end                       a Bash call that others overlap
//	tool NAME [JSON]                              without the prefix chainguard_, if it has it
//	connect [hookless] [elicits] [legacy]
//
// These set the stage: session ID, agent [ID], cwd DIR, answer yes|no,
// put PATH TEXT (the user's own edit), commit, and need PROGRAM.
// transcript prompt|bash TEXT adds to the session's transcript under HOME, without firing a hook.
// Of a gjson path in the last standard output, field PATH WANT compares the
// value and keep NAME PATH puts it in a variable.
package scenario

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

func TestScenarios(t *testing.T) {
	plugin := built(t)
	folders, err := filepath.Glob("testdata/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Dir: folder, Cmds: commands(), Setup: func(env *testscript.Env) error { return setUp(env, plugin) }})
		})
	}
}

// testscript's own stop ends a script as passed, whatever follows it.
func TestNoScriptStopsEarly(t *testing.T) {
	for _, script := range must(filepath.Glob("testdata/*/*.txtar")) {
		commands, _, _ := strings.Cut(string(must(os.ReadFile(script))), "\n-- ")
		if regexp.MustCompile(`(?m)^stop\b`).MatchString(commands) {
			t.Errorf("%s says stop; the agent ends its turn with endturn", script)
		}
	}
}

func built(t *testing.T) string {
	t.Helper()
	testenv.Need(t, "git")
	testenv.Need(t, "bash")
	plugin, err := testenv.BuiltCheckout()
	if err != nil {
		t.Fatal(err)
	}
	return plugin
}

type stage struct {
	*play.Client
	t       testscript.T
	open    *play.Call
	command string
}

type stageKey struct{}

// setUp moves the script's files into a project whose path, like the home's,
// has a space and a non-ASCII letter.
func setUp(env *testscript.Env, plugin string) error {
	project := filepath.Join(env.WorkDir, "my shöp")
	home := filepath.Join(env.WorkDir, "Zoë home")
	files, err := os.ReadDir(env.WorkDir)
	for _, dir := range []string{project, home} {
		if err == nil {
			err = os.Mkdir(dir, 0o755)
		}
	}
	for _, file := range files {
		if err == nil && file.Name() != ".tmp" {
			err = os.Rename(filepath.Join(env.WorkDir, file.Name()), filepath.Join(project, file.Name()))
		}
	}
	env.Cd = project
	env.Vars = append(append(env.Vars, testenv.GitEnvironment()...), toolchainEnvironment()...)
	env.Setenv("HOME", home)
	env.Setenv("CHAINGUARD_KEYCHAIN", "off")
	env.Setenv("PROJECT", project)
	env.Setenv("PLUGIN", plugin)
	env.Setenv("CHAINGUARD_HOME", filepath.Join(home, "state"))
	env.Setenv("PATH", filepath.Join(plugin, "build")+string(filepath.ListSeparator)+env.Getenv("PATH"))
	s := &stage{Client: &play.Client{Plugin: plugin, Project: project, Session: "first"}, t: env.T()}
	for _, variable := range env.Vars {
		name, _, _ := strings.Cut(variable, "=")
		s.Env = append(s.Env, name+"=")
	}
	env.Values[stageKey{}] = s
	env.Defer(s.Close)
	return err
}

// toolchainEnvironment lets compilers find their files and caches from a scratch home.
func toolchainEnvironment() []string {
	home, _ := os.UserHomeDir()
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	return []string{"GOCACHE=" + strings.TrimSpace(string(cache)), "GOFLAGS=-buildvcs=false", "GOPROXY=off",
		"PYENV_ROOT=" + filepath.Join(home, ".pyenv"), "RUSTUP_HOME=" + filepath.Join(home, ".rustup")}
}

// stageOf also brings the client's environment up to date with the script's.
// A variable of the product's that a script sets must be named here.
func stageOf(ts *testscript.TestScript) *stage {
	s, _ := ts.Value(stageKey{}).(*stage)
	names := []string{"CHAINGUARD", "INSTINCTS_PATH", "CONTEXTS_PATH"}
	for _, variable := range s.Env {
		if name, _, _ := strings.Cut(variable, "="); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	s.Env = nil
	for _, name := range names {
		s.Env = append(s.Env, name+"="+ts.Getenv(name))
	}
	return s
}

type command = func(ts *testscript.TestScript, negated bool, args []string)

// act makes a command that prints a transcript. Missing arguments are empty.
func act(run func(s *stage, args []string) (play.Transcript, error)) command {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated; look at its output")
		}
		transcript, err := run(stageOf(ts), append(args, "", "", ""))
		ts.Check(err)
		_, err = ts.Stdout().Write([]byte(transcript.String()))
		ts.Check(err)
	}
}

func set(change func(s *stage, arg string)) command {
	return act(func(s *stage, args []string) (play.Transcript, error) {
		change(s, args[0])
		return nil, nil
	})
}

func lines(text string) string {
	return strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace(text)
}

func orEmptyObject(text string) string {
	if text == "" {
		return "{}"
	}
	return text
}

func commands() map[string]command {
	return map[string]command{
		"prompt":     act(func(s *stage, a []string) (play.Transcript, error) { return s.Prompt(a[0]) }),
		"endturn":    act(func(s *stage, a []string) (play.Transcript, error) { return s.Stop(lines(a[0])) }),
		"write":      act(func(s *stage, a []string) (play.Transcript, error) { return s.Write(a[0], lines(a[1])) }),
		"edit":       act(func(s *stage, a []string) (play.Transcript, error) { return s.Edit(a[0], lines(a[1]), lines(a[2])) }),
		"bash":       act(func(s *stage, a []string) (play.Transcript, error) { return s.Bash(lines(a[0])) }),
		"powershell": act(func(s *stage, a []string) (play.Transcript, error) { return s.PowerShell(lines(a[0])) }),
		"background": act(func(s *stage, a []string) (play.Transcript, error) { return s.Background(a[0]) }),
		"end":        act(func(s *stage, _ []string) (play.Transcript, error) { return s.open.Run(s.command) }),
		"begin":      act(begin),
		"event":      act(event),
		"tool":       act(tool),
		"connect":    act(connect),
		"session":    set(func(s *stage, id string) { s.Session = id }),
		"agent":      set(func(s *stage, id string) { s.Agent = id }),
		"cwd":        set(func(s *stage, dir string) { s.Cwd = dir }),
		"answer":     set(func(s *stage, answer string) { s.Approves = answer == "yes" }),
		"jobs":       set(jobs),
		"need":       set(need),
		"put":        put,
		"transcript": transcriptCommand,
		"commit":     commit,
		"field":      field,
		"keep":       keep,
	}
}

func begin(s *stage, args []string) (transcript play.Transcript, err error) {
	s.command = args[0]
	s.open, err = s.Begin("Bash", play.Fields{"command": s.command})
	return s.open.Transcript, err
}

func event(s *stage, args []string) (play.Transcript, error) {
	var fields play.Fields
	if err := json.Unmarshal([]byte(orEmptyObject(args[1])), &fields); err != nil {
		return nil, err
	}
	return s.Fire(args[0], fields)
}

func tool(s *stage, args []string) (play.Transcript, error) {
	ctx := context.Background()
	server, err := s.Server(ctx)
	if err != nil {
		return nil, err
	}
	names, err := toolNames(ctx, server)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(names, args[0]) {
		args[0] = "chainguard_" + args[0]
	}
	return s.Tool(ctx, args[0], orEmptyObject(args[1]))
}

func connect(s *stage, args []string) (play.Transcript, error) {
	_, err := s.Connect(context.Background(), play.Connection{Hookless: slices.Contains(args, "hookless"),
		Elicits: slices.Contains(args, "elicits"), Legacy: slices.Contains(args, "legacy")})
	return nil, err
}

func jobs(s *stage, kind string) {
	if s.Jobs = nil; kind != "" {
		s.Jobs = []play.Fields{{"id": "job", "type": kind, "status": "running"}}
	}
}

func need(s *stage, program string) {
	if t, ok := s.t.(testing.TB); ok {
		testenv.Need(t, program)
	} else {
		s.t.Fatal("no test to skip")
	}
}

func put(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(lines(args[1])), 0o644))
}

func commit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-c", "{ [ -e .git ] || git init -q -b main; } && git add -A && git commit -q --allow-empty -m work"))
}

func keep(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], gjson.Get(ts.ReadFile("stdout"), args[1]).String())
}

func field(ts *testscript.TestScript, _ bool, args []string) {
	output := ts.ReadFile("stdout")
	if !gjson.Valid(output) {
		ts.Fatalf("standard output is not one JSON value")
	}
	value := gjson.Get(output, args[0])
	got := value.String()
	if value.Type == gjson.JSON || value.Type == gjson.Null {
		got = gjson.Get(value.Raw, "@ugly").Raw
	}
	if got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}
