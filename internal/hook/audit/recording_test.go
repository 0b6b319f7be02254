package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/project"
)

const (
	green = "....\n4 passed in 0.02s"
	red   = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 3 passed in 0.02s"
)

type object = map[string]any

// A recording builds a transcript in the client's format.
type recording struct {
	session, dir, agent string
	clock               time.Time
	lines               []string
}

func newRecording(session string) *recording {
	return &recording{session: session, dir: "/srv/no-such/shop", clock: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
}

func (r *recording) add(role string, content, result any) *recording {
	r.clock = r.clock.Add(time.Second)
	record := object{"type": role, "uuid": fmt.Sprint(r.agent, "u", len(r.lines)), "sessionId": r.session, "cwd": r.dir,
		"timestamp": r.clock.Format("2006-01-02T15:04:05.000Z"), "message": object{"role": role, "content": content}, "toolUseResult": result}
	if r.agent != "" {
		record["agentId"] = r.agent
		record["isSidechain"] = true
	}
	line, _ := json.Marshal(record) // maps of strings always encode
	return r.raw(string(line))
}

func (r *recording) raw(line string) *recording {
	r.lines = append(r.lines, line)
	return r
}

func (r *recording) user(text string) *recording { return r.add("user", text, nil) }

func (r *recording) say(text string) *recording {
	return r.add("assistant", []object{{"type": "text", "text": text}}, nil)
}

func (r *recording) start(tool string, input object) *recording {
	return r.add("assistant", []object{{"type": "tool_use", "id": fmt.Sprint("t", len(r.lines)), "name": tool, "input": input}}, nil)
}

func (r *recording) end(shown string, result any) *recording {
	return r.add("user", []object{{"type": "tool_result", "tool_use_id": fmt.Sprint("t", len(r.lines)-1), "content": shown,
		"is_error": strings.HasPrefix(shown, "Exit code")}}, result)
}

func (r *recording) bash(command, output string) *recording {
	return r.start("Bash", object{"command": command}).end(output, object{"stdout": output})
}

func (r *recording) fail(command, output string) *recording {
	return r.start("Bash", object{"command": command}).end("Exit code 1\n"+output, nil)
}

func (r *recording) read(name, content string) *recording {
	return r.start("Read", object{"file_path": name}).end(content, object{"file": object{"content": content, "numLines": 1, "totalLines": 1}})
}

// edit records no original if that is "", as for a sub-agent.
func (r *recording) edit(name, original, old, replacement string) *recording {
	r.start("Edit", object{"file_path": name, "old_string": old, "new_string": replacement})
	if original == "" {
		return r.end("updated", nil)
	}
	return r.end("updated", object{"originalFile": original})
}

func (r *recording) change(name string) *recording { return r.edit(name, "x = 1\n", "x = 1", "x = 2") }

func (r *recording) create(name, content string) *recording {
	return r.start("Write", object{"file_path": name, "content": content}).end("File created", object{"type": "create"})
}

func (r *recording) save(t testing.TB, folder string) string {
	t.Helper()
	return write(t, filepath.Join(folder, r.session+r.agent+".jsonl"), strings.Join(r.lines, "\n")+"\n")
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// scratchProject also keeps the test away from the developer's own transcripts.
func scratchProject(t testing.TB) *project.Project {
	t.Helper()
	for _, variable := range []string{"HOME", "USERPROFILE", "CHAINGUARD_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(variable, t.TempDir())
	}
	root := filepath.Join(t.TempDir(), "my shop")
	write(t, filepath.Join(root, ".git", "HEAD"), "ref: refs/heads/main\n")
	write(t, filepath.Join(root, ".env"), "DB_PASSWORD=marmalade-sandwich-7\n")
	p, err := project.FindReadOnly(root)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
