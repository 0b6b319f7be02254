// Package instinct defines instincts, the rules that the agent learns: their format, their
// file and how they are matched.
package instinct

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/jsregexp"
)

// The actions. Ask and Deny stop a tool call before it runs.
const (
	Advise = "advise"
	Ask    = "ask"
	Deny   = "deny"
)

// The values of ApprovedBy.
const (
	Human = "human"
	Auto  = "auto"
)

// DefaultThreshold is the default value of MinConfidence.
const DefaultThreshold = 0.5

const defaultDomain = "general"

// An Instinct is one entry of the store. The fields from Action to Examples
// are our additions to MCP Context Provider's format.
type Instinct struct {
	ID            string    `yaml:"id" json:"id"`
	Rule          string    `yaml:"rule" json:"rule"`
	Domain        string    `yaml:"domain" json:"domain"`
	Tags          []string  `yaml:"tags" json:"tags"`
	Triggers      []string  `yaml:"trigger_patterns,omitempty" json:"trigger_patterns"`
	Action        string    `yaml:"action,omitempty" json:"action"`
	Project       string    `yaml:"project,omitempty" json:"project,omitempty"`
	Tools         []string  `yaml:"tools,omitempty" json:"tools,omitempty"`
	Paths         []string  `yaml:"paths,omitempty" json:"paths,omitempty"`
	Except        []string  `yaml:"except,omitempty" json:"except,omitempty"`
	Forbid        []string  `yaml:"forbid,omitempty" json:"forbid,omitempty"`
	InComments    bool      `yaml:"in_comments,omitempty" json:"in_comments,omitempty"`
	NeedsChange   []string  `yaml:"needs_change,omitempty" json:"needs_change,omitempty"`
	MustPass      string    `yaml:"must_pass,omitempty" json:"must_pass,omitempty"`
	Before        string    `yaml:"before,omitempty" json:"before,omitempty"`
	Examples      Examples  `yaml:"examples,omitempty" json:"examples,omitzero"`
	Confidence    float64   `yaml:"confidence" json:"confidence"`
	MinConfidence float64   `yaml:"min_confidence" json:"min_confidence"`
	UsageCount    int       `yaml:"usage_count" json:"usage_count"`
	ApprovedBy    string    `yaml:"approved_by" json:"approved_by"`
	Active        bool      `yaml:"active" json:"active"`
	CreatedAt     string    `yaml:"created_at,omitempty" json:"created_at,omitempty"`
	UpdatedAt     string    `yaml:"updated_at,omitempty" json:"updated_at,omitempty"`
	SourceSession string    `yaml:"source_session,omitempty" json:"source_session,omitempty"`
	Outcomes      []Outcome `yaml:"outcome_log" json:"outcome_log,omitempty"`
}

// Examples are prompts, commands, paths or added lines that test a rule.
type Examples struct {
	Match   []string `yaml:"match,omitempty" json:"match,omitempty"`
	NoMatch []string `yaml:"no_match,omitempty" json:"no_match,omitempty"`
}

// An Outcome records whether following a rule helped on one occasion.
type Outcome struct {
	Timestamp string  `yaml:"timestamp" json:"timestamp"`
	Result    string  `yaml:"result" json:"result"`
	Delta     float64 `yaml:"delta_confidence" json:"delta_confidence"`
	Note      string  `yaml:"note,omitempty" json:"note,omitempty"`
	Session   string  `yaml:"session_id,omitempty" json:"session_id,omitempty"`
}

// Ready reports whether the rule is active and confident enough to apply, provided that it is approved.
func (i *Instinct) Ready() bool { return i.Active && i.Confidence >= i.MinConfidence }

// Enforces reports whether the rule's action is ask or deny.
func (i *Instinct) Enforces() bool { return i.Action == Ask || i.Action == Deny }

// Shift adds delta to the confidence and clamps it to [0, 1]. It rounds so that 0.7 - 0.2
// does not fall just below a threshold of 0.5.
func (i *Instinct) Shift(delta float64) {
	i.Confidence = math.Round(min(1, max(0, i.Confidence+delta))*1e6) / 1e6
}

// Terms encodes the fields that the user approves: those that decide what the rule says and when it applies.
func (i *Instinct) Terms() string {
	terms := []any{i.Rule, i.Triggers, i.Action, i.Project, strings.Join(i.Tools, "\n")}
	if added := i.changeTerms(); len(added) > 0 { // without them, an approval from an earlier release stays valid
		terms = append(terms, added)
	}
	encoded, _ := json.Marshal(terms) // strings always marshal
	return string(encoded)
}

// Conditions encodes when the rule fires in a project, whatever it says and does then.
func (i *Instinct) Conditions() string {
	conditions := *i
	conditions.Rule, conditions.Action, conditions.Project = "", "", ""
	return conditions.Terms()
}

// Line is the rule's text on one line.
func (i *Instinct) Line() string { return words.Line(i.Rule, math.MaxInt) }

// Describe formats the rule's terms for the user, without truncating anything.
func (i *Instinct) Describe() string {
	const whole = math.MaxInt
	text := fmt.Sprintf("  %s (%s, %s): %s", i.ID, i.Action, words.Line(cmp.Or(i.Project, "all projects"), whole), i.Line())
	for _, trigger := range i.Triggers {
		text += "\n    when: " + words.Line(trigger, whole)
	}
	if len(i.Tools) > 0 {
		text += "\n    only for: " + words.Line(strings.Join(i.Tools, ", "), whole)
	}
	for _, term := range i.changeTerms() {
		text += "\n    " + words.Line(term, whole)
	}
	return text
}

