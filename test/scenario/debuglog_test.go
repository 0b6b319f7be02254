package scenario

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestDebugLogShowsEventsDecisionsAndErrorsButNoSecrets(t *testing.T) {
	const password = "plum-Tree-7741"
	token := "ghp_" + strings.Repeat("aB3x", 9)
	c := newClient(t, map[string]string{".env": "DB_PASSWORD=" + password + "\n"})
	path := filepath.Join(t.TempDir(), "debug.log")
	c.Env = append(c.Env, "CHAINGUARD_DEBUG="+path)

	must(c.Prompt("a private thought about the cart"))
	must(c.Write("cart.json", "{,}"))
	must(c.Bash("echo " + token + " " + password + "; exit 3"))
	must(c.Bash("echo a private thought >> .env.local"))
	must(c.Stop("Done."))
	must(c.FireRaw("Stop", "", []byte("not JSON")))
	must(c.Tool(t.Context(), "chainguard_status", "{}"))
	status(t, c)

	log := string(must(os.ReadFile(path)))
	for _, pattern := range []string{
		`msg=event .*hook=memory-inject kind=prompt session=first`,
		`msg=event .*hook=instill-trigger kind=prompt`,
		`msg=event .*hook=scope-reminder kind=prompt`,
		`msg=event .*hook=enforcer kind="before call" .*tool=Write path=.*cart.json`,
		`msg=decision .*kind="after call" .*took=[\d.]+[µm]?s context=".*cart.json:1`,
		`msg=event .*tool=Bash exit=3`,
		`msg=decision .*kind=stop .*context=".*cart.json`,
		`msg=error .*while="reading the event" error=".*not a JSON object"`,
		`msg=tool .*name=chainguard_status`,
		`msg=command .*name="chainguard status"`,
	} {
		if !regexp.MustCompile(pattern).MatchString(log) {
			t.Errorf("no line matches %s in:\n%s", pattern, log)
		}
	}
	for _, private := range []string{token, password, "private thought"} {
		if strings.Contains(log, private) {
			t.Errorf("the log contains %q", private)
		}
	}
	if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the log has the mode %v", mode)
	}
}
