package check

import (
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/project/config"
	"chainguard/internal/project/workspace"
)

// A ChangeCheck looks at all the files of a change together. Its [ChangePass] is all it knows,
// so the change may be a task's, a branch's or a test's.
type ChangeCheck struct {
	// Name is a stable identifier. It appears in findings and in stored keys.
	Name string

	// Title names the check in messages, as in "The impact check could not run".
	Title string
	Doc   string

	When When

	// Timeout limits one run.
	Timeout time.Duration

	// Applies selects the files for the pass, by path alone. If it is nil, the pass has every changed file.
	Applies func(path string) bool

	// Run reports only what the change introduced. An error means that the check itself broke or ran out of time.
	Run func(pass *ChangePass) (Report, error)
}

// AppliesTo reports whether a changed file belongs in the check's pass.
func (c *ChangeCheck) AppliesTo(path string) bool { return c.Applies == nil || c.Applies(path) }

// When says at which moments a [ChangeCheck] runs.
type When int

const (
	// AtReview checks run whenever a task is reviewed and after each test run. They run inside hooks, so they must be fast.
	AtReview When = iota

	// AtFinish checks run once nothing else keeps a task from finishing.
	AtFinish
)

// A File is one changed file.
type File struct {
	// Path is relative to the root, with forward slashes.
	Path string

	// Before is nil for a new file. It is also nil if no copy was kept, and then BeforeKnown is false.
	// Secrets in it may be redacted.
	Before      []byte
	BeforeKnown bool

	// After is nil if the file is deleted, binary or too large.
	After   []byte
	Deleted bool

	// Unsure is set if someone else may have made the change.
	Unsure bool
}

// A ChangePass is one change handed to one check.
type ChangePass struct {
	*workspace.Workspace

	Config *config.Config
	Files  []File

	// TestCommands are the commands whose success is the evidence for the change.
	TestCommands []string

	// FailedTests are the names of the tests that were seen to fail during the change.
	FailedTests []string

	// Secrets are values that a report must not quote.
	Secrets []string
}

// A Report is what a [ChangeCheck] found. Each field has its own effect on the task.
type Report struct {
	// Findings count like those of a file's [Check]: a certain one blocks until it is fixed or waived.
	Findings []diagnostic.Finding `json:"findings"`

	// Weakened block nothing. The agent is asked once for a reason, and the receipt lists them.
	Weakened []Weakening `json:"weakened,omitempty"`

	// Suppressions are lines for the reviewer about silenced warnings that name their rule or give a reason.
	Suppressions []string `json:"suppressions,omitempty"`

	// TestChanges are lines for the reviewer about tests that went or changed in what may be ordinary upkeep.
	TestChanges []string `json:"test_changes,omitempty"`

	// Impact is lines for the receipt about what the change affects beyond its own files.
	Impact []string `json:"impact,omitempty"`

	// Confirm asks the agent to read Impact and confirm before the task closes.
	Confirm bool `json:"confirm,omitempty"`
}

// A Weakening is a part of a change that makes a passing run prove less.
type Weakening struct {
	// Key identifies it across edits.
	Key string `json:"key"`

	Kind string `json:"kind"`
	Path string `json:"path"`
	Text string `json:"text"`

	// Line is 0 for what is gone.
	Line int `json:"line,omitempty"`

	// OnlyWithCode is set if it is worth a question only when code changed too.
	// For example, editing a linter's settings may be the whole task.
	OnlyWithCode bool `json:"only_with_code,omitempty"`
}