// Validate returns an error for the first field that is invalid.
func (i *Instinct) Validate() error {
	const maxRuleBytes = 2000
	switch count := len(strings.Fields(i.Rule)); {
	case i.ID == "" || i.ID != Slug(i.ID):
		return fmt.Errorf("id must be kebab-case of at most %d characters, such as %q", maxIDLength, cmp.Or(Slug(i.ID), "use-pnpm"))
	case count == 0:
		return errors.New("rule is missing; say in a sentence what to do")
	case count > 120 || (count < 5 && len(i.Triggers) > 0 && !strings.ContainsFunc(i.Rule, isDenseScript)):
		return errorIn("rule", "rule must have 5 to 120 words, not %d", count)
	case len(i.Rule) > maxRuleBytes:
		return errorIn("rule", "rule must have at most %d bytes", maxRuleBytes)
	case !(i.Confidence >= 0 && i.Confidence <= 1):
		return errorIn("confidence", "confidence must be a number from 0 to 1")
	case !(i.MinConfidence >= 0 && i.MinConfidence <= 1):
		return errorIn("min_confidence", "min_confidence must be a number from 0 to 1")
	case i.ApprovedBy != Human && i.ApprovedBy != Auto:
		return errorIn("approved_by", "approved_by must be human or auto")
	case i.Action != Advise && !i.Enforces():
		return errorIn("action", "action must be advise, ask or deny")
	}
	return i.validateKind()
}

// isDenseScript reports whether a letter is from a script in which a whole sentence may have few spaces or none.
func isDenseScript(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// Texts returns every text of the rule that its author wrote.
func (i *Instinct) Texts() []string {
	return slices.Concat([]string{i.Rule, i.Domain, i.MustPass}, i.Tags, i.Triggers, i.Tools, i.Paths, i.Except, i.Forbid, i.NeedsChange,
		i.Examples.Match, i.Examples.NoMatch)
}

// Check validates a rule that is about to be stored. In addition to [Instinct.Validate], it requires
// that the rule contains no secret and that its triggers agree with its examples.
func (i *Instinct) Check(redactor *redact.Redactor) error {
	if err := i.Validate(); err != nil {
		return err
	}
	for _, text := range i.Texts() {
		if clean := redactor.Text(text); clean != text {
			return fmt.Errorf("a rule must not contain a secret; remove it from %q", words.Line(clean, 200))
		}
	}
	if i.Kind() != Trigger {
		return i.checkChangeExamples()
	}
	// Every example is matched as a Bash command. That also works for prompts and paths.
	matcher := i.Matcher()
	matcher.tools = nil
	for n, example := range slices.Concat(i.Examples.Match, i.Examples.NoMatch) {
		trigger, err := matcher.Match(activity.Activity{Tool: "Bash", Text: example}.View())
		switch wanted := n < len(i.Examples.Match); {
		case err != nil:
			return err
		case wanted && trigger == "":
			return fmt.Errorf("no trigger pattern matches the example %q", words.Line(example, 200))
		case !wanted && trigger != "":
			return fmt.Errorf("the pattern %s matches %q, which must not match", trigger, words.Line(example, 200))
		}
	}
	return nil
}

const maxIDLength = 100

// Slug converts text to a kebab-case id. Of the letters beyond ASCII, it keeps those of scripts such as Chinese.
func Slug(text string) string {
	slug := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r > unicode.MaxASCII && !isDenseScript(r)) || (!unicode.IsLetter(r) && !unicode.IsDigit(r))
	}), "-")
	return strings.TrimRight(strings.ToValidUTF8(slug[:min(len(slug), maxIDLength)], ""), "-")
}

// A Matcher holds a rule's compiled triggers.
type Matcher struct {
	rule     *Instinct
	tools    []string
	compiled []*jsregexp.Pattern
}

// Matcher returns a matcher, which compiles each trigger when it first needs it.
func (i *Instinct) Matcher() *Matcher {
	return &Matcher{rule: i, tools: i.Tools, compiled: make([]*jsregexp.Pattern, len(i.Triggers))}
}

// Match returns the first trigger that matches, or "". It returns an error if a trigger timed out and no other matched.
func (m *Matcher) Match(view activity.View) (trigger string, err error) {
	if _, fits := activity.Fits(m.tools, view.Names); len(m.tools) > 0 && !fits {
		return "", nil
	}
	for n, trigger := range m.rule.Triggers {
		if m.compiled[n] == nil {
			m.compiled[n] = jsregexp.OrPlain(trigger)
		}
		found, slow := m.find(n, view)
		if found {
			return trigger, nil
		}
		if slow != nil {
			err = fmt.Errorf("rule %s, pattern %s: %w", m.rule.ID, words.Line(trigger, 100), slow)
		}
	}
	return "", err
}

// find reports whether trigger n matches. It is stricter for ask and deny rules than for advice: text that a
// command only mentions does not count, nor does a match that accidentally spans two commands.
func (m *Matcher) find(n int, view activity.View) (bool, error) {
	strict := m.rule.Enforces()
	trigger := m.rule.Triggers[n]
	// A rule that names a tool such as Grep is about what that tool is told.
	mentionsCount := view.Names[0] != "Bash" && view.Names[0] != "PowerShell" &&
		(m.rule.InComments || (len(m.rule.Tools) > 0 && !slices.Contains([]string{"Edit", "MultiEdit", "Write"}, view.Names[0])))
	for _, text := range view.Texts {
		if strict && text.Chain && !strings.Contains(trigger, "&&") && !strings.Contains(trigger, ";") {
			continue
		}
		counts := func(start, end int) bool { return !strict || mentionsCount || !text.Mentioned(start, end) }
		found, err := m.compiled[n].Find(text.Body, counts)
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}
