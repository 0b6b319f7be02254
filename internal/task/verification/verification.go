// Package verification holds what `chainguard verify` found. It is data only, so that hooks and receipts can
// read a result without linking the code that runs tests.
package verification

import (
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/project/worktree"
)

// An Outcome is the verdict on a change, or on one suite.
type Outcome string

// The outcomes. Old failures and flaky tests alone do not make one Failed.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Unproven Outcome = "unproven"
)

// A Result is one verification of one change. Scripts rely on its JSON, and tasks store it.
// Paths are relative to the project's root and use slashes.
type Result struct {
	Outcome Outcome   `json:"result"`
	At      time.Time `json:"at"`

	// Base and Head are commits. Content identifies the tree that was tested, uncommitted changes included.
	Base    string `json:"base,omitempty"`
	Head    string `json:"head,omitempty"`
	Content string `json:"content"`

	// BaseVersions has the version that each changed file had on the base. The hooks tell from it whether that was the task's start.
	BaseVersions map[string]worktree.Version `json:"-"`

	// Partial is set if only the related tests were run.
	Partial bool `json:"partial,omitempty"`

	// Stored is set if no test was run, because nothing has changed since the verification at At.
	Stored bool `json:"stored,omitempty"`

	ChangedFiles []string `json:"changed_files"`
	Suites       []Suite  `json:"suites"`

	// TestFiles lists the files in which a test ran, if the runner said so.
	TestFiles []string `json:"test_files"`

	// NewFailures fail now and did not fail on the base. OldFailures fail on both. Flaky tests gave different results on the same code.
	NewFailures []Test `json:"new_failures"`
	OldFailures []Test `json:"old_failures"`
	Flaky       []Test `json:"flaky"`

	// OtherFailures fail now, and could not be shown to be new or old. They make the outcome Failed, and NotMeasured says why.
	OtherFailures []Test `json:"other_failures"`

	// Unrun is the changed code that no test ran.
	Unrun []Span `json:"unrun"`

	// WithoutChange says how the added and edited tests do on the old source, and Fixed names those that fail there and pass now.
	WithoutChange WithoutChange `json:"without_change,omitempty"`
	Fixed         []Test        `json:"fixed"`

	// Unbuilt lists the files of those tests that do not build or load there.
	Unbuilt []string `json:"do_not_build"`

	// WithoutAssertions are the added tests that have no assertion that can fail. Like Stubs, they are read from the source.
	WithoutAssertions []Test `json:"without_assertions"`
	Stubs             []Stub `json:"stubs"`

	// ChangedExpectations are edited tests whose old version fails on the new source. LostTests ran on the base and do not now.
	ChangedExpectations []Test `json:"changed_expectations"`
	LostTests           []Test `json:"lost_tests"`

	// NotMeasured lists the questions that could not be answered.
	NotMeasured []diagnostic.Gap `json:"not_measured"`
}

// A Suite is the result of one suite on the present code.
type Suite struct {
	Path    string  `json:"path"`
	Command string  `json:"command"`
	Outcome Outcome `json:"result"`
	Passed  int     `json:"passed"`
	Failed  int     `json:"failed"`
	Skipped int     `json:"skipped"`

	// Reason is one clause on an outcome that the counts do not explain.
	Reason string `json:"reason,omitempty"`
}

// A Test names one test.
type Test struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Message string `json:"message,omitempty"`

	// Formerly is the name of a changed expectation's old version, if that had another.
	Formerly string `json:"formerly,omitempty"`
}

// A Span is a function or a branch that no test ran. Lines count from 1.
type Span struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`

	// Function is the function that it is or lies in. Whole is set if none of that function ran.
	Function string `json:"function,omitempty"`
	Whole    bool   `json:"whole,omitempty"`
}

// A Stub is a changed line that may stand in for code that is still to be written. Text quotes or describes it.
type Stub struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// WithoutChange is how the added and edited tests do on the old source. It is empty if there are none, or if that was not measured.
type WithoutChange string

// The answers for the old source.
const (
	SomeFail     WithoutChange = "some_fail"
	AllPass      WithoutChange = "all_pass"
	DoesNotBuild WithoutChange = "does_not_build"
)
