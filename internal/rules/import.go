package rules

import (
	"fmt"
	"os"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/session"
)

// An Import adds the rules of another file whose ids are not in the store yet. Existing rules are not changed.
type Import struct {
	File string

	// AsCandidates imports every rule as unapproved. It is set when no user is there to confirm the file's approvals.
	AsCandidates bool

	DryRun bool
}

// Imported lists rule ids by what the import did with them.
type Imported struct {
	Added []string `json:"added"`

	// Skipped lists the ids that are already in the store.
	Skipped  []string `json:"skipped"`
	Problems []string `json:"problems"`
}

func (i Import) apply(s *session.Session, book *instinct.Book) (*Result, error) {
	if _, err := os.Stat(i.File); err != nil {
		return nil, err
	}
	from, err := instinct.Read(i.File)
	if err != nil {
		return nil, err
	}
	imported := &Imported{Added: []string{}, Skipped: []string{}, Problems: append([]string{}, from.Problems...)}
	demoted := 0
	for _, rule := range from.Rules {
		if book.Has(rule.ID) {
			imported.Skipped = append(imported.Skipped, rule.ID)
			continue
		}
		if err := rule.Check(s.Project.Redactor()); err != nil {
			imported.Problems = append(imported.Problems, fmt.Sprintf("rule %s is left out: %v", rule.ID, err))
			continue
		}
		candidate := *rule
		if err = book.Adopt(from, rule.ID); err == nil && i.AsCandidates && rule.ApprovedBy == instinct.Human {
			candidate.ApprovedBy = instinct.Auto
			candidate.Active = false
			demoted++
			err = book.Put(&candidate)
		}
		if err != nil {
			return nil, err
		}
		imported.Added = append(imported.Added, rule.ID)
	}
	result := &Result{Message: i.summary(imported, demoted), Imported: imported}
	if i.DryRun || len(imported.Added) == 0 {
		result.insteadOfWrite = func() error { return nil }
	}
	return result, nil
}

func (i Import) summary(imported *Imported, demoted int) string {
	verb := "Added "
	if i.DryRun {
		verb = "Would add "
	}
	lines := []string{strings.TrimSuffix(verb+words.Count(len(imported.Added), "rule")+": "+strings.Join(imported.Added, ", "), ": ")}
	if len(imported.Skipped) > 0 {
		lines = append(lines, "Already in the store, and left as they are: "+strings.Join(imported.Skipped, ", "))
	}
	if demoted > 0 {
		lines = append(lines, fmt.Sprintf("The user did not confirm the file's approvals (%d), so those rules are candidates; "+
			"`chainguard instinct approve ID...` activates them.", demoted))
	}
	return strings.Join(append(lines, imported.Problems...), "\n")
}

// Candidates adds rules from an outside source whose ids are not in the store yet. They
// are always stored as unapproved.
type Candidates []*instinct.Instinct

func (c Candidates) apply(_ *session.Session, book *instinct.Book) (*Result, error) {
	for _, rule := range c {
		if candidate := *rule; !book.Has(rule.ID) {
			candidate.ApprovedBy = instinct.Auto
			candidate.Active = false
			candidate.CreatedAt = now()
			if err := book.Put(&candidate); err != nil {
				return nil, err
			}
		}
	}
	return &Result{}, nil
}
