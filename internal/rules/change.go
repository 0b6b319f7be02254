package rules

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// A Change is a modification of the user's store of instincts. The hook that asks for approval and the tool or
// command that applies it build the same value, so both compute the same approval requests.
type Change interface {
	// apply modifies the book in memory and describes the result.
	apply(s *session.Session, book *instinct.Book) (*Result, error)
}

// A Result describes what a change did.
type Result struct {
	Message string `json:"message"`
	Rule    *Rule  `json:"instinct,omitempty"`
	*Imported

	// requests are the approvals that the change needs. apply sets only those that [requestsBetween] cannot find.
	requests []approval.Request

	// insteadOfWrite, if set, is called instead of writing the store.
	insteadOfWrite func() error

	// beforeWrite, if set, is called just before the store is written. The store is left as it was if it fails.
	beforeWrite func() error

	// moved is the rule that leaves the store but stays in effect.
	moved *instinct.Instinct
}

// An Approver returns nil if the user has approved the requests.
type Approver func([]approval.Request) error

func plan(s *session.Session, book *instinct.Book, change Change) (*Result, error) {
	before := slices.Clone(book.Rules)
	result, err := change.apply(s, book)
	if err == nil {
		before = slices.DeleteFunc(before, func(rule *instinct.Instinct) bool { return rule == result.moved })
		result.requests = append(result.requests, requestsBetween(before, book.Rules)...)
	}
	return result, err
}

func preview(s *session.Session, change Change) (*Result, error) {
	book, err := instinct.Read(Store(s).File)
	if err != nil {
		return nil, fmt.Errorf("%w. Nothing was changed; fix the file first", err)
	}
	return plan(s, book, change)
}

// Requests returns the approvals that a change needs. It returns nil for a change that will fail anyway.
func Requests(s *session.Session, change Change) []approval.Request {
	result, err := preview(s, change)
	if err != nil {
		return nil
	}
	return result.requests
}

// Apply makes a change. The user is asked before the store is locked, so the change is computed
// again under the lock, and fails if it then needs any further approval.
func Apply(s *session.Session, change Change, approve Approver) (*Result, error) {
	result, err := preview(s, change)
	if err != nil {
		return nil, err
	}
	approved := result.requests
	if err := approve(approved); err != nil {
		return nil, err
	}
	if result.insteadOfWrite != nil {
		return result, result.insteadOfWrite()
	}
	err = instinct.Edit(Store(s).File, func(book *instinct.Book) (err error) {
		if result, err = plan(s, book, change); err != nil {
			return err
		}
		for _, request := range result.requests {
			if !slices.Contains(approved, request) {
				return errors.New("the rule store changed while waiting for approval, so nothing was done; try again")
			}
		}
		if result.beforeWrite != nil {
			return result.beforeWrite()
		}
		return nil
	})
	return result, err
}

// requestsBetween decides which differences between two sets of rules need the user's approval: those
// that activate new or changed text, and those that disable an ask or deny rule.
func requestsBetween(before, after []*instinct.Instinct) (requests []approval.Request) {
	ask := func(question string, rule *instinct.Instinct) {
		requests = append(requests, approval.Request{Kind: "instinct", Subject: rule.ID,
			Content: question + rule.Terms(), Question: question + "\n" + rule.Describe()})
	}
	earlier, later := byID(before), byID(after)
	for _, rule := range after {
		switch old := earlier[rule.ID]; {
		case rule == old || rule.ApprovedBy != instinct.Human:
		case old == nil || old.ApprovedBy != instinct.Human || (rule.Active && !old.Active):
			ask("Approve this rule?", rule)
		case old.Terms() != rule.Terms():
			ask("Replace the approved rule\n"+old.Describe()+"\nwith this one?", rule)
		}
	}
	for _, old := range before {
		if old.Enforces() && isInEffect(old) && !isInEffect(later[old.ID]) {
			ask("Stop enforcing this rule?", old)
		}
	}
	return requests
}

func byID(rules []*instinct.Instinct) map[string]*instinct.Instinct {
	found := make(map[string]*instinct.Instinct, len(rules))
	for _, rule := range rules {
		found[rule.ID] = rule
	}
	return found
}

func isInEffect(rule *instinct.Instinct) bool {
	return rule != nil && rule.ApprovedBy == instinct.Human && rule.Ready()
}

func now() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

// revise applies change to a copy of one of the user's rules and puts the copy in the
// book. done is the verb for the result's message, such as "Approved".
func revise(s *session.Session, book *instinct.Book, id, done string, change func(*instinct.Instinct) error) (*Result, error) {
	old := book.Find(id)
	if old == nil {
		return nil, notInStore(s, id)
	}
	rule := *old
	rule.UpdatedAt = now()
	if err := change(&rule); err != nil {
		return nil, err
	}
	return report(s, done, Rule{Instinct: &rule}), book.Put(&rule)
}

func notInStore(s *session.Session, id string) error {
	shared, err := Load(s).Find(id)
	if err != nil {
		return err
	}
	return fmt.Errorf("%s is shared by the project; change it in %s", id, shared.SharedIn)
}

func report(s *session.Session, done string, rule Rule) *Result {
	message := fmt.Sprintf("%s %s: %s, confidence %g.", done, rule.ID, rule.State(s), rule.Confidence)
	if rule.Active && !rule.Ready() {
		message += fmt.Sprintf(" It applies only at a confidence of %g or more; `chainguard instinct tune` changes either number.",
			rule.MinConfidence)
	}
	return &Result{Message: message, Rule: &rule}
}
