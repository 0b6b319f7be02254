package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/scope"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// InForce is a rule that applies now.
type InForce struct {
	Rule

	// Approved is false for an ask or deny rule of the repository that the user has not reviewed. Such a rule
	// only asks: none of its text may reach the model, not even its id, and its command is never run.
	Approved bool
}

// Refuses reports whether the rule stops a call without asking.
func (r InForce) Refuses() bool { return r.Approved && r.Action == instinct.Deny }

// CallRequest is what the user is asked about a call that the rule objects to. A client that cannot
// ask gives the question to the model, so that of an unapproved rule quotes nothing.
func (r InForce) CallRequest(s *session.Session) approval.Request {
	request := approval.Request{Kind: "rule", Subject: r.ID, Question: "Allow this call? Your rule " + r.ID + " says: " + r.Line()}
	if !r.Approved {
		request.Question = "Allow this call? It goes against a rule of this repository that you have not approved yet. " +
			"To review the rules, run: " + s.Project.Command() + " trust"
	}
	return request
}

// ForUser quotes an unapproved rule. It must go where only the user reads it.
func (r InForce) ForUser() string {
	return fmt.Sprintf("the repository's rule %s, which you have not approved, says: %s", r.ID, r.Line())
}

func inForce(s *session.Session, rules []Rule) (found []InForce) {
	for _, rule := range rules {
		state := rule.State(s)
		if state == Live || (state == Unapproved && rule.SharedIn != "" && rule.Enforces() && rule.Ready()) {
			found = append(found, InForce{rule, state == Live})
		}
	}
	return found
}

func approvedOnly(rules []InForce) []InForce {
	return slices.DeleteFunc(rules, func(rule InForce) bool { return !rule.Approved })
}

// OnceEach keeps, of the results that versions of one rule gave for the same place, that of the strictest approved version.
// Two rules are versions of one if they have the same id, or object to the same things.
func OnceEach[T any](results []T, of func(T) (rule InForce, place string)) []T {
	strength := func(rule InForce) int {
		rank := slices.Index([]string{instinct.Advise, instinct.Ask, instinct.Deny}, rule.Action)
		if rule.Approved && rule.Enforces() {
			rank += 2
		}
		return rank
	}
	var kept []T
	at := map[string]int{}
	for _, result := range results {
		rule, place := of(result)
		byID, byTerms := place+"\x00"+rule.ID, place+"\x00"+rule.Conditions()
		if rule.Kind() == instinct.Trigger && !rule.WatchesEdits() {
			byTerms += strings.ToLower(rule.Line()) // one command may call for several pieces of advice
		}
		n, seen := at[byID]
		if !seen {
			n, seen = at[byTerms]
		}
		if !seen {
			n, kept = len(kept), append(kept, result)
		} else if earlier, _ := of(kept[n]); strength(rule) > strength(earlier) {
			kept[n] = result
		}
		at[byID], at[byTerms] = n, n
	}
	return kept
}

// AboutChanges returns the rules in force that are judged on what changed: those of the given kinds, or else all.
// A rule that watches edits counts as one that forbids. It is quick if there are none.
func AboutChanges(s *session.Session, kinds ...string) []InForce {
	if !s.Project.Config.Rules.Instincts {
		return nil
	}
	var rules []Rule
	for kind, encoded := range guardIndex(s).lines(changeLine) {
		if len(kinds) > 0 && !slices.Contains(kinds, kind) {
			continue
		}
		if rule := (Rule{}); json.Unmarshal([]byte(encoded), &rule) == nil && rule.Instinct != nil {
			rules = append(rules, rule)
		}
	}
	return inForce(s, rules)
}

// InCommit returns the active rules that the repository shares in a commit, and the reason for each rule or file that is left out.
func InCommit(ctx context.Context, s *session.Session, commit string) (rules []InForce, problems []string, err error) {
	if commit == "" {
		return nil, nil, nil
	}
	tree := s.Project.Tree
	listing, err := tree.Ask(ctx, "ls-tree", "-z", "--name-only", commit, "--", sharedFolder+"/", sharedFolder+"/instincts/")
	if err != nil {
		return nil, nil, err
	}
	isOtherFile := func(path string) bool { return !strings.HasSuffix(path, instinctSuffix) }
	files, err := tree.ContentIn(ctx, commit, slices.DeleteFunc(strings.Split(listing, "\x00"), isOtherFile)...)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		found, wrong := parseShared(path, files[path])
		problems = append(problems, wrong...)
		for _, rule := range found {
			rules = append(rules, InForce{rule, rule.approved(s)})
		}
	}
	return rules, problems, err
}

func parseShared(path string, content []byte) (rules []Rule, problems []string) {
	if content == nil {
		return nil, []string{path + " is too large to be read"}
	}
	book, err := instinct.Parse(path, string(textfile.Decode(content)))
	if err != nil {
		return nil, []string{path + ": " + strings.TrimPrefix(err.Error(), path+": ")}
	}
	for _, rule := range book.Rules {
		if rule.Ready() {
			rules = append(rules, Rule{Instinct: rule, SharedIn: path})
		}
	}
	return rules, book.LeftOut
}

// SharedNow returns the active rules in the files of the worktree, approved or not.
func SharedNow(s *session.Session) []Rule {
	return slices.DeleteFunc(sharedLibrary(s).Rules, func(rule Rule) bool { return !rule.Ready() })
}

// StrayPaths names the paths of rules that match no file of the project, the usual cause of a rule that never fires.
func StrayPaths(ctx context.Context, root string, rules ...Rule) (warnings []string) {
	list := sync.OnceValues(func() ([]string, error) { return worktree.Files(ctx, root) })
	for _, rule := range rules {
		for _, pattern := range rule.Paths {
			files, err := list()
			if err == nil && !slices.ContainsFunc(files, func(file string) bool { return scope.MatchListed([]string{pattern}, file) }) {
				warnings = append(warnings, "rule "+rule.ID+": no file of the project matches "+words.Line(pattern, 100))
			}
		}
	}
	return warnings
}
