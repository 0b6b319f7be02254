//go:build unix

package desktop

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
	"chainguard/internal/tools/desktop"
)

// .ci/run installs these; a test keeps the versions equal.
const (
	sdkVersion  = "1.32.3"
	mcpbVersion = "2.1.2"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checkout() string { return must(testenv.BuiltCheckout()) }

// modules returns the node_modules of a package that .ci/run has installed.
func modules(t *testing.T, folder string) string {
	t.Helper()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	dir := filepath.Join(cache, "chainguard-ci", folder, "node_modules")
	if _, err := os.Stat(dir); err != nil {
		testenv.Missing(t, "no "+dir+": run .ci/run --install-only")
	}
	return dir
}

func TestCIInstallsTheVersionsUsedHere(t *testing.T) {
	script := string(must(os.ReadFile("../../.ci/run")))
	for _, want := range []string{"mcp_sdk_version=" + sdkVersion, "mcpb_version=" + mcpbVersion} {
		if !slices.Contains(strings.Fields(script), want) {
			t.Errorf(".ci/run lacks %s", want)
		}
	}
}

// A machine is one person's: a home with a project, and the folder in which the app starts its servers.
type machine struct {
	t                        *testing.T
	home, project, app, temp string
}

func newMachine(t *testing.T, files map[string]string) *machine {
	t.Helper()
	root := testenv.Tree(t, nil)
	home := filepath.Join(root, "Zoë's home")
	m := &machine{t: t, home: home, project: filepath.Join(home, "my shöp"), app: filepath.Join(root, "app"), temp: filepath.Join(root, "tmp")}
	for dir, mode := range map[string]os.FileMode{m.project: 0o755, m.app: 0o555, m.temp: 0o755} {
		if err := os.MkdirAll(dir, mode); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range files {
		m.write(name, content)
	}
	return m
}

// write is the model's edit, made through some other server.
func (m *machine) write(name, content string) { testenv.Write(m.t, m.project, name, content) }

func (m *machine) commit() {
	m.t.Helper()
	testenv.Need(m.t, "git")
	git := m.command("/bin/sh", "-c", "git init -q -b main && git add -A && git commit -qm start")
	git.Dir, git.Env = m.project, append(testenv.GitEnvironment(), "PATH="+os.Getenv("PATH"), "HOME="+m.home)
	m.output(git)
}

// command runs in the home, as in a new terminal window.
func (m *machine) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = m.home
	command.Env = []string{"HOME=" + m.home, "PATH=/usr/bin:/bin", "TMPDIR=" + m.temp}
	return command
}

func (m *machine) output(command *exec.Cmd) string {
	m.t.Helper()
	out, err := command.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

// typeIn pastes a line into a terminal, and says yes to its question.
func (m *machine) typeIn(line string) string {
	m.t.Helper()
	shell := m.command("/bin/sh", "-c", line)
	terminal := must(pty.Start(shell))
	defer terminal.Close()
	must(terminal.WriteString("y\n"))
	shown, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error
	if err := shell.Wait(); err != nil {
		m.t.Fatalf("%s: %v\n%s", line, err, shown)
	}
	return string(shown)
}

// handWritten is the least that a user can put into the config.
func handWritten() desktop.Entry {
	return desktop.Entry{Command: filepath.Join(checkout(), "build", "chainguard"), Args: []string{"mcp"}, Env: map[string]string{}}
}

// A chat is the official client, connected.
type chat struct {
	t        *testing.T
	input    io.Writer
	output   *bufio.Reader
	approves bool

	// hello holds the server's instructions and tools.
	hello gjson.Result

	// answered holds the tools that have given a result that is no error.
	answered map[string]bool
}

func (m *machine) connect(entry desktop.Entry, elicits bool) *chat {
	m.t.Helper()
	// The client passes on no TMPDIR, and no test may touch the machine's keychain.
	entry.Env["TMPDIR"], entry.Env["CHAINGUARD_KEYCHAIN"] = m.temp, "off"
	node := m.command(testenv.Need(m.t, "node"), must(filepath.Abs("testdata/client.cjs")),
		string(must(json.Marshal(map[string]any{"entry": entry, "elicits": elicits}))))
	node.Dir, node.Stderr = m.app, m.t.Output()
	node.Env = append(node.Env, "NODE_PATH="+modules(m.t, "mcp-sdk-"+sdkVersion))
	input := must(node.StdinPipe())
	c := &chat{t: m.t, answered: map[string]bool{}, input: input, output: bufio.NewReader(must(node.StdoutPipe()))}
	if err := node.Start(); err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(func() {
		input.Close()
		if err := node.Wait(); err != nil {
			m.t.Errorf("the client: %v", err)
		}
	})
	c.hello = c.read()
	return c
}

func (c *chat) read() gjson.Result {
	c.t.Helper()
	line, err := c.output.ReadString('\n')
	if err != nil {
		c.t.Fatalf("the client gave up: %v", err)
	}
	return gjson.Parse(line)
}

type arguments = map[string]any

func (c *chat) tool(name string) gjson.Result {
	if tool := c.hello.Get(`tools.#(name=="` + name + `")`); tool.Exists() {
		return tool
	}
	return c.hello.Get(`tools.#(name=="chainguard_` + name + `")`)
}

// call returns what happened as lines that begin with "asked: ", then "ok: " or "error: ".
// The prefix chainguard_ may be left out of the name.
func (c *chat) call(name string, given arguments) string {
	c.t.Helper()
	if given == nil {
		given = arguments{}
	}
	name = c.tool(name).Get("name").Str
	request := must(json.Marshal(map[string]any{"name": name, "arguments": given, "approves": c.approves}))
	must(c.input.Write(append(request, '\n')))
	result := c.read()
	text := ""
	for _, question := range result.Get("questions").Array() {
		text += "asked: " + question.Str + "\n"
	}
	if result.Get("isError").Bool() {
		return text + "error: " + result.Get("content.0.text").Str
	}
	c.answered[name] = true
	return text + "ok: " + result.Get("content.0.text").Str
}

// expect calls a tool, and returns the groups of the pattern that its answer must fit. A dot fits a line end too.
func (c *chat) expect(name string, given arguments, pattern string) []string {
	c.t.Helper()
	answer := c.call(name, given)
	if testing.Verbose() {
		c.t.Logf("%s %v\n%s", name, given, answer)
	}
	groups := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(answer)
	if groups == nil {
		c.t.Errorf("%s %v does not fit %s:\n%s", name, given, pattern, answer)
		return make([]string, 1+regexp.MustCompile(pattern).NumSubexp())
	}
	return groups
}
