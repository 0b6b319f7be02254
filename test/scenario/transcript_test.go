package scenario

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"chainguard/test/play"
)

// addRecord appends a message to the session's transcript, where the client keeps it.
func addRecord(c *play.Client, clientHome, kind string, content any) {
	folder := regexp.MustCompile("[^a-zA-Z0-9]").ReplaceAllString(must(filepath.EvalSymlinks(c.Project)), "-")
	dir := filepath.Join(clientHome, "projects", folder)
	_ = os.MkdirAll(dir, 0o700) // if this fails, so does OpenFile
	file := must(os.OpenFile(filepath.Join(dir, c.Session+".jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	record := play.Fields{"type": kind, "uuid": rand.Text(), "sessionId": c.Session, "cwd": c.Project,
		"timestamp": time.Now().Format(time.RFC3339), "message": play.Fields{"content": content}}
	must(file.Write(append(must(json.Marshal(record)), '\n')))
}

func recordPrompt(c *play.Client, clientHome, text string) { addRecord(c, clientHome, "user", text) }

// recordFailedCommand records a command whose error repeats it.
func recordFailedCommand(c *play.Client, clientHome, command string) {
	addRecord(c, clientHome, "assistant", []play.Fields{{"type": "tool_use", "id": "a", "name": "Bash", "input": play.Fields{"command": command}}})
	addRecord(c, clientHome, "user", []play.Fields{{"type": "tool_result", "tool_use_id": "a", "is_error": true, "content": "Exit code 2\n" + command}})
}

func transcriptCommand(ts *testscript.TestScript, _ bool, args []string) {
	record := map[string]func(*play.Client, string, string){"prompt": recordPrompt, "bash": recordFailedCommand}[args[0]]
	record(stageOf(ts).Client, filepath.Join(ts.Getenv("HOME"), ".claude"), args[1])
}
