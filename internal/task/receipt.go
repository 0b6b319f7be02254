package task

import (
	"crypto/sha256"
	"fmt"
	"time"

	"chainguard/internal/base/diagnostic"
)

// Evidence is what test runs say about the code as it is now.
type Evidence string

// The states of the evidence.
const (
	NoEvidence Evidence = "none"
	Passed     Evidence = "passed"
	Partial    Evidence = "partial"
	Failed     Evidence = "failed"
	Stale      Evidence = "stale"
)

// CriterionStatus says how far a criterion is met.
type CriterionStatus string

// The statuses of a criterion.
const (
	Proven    CriterionStatus = "proven"
	Claimed   CriterionStatus = "claimed"
	Unmet     CriterionStatus = "open"
	Disproven CriterionStatus = "failed"
	Outdated  CriterionStatus = "stale"
)

// A Receipt says what a task changed, what is proven and what is only claimed.
// Scripts rely on its JSON, and closed tasks store it. The receipt of a branch has no ID.
type Receipt struct {
	ID          string    `json:"id"`
	Description string    `json:"description"`
	State       State     `json:"state"`
	Explicit    bool      `json:"explicit"`
	Session     string    `json:"session"`
	Opened      time.Time `json:"opened"`
	Mode        string    `json:"mode"`
	Phase       string    `json:"phase,omitempty"`
	Modules     []string  `json:"modules"`
	SetByUser   bool      `json:"set_by_person"`

	// AlsoRequested holds the later prompts of an implicit task, or the subjects of a branch's later commits.
	AlsoRequested []string `json:"also_requested,omitempty"`

	// ChangedFiles includes UnsureFiles, which someone else may have changed.
	ChangedFiles []string `json:"changed_files"`
	UnsureFiles  []string `json:"unsure_files,omitempty"`
	OutOfScope   []string `json:"out_of_scope,omitempty"`

	// Checks says how many of a branch's files were checked, and with what result.
	Checks string `json:"checks,omitempty"`

	// Findings are a branch's findings as data, and CheckErrors the checks that broke on it. The other fields have both as text.
	Findings    []diagnostic.Finding `json:"findings,omitempty"`
	CheckErrors []string             `json:"check_errors,omitempty"`

	// Unchecked lists the changed files that no check has read: those outside the project, and those for which time ran out.
	Unchecked []string `json:"unchecked,omitempty"`

	// Unread lists the changed code that has no parser or is too large for it. Gaps say what the checks leave out in the rest.
	// Neither is a reason to show the receipt, since nobody can do anything about them.
	Unread []string `json:"unread,omitempty"`
	Gaps   []string `json:"gaps,omitempty"`

	Tests     Evidence `json:"tests"`
	TestsNote string   `json:"tests_note,omitempty"`

	// NarrowRun is what a passing run was limited to, if Tests is partial only because that run was narrowed to the change.
	NarrowRun string `json:"narrow_run,omitempty"`

	// Suites has the evidence for each suite, and Untested the changed source that no suite reaches.
	Suites   []SuiteResult `json:"suites,omitempty"`
	Untested []string      `json:"untested,omitempty"`

	// Code is the code that Tests speaks of. Superseded says how a closed task's code differs from the present checkout.
	Code       *Code  `json:"code,omitempty"`
	Superseded string `json:"superseded,omitempty"`

	// OldFailures are the failing tests that also failed before the task's changes. OnlyOldFailures is set if nothing else fails.
	OldFailures     []string `json:"old_failures,omitempty"`
	OnlyOldFailures bool     `json:"only_old_failures,omitempty"`

	// Verification is the latest result of `chainguard verify`, if it has run.
	Verification *Verified `json:"verification,omitempty"`

	// Checkers has the project's own checkers that concern the changed files, as Chainguard ran them.
	Checkers []CheckerResult `json:"checkers,omitempty"`

	// Linters has the latest run of each linter and type checker that the agent was seen to run.
	Linters []LinterResult `json:"linters,omitempty"`

	// TurnedGreen is for the reviewer, and blocks nothing.
	TurnedGreen []TurnedGreen `json:"turned_green,omitempty"`

	// Requests lists the HTTP requests that were sent since the routes last changed.
	Requests []string `json:"requests,omitempty"`

	Criteria []CriterionResult `json:"criteria,omitempty"`

	// Open is what keeps the task from finishing; Hints block nothing.
	Open       []string     `json:"open"`
	Hints      []string     `json:"hints,omitempty"`
	Waived     []WaivedItem `json:"waived,omitempty"`
	Amendments []string     `json:"amendments,omitempty"`

	// Weakened and Impact are for the reviewer, and block nothing.
	Weakened []Weakening `json:"weakened,omitempty"`
	Impact   []string    `json:"impact,omitempty"`

	// TestChanges are the tests that went or changed in what may be ordinary upkeep. They are only listed.
	TestChanges []string `json:"test_changes,omitempty"`

	// Suppressions are the silenced warnings that name their rule or give a reason. They are only listed.
	Suppressions []string `json:"suppressions,omitempty"`

	// Statement is the agent's own verdict, which is never evidence.
	Statement string `json:"statement,omitempty"`
}

// A SuiteResult is a suite in a receipt.
type SuiteResult struct {
	Path    string   `json:"path"`
	Command string   `json:"command"`
	Result  Evidence `json:"result"`
	Note    string   `json:"note,omitempty"`
}

// A LinterResult is a run of a linter or a type checker in a receipt. Current is set if it checked the present code.
type LinterResult struct {
	Command string `json:"command"`
	Kind    string `json:"kind"`
	Result  string `json:"result"`
	Current bool   `json:"current"`
}

// The results of a linter. Only its own exit status counts, so behind a pipe the result is unseen.
const (
	LinterPassed = "passed"
	LinterFailed = "failed"
	LinterUnseen = "unseen"
)

// Code identifies a state of the worktree.
type Code struct {
	// Commit is empty outside git. Uncommitted counts the files that differ from it, and Content is a hash of both.
	Commit      string `json:"commit,omitempty"`
	Uncommitted int    `json:"uncommitted_files"`
	Content     string `json:"content,omitempty"`

	// Base is the commit that a verification compared with, unless that was the task's starting code.
	Base string `json:"base,omitempty"`

	// RunAt is when the deciding tests ran.
	RunAt time.Time `json:"run_at"`
}

// A CriterionResult is a criterion in a receipt.
type CriterionResult struct {
	Text   string          `json:"criterion"`
	Status CriterionStatus `json:"status"`
	Check  string          `json:"check"`
}

// A WaivedItem is a problem that was waived, and the reason.
type WaivedItem struct {
	Item   string `json:"item"`
	Reason string `json:"reason"`
}

// FindingID returns a finding's ItemID. A syntax error has no name, so the text of its line is
// included. Otherwise a waiver would also cover the file's next syntax error.
func FindingID(finding diagnostic.Finding) string {
	if finding.Name == "" {
		return ItemID(finding.Key() + finding.Excerpt)
	}
	return ItemID(finding.Key())
}

// OutsideID is the ItemID of a change outside the scope.
func OutsideID(path string) string { return ItemID("outside\x00" + path) }

// ItemID is the short name by which an open item is waived.
func ItemID(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key)))[:6] }
