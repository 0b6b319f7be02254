// Package activity describes a prompt or a tool call in the terms that rules use.
package activity

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/event"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
)

// maxText is how much of a prompt, a command or a file's content rules look at.
const maxText = 256 << 10

// Prompt is the Tool of what a user typed.
const Prompt = "prompt"

// An Activity is a prompt or a tool call.
type Activity struct {
	Tool string `json:"tool"`

	// Path is the file concerned, relative to the project if it is inside.
	Path string `json:"path,omitempty"`

	// Text is the prompt, the command, the new content, or the other arguments, one per line.
	Text string `json:"text,omitempty"`
}

// OfEvent describes what rules are matched against in an event: a user's prompt, or a call of another's tool.
func OfEvent(e *event.Event, root string) (a Activity, ok bool) {
	switch {
	case e.Kind == event.UserPrompt && !e.Prompt.Automatic:
		return OfPrompt(e.Prompt.Text), true
	case e.Kind == event.BeforeCall && e.Call.Kind != event.OwnTool:
		return OfCall(e.Call, root), true
	}
	return a, false
}

// OfPrompt describes a prompt.
func OfPrompt(text string) Activity { return Activity{Tool: Prompt, Text: bounded(text)} }

// OfCall describes a tool call in the project at root.
func OfCall(call event.Call, root string) Activity {
	if call.Kind == event.Shell {
		return Activity{Tool: call.Tool, Text: bounded(call.Command)}
	}
	a := Activity{Tool: call.Tool, Path: call.Path}
	if relative, inside := project.Within(root, a.Path); inside {
		a.Path = relative
	} else if filepath.IsAbs(a.Path) { // the client may reach the project through a symbolic link
		relative, _ = project.Within(root, project.Resolve(a.Path))
		a.Path = cmp.Or(relative, a.Path)
	}
	a.Path = strings.ReplaceAll(a.Path, `\`, "/")
	a.Text = bounded(call.Arguments.String())
	return a
}

// Described is OfCall for a call that a model describes in two strings. The input
// may be a command or a path, and the tool may be a name such as "git:commit".
func Described(tool, input string) Activity {
	switch isFileTool := slices.Contains([]string{"edit", "write", "read"}, strings.ToLower(tool)); {
	case strings.EqualFold(tool, "bash"):
		tool = "Bash"
	case isFileTool && !strings.ContainsAny(input, " \n"):
		return Activity{Tool: tool, Path: input}
	}
	return Activity{Tool: tool, Text: bounded(input)}
}

func bounded(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxText)], "") }

// IsShell reports whether Text is a command line.
func (a Activity) IsShell() bool { return a.Tool == "Bash" || a.Tool == "PowerShell" }

// A View is an activity as rules see it.
type View struct {
	// Names are what applies_to_tools is compared with, such as "Bash", "bash:git" and "git:commit".
	Names []string

	// Texts are what trigger patterns are tried on.
	Texts []Text
}

// A Text is one form of an activity that patterns are matched against.
type Text struct {
	Body string

	// Chain is set for a command line whose parts are texts of their own.
	Chain bool

	// mentions are the byte ranges that only talk about something, such as a commit message.
	mentions [][2]int
}

// Mentioned reports whether a byte range is entirely in text that is not executed.
func (t Text) Mentioned(start, end int) bool {
	return slices.ContainsFunc(t.mentions, func(span [2]int) bool { return span[0] <= start && end <= span[1] })
}

func mention(body string) Text { return Text{Body: body, mentions: [][2]int{{0, len(body)}}} }

// View maps the activity to names and texts.
func (a Activity) View() View {
	v := View{Names: []string{a.Tool}}
	switch qualified, isMCP := strings.CutPrefix(a.Tool, "mcp__"); {
	case a.IsShell():
		v.addCommand(a.Tool, a.Text)
		return v
	case isMCP:
		server, tool, _ := strings.Cut(qualified, "__")
		v.name(server + ":" + tool)
		if parts := strings.SplitN(server, "_", 3); len(parts) == 3 && parts[0] == "plugin" {
			v.name(parts[2] + ":" + tool)
		}
		v.Texts = []Text{{Body: a.Tool + " " + a.Text}, {Body: server + ":" + tool}, {Body: a.Text}}
	case onlyTalks(a.Tool) || isProse(a.Path):
		v.Texts = []Text{mention(a.Text)}
	default:
		v.Texts = []Text{SourceText(a.Path, a.Text)}
	}
	if a.Path != "" {
		// With a slash before it, /migrations/ also matches a folder at the root.
		v.Texts = append(v.Texts, Text{Body: a.Path}, Text{Body: path.Join("/", a.Path)})
		v.name(fileCategory(a.Path))
	}
	return v
}

func (v *View) name(name string) {
	if name != "" && !slices.Contains(v.Names, name) {
		v.Names = append(v.Names, name)
	}
}

// Joined is all the texts, for a search that may ignore where one ends.
func (v View) Joined() string {
	var joined strings.Builder
	for _, text := range v.Texts {
		joined.WriteString(text.Body)
		joined.WriteByte('\n')
	}
	return joined.String()
}

func onlyTalks(tool string) bool {
	switch tool {
	case "Grep", "WebSearch", "Agent", "Task", "TodoWrite", "TaskCreate", "TaskUpdate",
		"AskUserQuestion", "ExitPlanMode", "SendMessage", "ToolSearch":
		return true
	}
	return false
}

func isProse(file string) bool {
	return filekind.IsProse(file) || strings.EqualFold(path.Ext(file), ".mdx")
}

// Fits returns the first entry of an applies_to_tools list that covers one of
// the names: "*", an exact name, a prefix such as "git:*", or a category.
func Fits(entries, names []string) (entry string, ok bool) {
	for _, entry := range entries {
		wanted := strings.ToLower(strings.TrimSpace(entry))
		prefix, isPrefix := strings.CutSuffix(wanted, "*")
		for _, name := range names {
			name = strings.ToLower(name)
			if name == wanted || strings.HasPrefix(name, wanted+":") || (isPrefix && strings.HasPrefix(name+":", prefix)) {
				return entry, true
			}
		}
	}
	return "", false
}
