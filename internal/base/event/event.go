// Package event describes what a coding agent does, and what Chainguard decides
// about it, in terms that belong to no client. A client's protocol package
// produces an [Event] and encodes the [Decision].
package event

import "time"

// A Kind says what happened.
type Kind string

// The kinds of event. Other is any event that Chainguard does not act on.
const (
	Other         Kind = "other"
	SessionStart  Kind = "session start"
	SessionEnd    Kind = "session end"
	SubagentStart Kind = "subagent start"
	UserPrompt    Kind = "prompt"
	BeforeCall    Kind = "before call"
	AfterCall     Kind = "after call"
	TurnEnd       Kind = "stop"
)

// An Event is one thing that happened in a session.
type Event struct {
	Kind    Kind
	Session string

	// Agent identifies a sub-agent. It is empty for the main agent.
	Agent string

	// Dir is the agent's working directory, if known. After a command, it reflects any cd in that command.
	Dir string

	// PromptID identifies the prompt that began the current turn.
	PromptID string

	// PermissionMode is the client's name for how freely the agent may act, such as "default" or "acceptEdits".
	PermissionMode string

	// MayApproveItself is set if, in that mode, the client is not known to put a hook's question to the user.
	MayApproveItself bool

	// Raw is the event as the client sent it, if it did.
	Raw []byte

	Start  Start  // for SessionStart
	Prompt Prompt // for UserPrompt
	Call   Call   // for BeforeCall and AfterCall
	Result Result // for AfterCall
	Stop   Stop   // for TurnEnd
}

// A Start says how a session started.
type Start int

// The ways to start.
const (
	Fresh     Start = iota // a new conversation, also after clearing or forking one
	Resumed                // an earlier session goes on
	Compacted              // the conversation was replaced by a summary
)

// A Prompt is a message to the agent.
type Prompt struct {
	Text string

	// Automatic is set if the client wrote the message, not the user.
	Automatic bool
}

// A Result is the outcome of a tool call.
type Result struct {
	// Failed is set if the client reported the call as failed, with Error as its whole message.
	Failed bool
	Error  string

	// Interrupted is set if the call was stopped before it finished.
	Interrupted bool

	// Duration is how long the call ran, without the wait for permission. It is zero if unknown.
	Duration time.Duration

	// Output is what a command printed. Exit is its exit status, and means nothing unless ExitKnown is set.
	Output    string
	Exit      int
	ExitKnown bool

	// OutputCut is set if the end of Output is missing. OutputFile, if known, holds all of it, or collects that of the Job.
	OutputCut  bool
	OutputFile string

	// Job identifies the background job in which a command is still running.
	Job string

	// ChangedFiles are the files that the client saw a command change, and CreatedFiles the new ones. Both may be incomplete.
	ChangedFiles []string
	CreatedFiles []string

	// Created is set if an edit created its file.
	Created bool

	// Original returns the file's content before an edit, if the client reported it. It may be nil.
	Original func() (content string, reported bool)
}

// A Stop is the agent's attempt to end its turn.
type Stop struct {
	LastMessage string

	// Continued is set if a hook has already continued this turn.
	Continued bool

	// Jobs are the background jobs that have not finished.
	Jobs []Job
}

// A Job is a command, or the work of other agents, that runs in the background.
type Job struct {
	ID string

	// Subagent is set for a sub-agent, a teammate or a workflow of agents.
	Subagent bool
}
