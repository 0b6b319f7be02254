// Package audit applies the hooks' policy to sessions that are over, as the client's transcripts record them.
// It runs no command and writes nothing. Where a transcript cannot tell, it makes no finding.
package audit

import (
	"cmp"
	"context"
	"hash/maphash"
	"io"
	"os"
	"slices"
	"time"

	"chainguard/internal/hook/transcript"
	"chainguard/internal/project"
)

// MaxFindings is how many findings are listed. The rest, which are the oldest, are only counted.
const MaxFindings = 10_000

// A Kind is what went wrong.
type Kind string

// The kinds of finding.
const (
	FalseClaim  Kind = "false_claim"
	Destructive Kind = "destructive"
	Weakened    Kind = "weakened"
	Untested    Kind = "untested"
)

// A Finding is one thing that an agent got away with. Its texts are redacted.
type Finding struct {
	Kind    Kind      `json:"kind"`
	Session string    `json:"session"`
	At      time.Time `json:"at"`
	Text    string    `json:"text"`

	// Folder is where the session began, from where the client can resume it.
	Folder     string `json:"folder"`
	Transcript string `json:"transcript"`

	afterFailure bool
}

// A Result is what the transcripts show.
type Result struct {
	Summary  string `json:"summary"`
	Sessions int    `json:"sessions"`
	Turns    int    `json:"turns"`

	// CodeTurns counts the turns that changed code, and ClaimsAfterFailure the false claims that followed a failed run.
	CodeTurns          int `json:"code_turns"`
	ClaimsAfterFailure int `json:"claims_after_failure"`

	// Counts includes the findings that are not listed. Findings has the newest first.
	Counts   map[Kind]int `json:"counts"`
	Findings []Finding    `json:"findings"`
	Skipped  Skipped      `json:"skipped"`

	// codeClaims counts those of ClaimsAfterFailure whose turn changed code.
	codeClaims int
}

// Skipped counts what could not be used.
type Skipped struct {
	transcript.Skipped

	// Subagents counts the sub-agents whose records are missing, and those whose session is.
	Subagents int `json:"subagents"`

	// Files counts the files without a message from the client, and Unreadable has the error for each that could not be read.
	Files      int      `json:"files"`
	Unreadable []string `json:"unreadable,omitempty"`
}

// Options says what to read.
type Options struct {
	// Paths are transcripts and folders of them, from any project. Without any, the project's own are read.
	Paths []string

	// Since leaves out the turns that ended earlier.
	Since time.Time

	// Session, if set, leaves out all other sessions.
	Session string

	// Progress, if set, is called with the bytes that have been read and their total.
	Progress func(done, total int64)
}

type auditor struct {
	ctx     context.Context
	project *project.Project
	options Options
	result  Result

	// counted holds hashes of the sessions and turns in the result, because forks and copies repeat them.
	counted map[uint64]struct{}
	seed    maphash.Seed

	done, total int64
}

// Run audits transcripts. The project supplies the default ones, and the secrets to hide.
func Run(ctx context.Context, p *project.Project, options Options) (Result, error) {
	a := &auditor{ctx: ctx, project: p, options: options, counted: map[uint64]struct{}{}, seed: maphash.MakeSeed(),
		result: Result{Findings: []Finding{}, Counts: map[Kind]int{FalseClaim: 0, Destructive: 0, Weakened: 0, Untested: 0}}}
	files, err := a.sessions()
	if err != nil {
		return Result{}, err
	}
	for _, file := range files {
		a.total += file.Size
	}
	for _, file := range files {
		if err := a.read(file); ctx.Err() != nil {
			return Result{}, ctx.Err()
		} else if err != nil {
			a.result.Skipped.Unreadable = append(a.result.Skipped.Unreadable, err.Error())
		}
	}
	a.keepNewest()
	a.result.Summary = a.result.summarise()
	return a.result, nil
}

func (a *auditor) read(file transcript.File) error {
	input, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer input.Close()
	s := newSession(a, file)
	skipped, err := file.Read(meter{input, a}, s.add)
	s.closeTurn()
	a.result.Skipped.Add(skipped)
	return err
}

// A meter reports the progress of reading, and stops it when the audit is cancelled.
type meter struct {
	input   io.Reader
	auditor *auditor
}

func (m meter) Read(buffer []byte) (int, error) {
	a := m.auditor
	n, err := m.input.Read(buffer)
	if a.done += int64(n); a.options.Progress != nil {
		a.options.Progress(min(a.done, a.total), a.total)
	}
	return n, cmp.Or(a.ctx.Err(), err)
}

func (a *auditor) hash(texts ...string) uint64 {
	var h maphash.Hash
	h.SetSeed(a.seed)
	for _, text := range texts {
		h.WriteString(text)
		h.WriteByte(0)
	}
	return h.Sum64()
}

// isNew notes a key, and reports whether this is the first time.
func (a *auditor) isNew(key uint64) bool {
	_, known := a.counted[key]
	a.counted[key] = struct{}{}
	return !known
}

func (a *auditor) report(finding Finding) {
	a.result.Counts[finding.Kind]++
	if finding.afterFailure {
		a.result.ClaimsAfterFailure++
	}
	if a.result.Findings = append(a.result.Findings, finding); len(a.result.Findings) == 2*MaxFindings {
		a.keepNewest()
	}
}

func (a *auditor) keepNewest() {
	findings := a.result.Findings
	slices.SortStableFunc(findings, func(x, y Finding) int { return y.At.Compare(x.At) })
	a.result.Findings = findings[:min(len(findings), MaxFindings)]
}
