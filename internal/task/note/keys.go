// Package note stores small named values that belong to a turn, a session or the whole project.
// This file declares every one of them. The names are stored, so they never change.
package note

// turnPrefix starts the names of the notes that [ClearTurn] removes.
const turnPrefix = "turn:"

// Notes that last until the user's next prompt.
var (
	// Bound is the modules that the user set for a task that closed in this turn.
	Bound = JSON{key{name: turnPrefix + "bound"}}

	// ChallengedClaim is the claim for which the gate has continued the turn.
	ChallengedClaim = JSON{key{name: turnPrefix + "challenged claim"}}

	// continuations is a count, a space, and the id of the prompt that the count belongs to.
	continuations = Text{key{name: turnPrefix + "continuations"}}
)

// AwaitingCommit is the receipt with which an implicit task closes if the user commits it before their next prompt.
func AwaitingCommit(taskID string) JSON { return JSON{key{name: turnPrefix + "settled " + taskID}} }

// Notes of a session.
var (
	// Ended is set once the session has ended.
	Ended = Flag{key{name: "ended"}}

	// Failing is set while a command has failed and not passed since. It spares other commands a look in the error memory.
	Failing = Flag{key{name: "failing"}}

	// UnreadRun is when a command last may have run tests whose result could not be read.
	UnreadRun = Time{key{name: "unread run"}}

	// ScopeSuggested is when the agent was last advised to set a scope.
	ScopeSuggested = Time{key{name: "scope suggested"}}

	// NamedFiles holds hashes of the file names in the user's prompts.
	NamedFiles = JSON{key{name: "named files"}}

	// SchemaSeen is when the agent last saw the database schema, and LiveSchemaSeen when it last asked the server for it.
	SchemaSeen     = Time{key{name: "schema looked at"}}
	LiveSchemaSeen = Time{key{name: "schema looked at live"}}

	// Signals holds the kind of each of the user's corrections and the tools' failures, keyed by time.
	Signals = Map{key{name: "signal:"}}
)

// shownPrefix starts the names of the notes that [ForgetShown] removes.
const shownPrefix = "shown:"

// shownTo holds what an agent has been given. A sub-agent has not seen what its parent has.
func shownTo(agent string) Map { return Map{key{name: shownPrefix + agent + ":"}} }

// Notes of the project, which all of its sessions share.
var (
	// PrunedOn is the date on which old state was last removed.
	PrunedOn = Text{key{name: "pruned", shared: true}}

	// TestCommand is the test command that was set with the test_config tool.
	TestCommand = JSON{key{name: "test command", shared: true}}

	// ValidationThreshold is a number that overrides tools.validation_threshold in the config.
	ValidationThreshold = JSON{key{name: "validation threshold", shared: true}}

	// Chapters holds the chapters of a long text as JSON, keyed by their lower-case name.
	Chapters = Map{key{name: "chapter:", shared: true}}

	// RuleUses counts how often each rule was shown, by its id.
	RuleUses = Counters{key{name: "uses:", shared: true}}

	// Injected counts the characters that hooks gave the model, by date.
	Injected = Counters{key{name: "injected:", shared: true}}
)

// BaseURL is the application's address for one worktree. Each worktree runs on its own port.
func BaseURL(root string) Text { return Text{key{name: "base url " + root, shared: true}} }

// WorkingCommand is the command that last ran one suite of a worktree.
func WorkingCommand(root, suite string) JSON {
	return JSON{key{name: "working command " + root + " " + suite, shared: true}}
}

// CheckOffered is set once the user has been told that the named check needs their approval.
func CheckOffered(check string) Flag { return Flag{key{name: check + " offered", shared: true}} }
