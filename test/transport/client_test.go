package transport

import (
	"fmt"
	"testing"

	"chainguard/test/client"
)

// The client first tries the revision without sessions, and must fall back.
func TestRealClientConnects(t *testing.T) {
	s := start(t)
	config := fmt.Sprintf(`{"mcpServers": {"remote": {"type": "http", "url": %q, "alwaysLoad": true, "headers": {"Authorization": "Bearer %s"}}}}`, s.url+"/mcp", s.token)
	session := client.New(t, nil).Start("--mcp-config", config).Answer(client.Yes)
	session.Prompt("List the rules", client.Call("mcp__remote__list_instincts", nil)).After(0).Has("resolved_from: CHAINGUARD_HOME")
}
