package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/rules/jsregexp"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// A Proposal stores a rule that is not approved yet. Its fields are the parameters of store_instinct.
type Proposal struct {
	ID           string   `json:"id" need:"true"`
	Rule         string   `json:"rule" need:"true"`
	Domain       string   `json:"domain"`
	Tags         []string `json:"tags"`
	Triggers     []string `json:"trigger_patterns" doc:"JavaScript regexes"`
	Forbid       []string `json:"forbid" doc:"Or: regexes for added lines"`
	NeedsChange  []string `json:"needs_change" doc:"Or: paths that must change too"`
	MustPass     string   `json:"must_pass" doc:"Or: a command"`
	Before       string   `json:"before" oneof:"commit finish"`
	Paths        []string `json:"paths"`
	Except       []string `json:"except"`
	InComments   bool     `json:"in_comments"`
	Confidence   float64  `json:"confidence" default:"0.6" range:"0 1"`
	Action       string   `json:"action" oneof:"advise ask deny"`
	Scope        string   `json:"scope" oneof:"all project"`
	Tools        []string `json:"tools"`
	MustMatch    []string `json:"must_match"`
	MustNotMatch []string `json:"must_not_match"`
	DryRun       bool     `json:"dry_run" doc:"Only show where it would have fired"`
}

func (p Proposal) apply(s *session.Session, book *instinct.Book) (*Result, error) {
	rule := &instinct.Instinct{MinConfidence: instinct.DefaultThreshold, ApprovedBy: instinct.Auto, CreatedAt: now(), SourceSession: s.ID}
	if old := book.Find(p.ID); old != nil {
		*rule = *old
		rule.UpdatedAt = now()
	} else if book.Has(p.ID) {
		return nil, notInStore(s, p.ID)
	} else if shared, ok := findShared(s, p.ID); ok {
		return nil, fmt.Errorf("%s already has a rule %s; choose another id", shared.SharedIn, p.ID)
	}
	rule.ID = p.ID
	rule.Rule = p.Rule
	rule.Domain = p.Domain
	rule.Tags = p.Tags
	rule.Triggers = p.Triggers
	rule.Forbid, rule.InComments = p.Forbid, p.InComments
	rule.NeedsChange = p.NeedsChange
	rule.MustPass, rule.Before = p.MustPass, p.Before
	rule.Paths, rule.Except = p.Paths, p.Except
	rule.Action = p.Action
	rule.Tools = slices.Clone(p.Tools)
	rule.Confidence = p.Confidence
	rule.Project = ""
	rule.Examples = instinct.Examples{Match: p.MustMatch, NoMatch: p.MustNotMatch}
	rule.ReadAsMeant()
	// Paths and commands belong to one project, unless the user says otherwise.
	if p.Scope == "project" || (p.Scope == "" && rule.Kind() != instinct.Trigger) {
		rule.Project = s.Project.Identity()
	}
	if err := rule.Check(s.Project.Redactor()); err != nil {
		return nil, err
	}
	if p.DryRun {
		examples := words.Count(len(p.MustMatch)+len(p.MustNotMatch), "example")
		return &Result{Message: "Not stored. " + p.ID + " is valid, and was tried on " + examples + "." + warningsFor(book, rule),
			Rule: &Rule{Instinct: rule}, insteadOfWrite: func() error { return nil }}, nil
	}
	result := report(s, "Stored", Rule{Instinct: rule})
	if rule.ApprovedBy != instinct.Human {
		result.Message += " It does nothing until the user approves it: call approve_instinct."
	}
	result.Message += warningsFor(book, rule)
	return result, book.Put(rule)
}

