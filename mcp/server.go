// Package mcp is the MCP server: one file a toolset, each a thin adapter over internal/.
package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/version"
	"chainguard/internal/evidence/httpclient"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/desktop"
)

// A toolset is a group of tools that can be switched off together.
type toolset struct {
	name  string
	tools func() []tool
}

// toolsets is the table of all that the server can offer.
func toolsets() []toolset {
	return []toolset{
		{"task", taskTools},
		{"proof", proofTools},
		{"code", codeTools},
		{"http", httpTools},
		{"kanban", kanbanTools},
		{"modes", modeTools},
		{"rules", rulesTools},
		{"memory", memoryTools},
		{"db", dbTools},
	}
}

const instructions = `Chainguard's hooks track and check every change; report edits only if a result says that no hooks watch this client.
For work on several files, call chainguard_set_scope first, with the modules to change and criteria that can be checked. Run the project's tests as usual: runs are observed. The shell command "chainguard verify" runs them too, tells new failures from old ones and shows changed code that no test ran. Before saying that such a task is done, call chainguard_finish and report what its receipt leaves open.`

// hooklessInstructions are for every client but Claude Code.
func hooklessInstructions(place *defaultFolder) string {
	if !place.followsCalls {
		return rulesWithoutHooks
	}
	return rulesWithoutHooks + "\nName the project as working_dir, an absolute path, in the first call of a conversation. Later calls remember it."
}

// A host is the state of one running server.
type host struct {
	mcp *server.MCPServer

	place *defaultFolder

	// connection is used as the session id for a client without hooks.
	connection string

	browsers httpclient.Browsers
	memory   indexer.Engine
	// databases holds a dbChoice by state folder.
	databases sync.Map

	mutex sync.Mutex
	// lastSession is the session that last called a tool, if hooks told us.
	lastSession string
	rulesSaid   time.Time
	visited     []string
}

// Serve answers one client on input and output until input ends. With no
// names, the config chooses the toolsets.
func Serve(ctx context.Context, input io.Reader, output io.Writer, names []string) error {
	h, err := newHost(names)
	if err != nil {
		return err
	}
	defer h.close()
	defer h.work(ctx)()
	if err := server.NewStdioServer(h.mcp).Listen(ctx, boundLines(input, output), output); ctx.Err() == nil {
		return err
	}
	return nil
}

func newHost(names []string) (*host, error) {
	h := &host{place: startingFolder(), connection: "connection-" + strings.ToLower(rand.Text()[:12])}
	p, err := h.place.orNone()
	if err != nil {
		return nil, err
	}
	if h.place.followsCalls {
		desktop.WidenPath()
		p.Command() // creates the link only if there is none: a Desktop extension must not replace the plugin's
	} else {
		_, _ = project.LinkCommand(p.Home) // messages fall back on the bare name
	}
	if len(names) == 0 {
		names = p.Config.Tools.Toolsets
	}
	sets, err := choose(names)
	if err != nil {
		return nil, err
	}
	guide := instructions
	if !inClaudeCode() {
		guide = hooklessInstructions(h.place)
	}
	h.mcp = server.NewMCPServer("chainguard", version.Number, server.WithInstructions(guide), server.WithRecovery(),
		server.WithToolCapabilities(false), server.WithResourceCapabilities(false, false), server.WithPromptCapabilities(false))
	for _, set := range sets {
		for _, t := range set.tools() {
			h.mcp.AddTool(t.definition(), h.handler(t))
		}
	}
	h.addStatusResource()
	h.addPrompts()
	return h, nil
}

func choose(names []string) ([]toolset, error) {
	all := toolsets()
	var known []string
	for _, set := range all {
		known = append(known, set.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown toolset %q; %s", name, spelling.OneOf(name, known))
		}
	}
	return slices.DeleteFunc(all, func(set toolset) bool { return len(names) > 0 && !slices.Contains(names, set.name) }), nil
}

// sessionFor names the session that a request belongs to. The server's own
// environment cannot: it is stale after /clear and wrong under --continue.
func (h *host) sessionFor(record *session.Call, root string) string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if record != nil {
		h.lastSession = record.Session
	}
	if h.lastSession == "" && !slices.Contains(h.visited, root) {
		h.visited = append(h.visited, root)
	}
	return cmp.Or(h.lastSession, h.connection)
}

// forgetSession is for a call whose hook was killed or found no room. It may
// come from a new session, so the last one must not stand in. It reports whether there was one.
func (h *host) forgetSession() (known bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	known, h.lastSession = h.lastSession != "", ""
	return known
}

// close ends the connection's implicit tasks, as the end of a session would.
func (h *host) close() {
	h.memory.Close()
	for _, root := range h.visited {
		p, err := project.Find(root)
		if err != nil {
			continue
		}
		if s := session.New(p, h.connection); s.DB.Exists() {
			_ = s.Write(task.EndSession(s)...) // pruning ends them otherwise
			s.Close()
		}
	}
}
