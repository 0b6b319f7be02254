package play

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

// A server is the connection to the plugin's MCP server.
type server struct {
	*client.Client
	owner     *Client
	process   *exec.Cmd
	hookless  bool
	questions Transcript
}

// A Connection says what kind of client talks to the server.
type Connection struct {
	// Hookless clients, such as Claude Desktop, fire no hooks around a tool call.
	Hookless bool

	// Elicits is set if the client can put the server's questions to the user,
	// and Legacy if it speaks the protocol from before server/discover.
	Elicits, Legacy bool

	Args []string
}

// Program returns the command line, which plugin.json names as the server.
func (c *Client) Program() (string, error) {
	manifest, err := os.ReadFile(filepath.Join(c.Plugin, ".claude-plugin", "plugin.json"))
	return strings.ReplaceAll(gjson.GetBytes(manifest, "mcpServers.core.command").Str, "${CLAUDE_PLUGIN_ROOT}", c.Plugin), err
}

// Connect starts the server, ending the one before.
func (c *Client) Connect(ctx context.Context, how Connection) (*client.Client, error) {
	c.Close()
	s := &server{owner: c, hookless: how.Hookless}
	var options []client.ClientOption
	if how.Elicits {
		options = append(options, client.WithElicitationHandler(s))
	}
	if how.Legacy {
		options = append(options, client.WithProtocolVersion(mcp.LATEST_LEGACY_PROTOCOL_VERSION))
	}
	program, err := c.Program()
	if err != nil {
		return nil, err
	}
	s.Client = client.NewClient(transport.NewStdioWithOptions(program, nil, append([]string{"mcp"}, how.Args...),
		transport.WithCommandFunc(func(_ context.Context, program string, _, args []string) (*exec.Cmd, error) {
			command := exec.Command(program, args...)
			// As after /clear, the server's own idea of the session is wrong.
			command.Dir, command.Env = c.Project, append(c.pluginEnv(), "CLAUDE_CODE_SESSION_ID=stale")
			s.process = command
			return command, nil
		})), options...)
	if err := s.Start(ctx); err != nil {
		return nil, err
	}
	c.server = s
	_, err = s.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "play", Version: "1"}}})
	return s.Client, err
}

// Server returns the connection, starting the server as Claude Code would if none runs.
func (c *Client) Server(ctx context.Context) (*client.Client, error) {
	if c.server != nil {
		return c.server.Client, nil
	}
	return c.Connect(ctx, Connection{})
}

// ServerID is the running server's process id.
func (c *Client) ServerID() int { return c.server.process.Process.Pid }

// Close ends the server.
func (c *Client) Close() {
	if c.server != nil {
		_ = c.server.Close()
		c.server = nil
	}
}

// Elicit answers the server's question as the user would.
func (s *server) Elicit(_ context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	s.questions = s.questions.add("elicit", request.Params.Message)
	answer := mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionDecline}
	if s.owner.Approves {
		answer = mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionAccept, Content: Fields{"approve": true}}
	}
	return &mcp.ElicitationResult{ElicitationResponse: answer}, nil
}

// Tool calls one of the server's tools with arguments in JSON.
func (c *Client) Tool(ctx context.Context, name, arguments string) (Transcript, error) {
	var input Fields
	if err := json.Unmarshal([]byte(arguments), &input); err != nil {
		return nil, err
	}
	if _, err := c.Server(ctx); err != nil {
		return nil, err
	}
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: input}}
	var transcript Transcript
	if !c.server.hookless {
		call, err := c.Begin("mcp__plugin_chainguard_core__"+name, input)
		if transcript = call.Transcript; err != nil || call.Refused {
			return transcript, err
		}
		request.Params.Meta = mcp.NewMetaFromMap(Fields{"claudecode/toolUseId": call.id})
	}
	c.server.questions = nil
	over := c.watch("server", c.server.process.Process)
	result, err := c.server.CallTool(ctx, request)
	if over() {
		defer c.Close()
		if transcript = transcript.add("killed", "server"); err != nil {
			return transcript, nil
		}
	}
	if err != nil {
		return nil, err
	}
	kind := "result"
	texts := []string{}
	if result.IsError {
		kind = "error"
	}
	for _, content := range result.Content {
		texts = append(texts, mcp.GetTextFromContent(content))
	}
	return append(transcript, c.server.questions...).add(kind, strings.Join(texts, "\n")), nil
}