// warningsFor returns warnings about a rule that is valid but probably contains a mistake.
func warningsFor(book *instinct.Book, rule *instinct.Instinct) (text string) {
	for _, trigger := range slices.Concat(rule.Triggers, rule.Forbid) {
		if _, err := jsregexp.Compile(trigger); err != nil {
			text += fmt.Sprintf("\n%s is not a valid regular expression, so it is matched as plain text.", words.Line(trigger, 100))
		}
	}
	for _, other := range book.Rules {
		if other.ID != rule.ID && strings.EqualFold(other.Rule, rule.Rule) {
			text += "\n" + other.ID + " has the same text."
		}
	}
	return text
}

func sharedLibrary(s *session.Session) *Library {
	l := &Library{session: s}
	l.readInstincts(slices.DeleteFunc(instinctSources(s), func(from source) bool { return !from.shared }))
	return l
}

func findShared(s *session.Session, id string) (Rule, bool) {
	rule, err := sharedLibrary(s).Find(id)
	return rule, err == nil
}

// An Approval approves and activates a rule.
type Approval struct {
	ID string `json:"id" need:"true"`

	// Share also moves the rule into the repository.
	Share bool `json:"share" doc:"Also move it into the repository"`
}

func (a Approval) apply(s *session.Session, book *instinct.Book) (*Result, error) {
	if a.Share && book.Has(a.ID) {
		return Sharing{ID: a.ID, approve: true}.apply(s, book)
	}
	if shared, ok := findShared(s, a.ID); ok && (!book.Has(a.ID) || isInEffect(book.Find(a.ID))) {
		if !shared.Ready() {
			return nil, fmt.Errorf("%s is inactive or below its threshold in %s; change it there first", a.ID, shared.SharedIn)
		}
		return &Result{Message: "Approved " + a.ID + " for this project, as long as its text stays the same.", Rule: &shared,
			requests: []approval.Request{shared.sharedRequest()}, insteadOfWrite: func() error { return shared.grant(s) }}, nil
	}
	return revise(s, book, a.ID, "Approved", func(rule *instinct.Instinct) error {
		rule.ApprovedBy, rule.Active = instinct.Human, true
		return nil
	})
}

// A Rejection switches a rule off and lowers its confidence.
type Rejection struct {
	ID string `json:"id" need:"true"`
}

func (r Rejection) apply(s *session.Session, book *instinct.Book) (*Result, error) {
	if shared, ok := findShared(s, r.ID); ok && !isInEffect(book.Find(r.ID)) {
		result := &Result{Message: "Rejected " + r.ID + ": it stays in " + shared.SharedIn + " but does not apply to you.", Rule: &shared,
			insteadOfWrite: func() error { return shared.reject(s) }}
		if shared.Enforces() {
			result.requests = []approval.Request{shared.rejection()}
		}
		return result, nil
	}
	return revise(s, book, r.ID, "Rejected", func(rule *instinct.Instinct) error {
		rule.Active = false
		rule.Shift(-0.3)
		return nil
	})
}

// grant remembers the user's approval of a shared rule, in place of any rejection.
func (r Rule) grant(s *session.Session) error {
	if r.rejected(s) {
		if err := approval.Revoke(s, r.rejection().Subject); err != nil {
			return err
		}
	}
	return approval.Grant(s, []approval.Request{r.sharedRequest()})
}

// reject is the reverse of grant.
func (r Rule) reject(s *session.Session) error {
	if approval.Remembered(s, r.sharedRequest()) {
		if err := approval.Revoke(s, r.sharedRequest().Subject); err != nil {
			return err
		}
	}
	return approval.Grant(s, []approval.Request{r.rejection()})
}

// ForRevoking returns the confirmations needed to withdraw an approval. There are some only
// if that would disable an ask or deny rule that the project shares.
func ForRevoking(s *session.Session, subject string) []approval.Request {
	var enabled []*instinct.Instinct
	for _, rule := range sharedLibrary(s).Rules {
		if rule.sharedRequest().Subject == subject && rule.approved(s) {
			rule.ApprovedBy = instinct.Human
			enabled = append(enabled, rule.Instinct)
		}
	}
	return requestsBetween(enabled, nil)
}

