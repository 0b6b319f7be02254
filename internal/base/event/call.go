package event

// A CallKind says what a tool does, as far as the policy needs to know.
type CallKind int

// The kinds of tool call.
const (
	OtherTool  CallKind = iota // any other tool of the client, such as one that reads or searches
	FileEdit                   // writes or edits the file at Path
	Shell                      // runs Command
	OwnTool                    // a tool of Chainguard's MCP server
	ServerTool                 // a tool of another MCP server
)

// A Call is the agent's use of a tool.
type Call struct {
	ID   string
	Kind CallKind

	// Tool is the client's full name for the tool, which is also the name that users' rules match.
	Tool string

	// OwnName is the name that Chainguard's server gives an OwnTool, such as "chainguard_finish".
	OwnName string

	// Path is the file that the call edits or reads, as the agent gave it.
	Path string

	// Paths are the arguments of a ServerTool that, by their names, are paths.
	Paths []string

	// Content is the whole new content of the file. It is nil if the edit makes Replacements instead.
	Content      Text
	Replacements []Replacement

	// Command is a Shell call's command line, in sh syntax unless PowerShell is set.
	Command    string
	PowerShell bool

	// Background is set if the agent asked not to wait for the command.
	Background bool

	// Arguments holds the call's string arguments, one per line, except Path and the text that an edit removes.
	Arguments Text

	// Input is the arguments as a JSON object. Outside the protocol package, only those of an OwnTool may be read.
	Input string

	// Truncated is set if the event was too large to read, so the end of the arguments may be missing.
	Truncated bool
}

// A Replacement replaces the first occurrence of Old in a file, or all of them.
type Replacement struct {
	Old, New Text
	All      bool
}

// A Text is a string that is decoded only when it is used, because it may be megabytes long and most hooks never read it.
type Text func() string

// Literal returns a Text for a string that needs no decoding.
func Literal(text string) Text { return func() string { return text } }

// String returns the text, or "" if t is nil.
func (t Text) String() string {
	if t == nil {
		return ""
	}
	return t()
}
