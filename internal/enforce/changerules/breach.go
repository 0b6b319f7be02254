// Package changerules applies the rules that are judged on what changed: before an
// edit or a commit, after any call, when a task is reviewed, and to a branch.
package changerules

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// CheckName is the check of a rule's findings.
const CheckName = "rule"

const idPrefix = "rule-"

// A Breach is one place where a change breaks a rule.
type Breach struct {
	Rule rules.InForce
	Path string

	// Line and Excerpt are set for a forbidden line.
	Line    int
	Excerpt string
	source  string

	// Fact says what is wrong, and Remedy what to do. Both may quote the rule.
	Fact, Remedy string
}

// place tells apart the breaches of one rule. Only a forbidden line can occur more than once in a change.
func (b Breach) place() string {
	if b.Line == 0 {
		return ""
	}
	return b.Path + "\x00" + b.source
}

// ID identifies the breach across edits, as an open item.
func (b Breach) ID() string { return idPrefix + task.ItemID(b.Rule.ID+"\x00"+b.place()) }

// Finding describes the breach. Of a rule that is not approved, it quotes nothing.
func (b Breach) Finding() diagnostic.Finding {
	finding := diagnostic.Finding{Check: CheckName, Path: b.Path, Line: b.Line, Excerpt: b.Excerpt, Kind: b.Rule.Kind(),
		Message: "this goes against a rule of the repository that the user has not approved", Certain: b.Rule.Action == instinct.Deny}
	if b.Rule.Approved {
		finding.Name = b.Rule.ID
		finding.Message = fmt.Sprintf("%s. Rule %s%s: %s", b.Fact, b.Rule.ID, b.Rule.Origin(), b.Rule.Line())
	}
	return finding
}

func (b Breach) String() string { return b.Finding().String() }

// Describe returns a text for each breach. Only the first of a rule repeats what the rule says.
func Describe(breaches []Breach) (texts []string) {
	for n, b := range breaches {
		text := b.String()
		if b.Rule.Approved && slices.ContainsFunc(breaches[:n], func(other Breach) bool { return other.Rule.ID == b.Rule.ID }) {
			text = fmt.Sprintf("%s: %s. Rule %s", b.Finding().Position(), b.Fact, b.Rule.ID)
		}
		texts = append(texts, words.Line(text, 600))
	}
	return texts
}

// tellUser shows a breach of an unapproved rule. Only a hook has a channel that the model does not read.
func (b Breach) tellUser(s *session.Session) {
	if s.InHook {
		s.Warn(fmt.Sprintf("%s: %s; %s", b.Finding().Position(), b.Fact, b.Rule.ForUser()))
	}
}

func onceEach(breaches []Breach) []Breach {
	return rules.OnceEach(breaches, func(b Breach) (rules.InForce, string) {
		if b.Line == 0 {
			return b.Rule, b.Rule.Kind()
		}
		return b.Rule, b.Finding().Position()
	})
}

// forbiddenLines judges files by the rules that forbid lines.
func forbiddenLines(ctx context.Context, s *session.Session, inForce []rules.InForce, files []breach.File) (breaches []Breach, err error) {
	for _, rule := range inForce {
		lines, ruleErr := rule.Spec().AddedLines(ctx, files, s.Project.Redact)
		if ruleErr != nil && rule.Approved {
			err = errors.Join(err, fmt.Errorf("rule %s is not fully checked: %w", rule.ID, ruleErr))
		}
		for _, line := range lines {
			excerpt := line.Excerpt(s.Project.Redact)
			breaches = append(breaches, Breach{Rule: rule, Path: line.Path, Line: line.Number, Excerpt: excerpt, source: line.Text,
				Fact: "`" + excerpt + "` is not allowed here", Remedy: "Do what the rule says."})
		}
	}
	return breaches, err
}

// missingChange judges files by a rule that may need a second change.
func missingChange(rule rules.InForce, files []breach.File) (Breach, bool) {
	paths := rule.Spec().Unaccompanied(files)
	if len(paths) == 0 {
		return Breach{}, false
	}
	return Breach{Rule: rule, Path: paths[0], Remedy: "Make that change.",
		Fact: "this change needs one in " + words.Line(strings.Join(rule.NeedsChange, " or "), 200)}, true
}

// withoutIgnored leaves out the files that git ignores, which are no part of a change. Triggers apply to every file.
func withoutIgnored(ctx context.Context, tree worktree.Tree, breaches []Breach) []Breach {
	ignored := map[string]bool{}
	return slices.DeleteFunc(breaches, func(b Breach) bool {
		if _, asked := ignored[b.Path]; !asked {
			ignored[b.Path] = tree.Ignored(ctx, b.Path)
		}
		return ignored[b.Path] && b.Rule.Kind() != instinct.Trigger
	})
}

// mayBeMoving reports whether the line is one that the repository has already. A move
// often adds a line before it removes it, so only the end of the turn can tell it from a copy.
func (b Breach) mayBeMoving(ctx context.Context, tree worktree.Tree) bool {
	has := func(where ...string) bool {
		search := []string{"grep", "--quiet", "--fixed-strings", "-I", "-e", b.source}
		_, err := tree.Ask(ctx, slices.Concat(search, where, []string{"*" + path.Ext(b.Path)})...)
		return err == nil
	}
	return has("HEAD", "--") || has("--untracked", "--", ":(exclude,literal)"+b.Path)
}

// WaiverRequest returns what the user must approve before an open item is waived, if it is the breach of a rule.
func WaiverRequest(t *task.Task, id string) (approval.Request, bool) {
	question := "Let the agent's change break one of your rules?\n" + t.Entry(task.Breach, id)
	return approval.Request{Kind: "waiver", Subject: t.ID + " " + id, Question: strings.TrimSpace(question)}, strings.HasPrefix(id, idPrefix)
}