// An Outcome records whether following a rule helped. Its fields are the parameters of record_outcome.
type Outcome struct {
	ID     string  `json:"id" need:"true"`
	Result string  `json:"result" need:"true" oneof:"positive negative neutral"`
	Delta  float64 `json:"delta" need:"true" range:"-1 1"`
	Note   string  `json:"note"`
}

// OutcomeOf builds an Outcome from the sign given on the command line: +, - or ~.
func OutcomeOf(id, sign, note string) (Outcome, error) {
	switch sign {
	case "+", "positive":
		return Outcome{id, "positive", 0.05, note}, nil
	case "-", "negative":
		return Outcome{id, "negative", -0.1, note}, nil
	case "~", "neutral":
		return Outcome{id, "neutral", 0, note}, nil
	}
	return Outcome{}, fmt.Errorf("the outcome must be +, - or '~' (in quotes), not %q", sign)
}

func (o Outcome) apply(s *session.Session, book *instinct.Book) (*Result, error) {
	if (o.Result == "positive" && o.Delta < 0) || (o.Result == "negative" && o.Delta > 0) {
		return nil, fmt.Errorf("delta is added to the confidence, so a %s outcome needs %g, not %g", o.Result, -o.Delta, o.Delta)
	}
	return revise(s, book, o.ID, "Recorded for", func(rule *instinct.Instinct) error {
		rule.Shift(o.Delta)
		rule.Outcomes = append(slices.Clone(rule.Outcomes),
			instinct.Outcome{Timestamp: now(), Result: o.Result, Delta: o.Delta,
				Note: words.Clip(s.Project.Redact(o.Note), 500), Session: s.ID})
		return nil
	})
}

// A Removal deletes an entry, even a broken one.
type Removal struct{ ID string }

func (r Removal) apply(s *session.Session, book *instinct.Book) (*Result, error) {
	if !book.Has(r.ID) {
		return nil, notInStore(s, r.ID)
	}
	book.Remove(r.ID)
	return &Result{Message: "Removed " + r.ID + "."}, nil
}

// A Tuning sets fields of a rule. Its keys are those of TuningFlags.
type Tuning struct {
	ID     string
	Values map[string]string
}

// TuningFlags lists what can be tuned, each with its help.
func TuningFlags() map[string]string {
	return map[string]string{"confidence": "from 0 to 1",
		"min-confidence": "the confidence from which the rule fires",
		"active":         "true or false",
		"rule":           "the rule's text", "action": "advise, ask or deny", "scope": "project (this one) or all"}
}

func (t Tuning) apply(s *session.Session, book *instinct.Book) (*Result, error) {
	if len(t.Values) == 0 {
		return nil, errors.New("nothing to change; `chainguard instinct tune --help` lists the options")
	}
	return revise(s, book, t.ID, "Tuned", func(rule *instinct.Instinct) error {
		terms := rule.Terms()
		for name, value := range t.Values {
			if !tune(s, rule, name, strings.TrimSpace(value)) {
				return fmt.Errorf("--%s must be %s, not %q", name, TuningFlags()[name], value)
			}
		}
		if rule.Terms() != terms {
			return rule.Check(s.Project.Redactor())
		}
		return rule.Validate()
	})
}

func tune(s *session.Session, rule *instinct.Instinct, name, value string) (ok bool) {
	number := func() float64 {
		parsed, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return math.NaN() // Validate reports NaN as an error that names the field
		}
		return parsed
	}
	switch name {
	case "confidence":
		rule.Confidence = number()
	case "min-confidence":
		rule.MinConfidence = number()
	case "active":
		active, err := strconv.ParseBool(value)
		rule.Active = active
		return err == nil
	case "rule":
		rule.Rule = value
	case "action":
		rule.Action = strings.ToLower(value)
	case "scope":
		rule.Project, ok = map[string]string{"project": s.Project.Identity(), "all": ""}[value]
		return ok
	}
	return true
}
