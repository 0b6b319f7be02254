package rules

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"chainguard/contexts"
	"chainguard/internal/base/spelling"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/rules/toolcontext"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// A Rule is an instinct and where it comes from.
type Rule struct {
	*instinct.Instinct

	// SharedIn is the path of the project file that defines the rule, or "" if it is in the user's store.
	SharedIn string `json:"shared_in,omitempty"`

	// AlsoOwn is set for a shared rule that the user has, word for word, among their own approved rules.
	AlsoOwn bool `json:"also_own,omitempty"`
}

// Origin follows the id of a shared rule wherever the model reads its text. It is "" for the user's own rule.
func (r Rule) Origin() string {
	if r.SharedIn == "" {
		return ""
	}
	return " (from the repository)"
}

// Describe formats the rule's terms for the user. A shared rule applies in its repository, whatever its file says.
func (r Rule) Describe() string {
	shown := *r.Instinct
	if r.SharedIn != "" {
		shown.Project = "this project"
	}
	return shown.Describe()
}

func (r Rule) sharedRequest() approval.Request {
	return approval.Request{Kind: "instinct", Subject: "instinct " + r.ID, Content: r.Terms(), Lasting: true,
		Question: "Let this rule from " + words.Line(r.SharedIn, 200) + " apply?\n" + r.Describe()}
}

// approved reports whether this user has approved the rule. The approved_by field of a
// shared file is ignored, because it records another user's approval.
func (r Rule) approved(s *session.Session) bool {
	if r.SharedIn != "" {
		return r.AlsoOwn || approval.Remembered(s, r.sharedRequest())
	}
	return r.ApprovedBy == instinct.Human
}

// rejection is remembered like an approval, so that the exact rule stops asking.
func (r Rule) rejection() approval.Request {
	return approval.Request{Kind: "rejection", Subject: "rejection of instinct " + r.ID, Content: r.Terms(), Lasting: true,
		Question: "Stop enforcing this rule?\n" + r.Describe()}
}

func (r Rule) rejected(s *session.Session) bool {
	return r.SharedIn != "" && approval.Remembered(s, r.rejection())
}

func (r Rule) belongs(s *session.Session) bool {
	return r.SharedIn != "" || r.Project == "" || s.Project.WasAt(r.Project)
}

// Two values of [Rule.State]: a rule that is in effect, and one that waits for approval.
const (
	Live       = "active"
	Unapproved = "unapproved"
)

// State returns [Live] if the rule is in effect in this project, or else the reason why not, in a word or two.
func (r Rule) State(s *session.Session) string {
	switch {
	case r.rejected(s):
		return "rejected"
	case !r.approved(s):
		return Unapproved
	case !r.Active:
		return "inactive"
	case !r.Ready():
		return "below threshold"
	case !r.belongs(s):
		return "other project"
	}
	return Live
}

// builtInSource is the Source of a context that ships with Chainguard.
const builtInSource = "built in"

// A Context is a context file and where it comes from.
type Context struct {
	*toolcontext.Context
	Source string

	// sharedSum is the SHA-256 of a context that the project shares. It is empty for user and built-in contexts.
	sharedSum string
}

func contextRequest(category, sum string) approval.Request {
	return approval.Request{Kind: "context", Subject: "context " + category, Content: sum, Lasting: true}
}

// A Library holds all rules and contexts, read directly from their files. Hooks use the cached index instead.
type Library struct {
	Rules []Rule

	// Problems names the files and entries that could not be used.
	Problems []string

	session  *session.Session
	contexts []Context // in order of precedence
}

// Load reads every instinct and context file.
func Load(s *session.Session) *Library {
	l := &Library{session: s}
	l.readInstincts(instinctSources(s))
	l.readContexts(contextSources(s))
	return l
}

func (l *Library) readInstincts(sources []source) {
	for _, source := range sources {
		if source.misnamed {
			l.Problems = append(l.Problems, source.path+" is not read; the name of a rules file ends in "+instinctSuffix)
			continue
		}
		book, err := instinct.Read(source.path)
		if err != nil {
			l.Problems = append(l.Problems, err.Error()+"; none of its rules applies until it is fixed")
			continue
		}
		l.Problems = append(l.Problems, book.Problems...)
		sharedIn := ""
		if source.shared {
			sharedIn, _ = project.Within(l.session.Project.Tree.Root, source.path)
		}
		for _, rule := range book.Rules {
			l.Rules = append(l.Rules, Rule{Instinct: rule, SharedIn: sharedIn})
			// A rule that was proposed through a tool has a date.
			typedByHand := rule.CreatedAt == "" && !source.shared
			if typedByHand && rule.Enforces() && rule.Active && rule.ApprovedBy != instinct.Human {
				l.Problems = append(l.Problems, fmt.Sprintf("%s: rule %s does not apply until it has approved_by: human", source.path, rule.ID))
			}
		}
	}
	l.mergeCopies()
}

// mergeCopies keeps one of the shared rules that say the same word for word, in place of the user's own copy too.
func (l *Library) mergeCopies() {
	if !slices.ContainsFunc(l.Rules, func(rule Rule) bool { return rule.SharedIn != "" }) {
		return
	}
	var merged []Rule
	places := map[string]int{}
	for _, rule := range l.Rules {
		if rule.Ready() && rule.belongs(l.session) && (rule.SharedIn != "" || rule.ApprovedBy == instinct.Human) {
			key := rule.Action + rule.Line() + rule.Conditions()
			if n, seen := places[key]; seen && rule.SharedIn != "" {
				if merged[n].SharedIn == "" {
					merged[n] = Rule{rule.Instinct, rule.SharedIn, true}
				}
				continue
			}
			places[key] = len(merged)
		}
		merged = append(merged, rule)
	}
	l.Rules = merged
}

func (l *Library) readContexts(sources []source) {
	add := func(from source, text []byte, err error) {
		context := Context{Source: from.path}
		if err == nil {
			context.Context, err = toolcontext.Parse(text)
		}
		if err != nil {
			reason := strings.TrimPrefix(err.Error(), from.path+": ")
			l.Problems = append(l.Problems, fmt.Sprintf("%s: %s; the context is left out", from.path, reason))
			return
		}
		if from.shared {
			context.Source, _ = project.Within(l.session.Project.Tree.Root, from.path)
			context.sharedSum = fmt.Sprintf("%x", sha256.Sum256(text))
		}
		l.contexts = append(l.contexts, context)
	}
	for _, source := range sources {
		text, err := textfile.ReadStrict(source.path, toolcontext.MaxFileSize)
		add(source, text, err)
	}
	builtIn, _ := fs.ReadDir(contexts.Files, ".") // reading embedded files cannot fail
	for _, entry := range builtIn {
		text, err := contexts.Files.ReadFile(entry.Name())
		add(source{path: builtInSource}, text, err)
	}
}

func contextUsable(s *session.Session, category, sharedSum string) bool {
	excluded := slices.ContainsFunc(s.Project.Config.Rules.ExcludeContexts, func(name string) bool {
		return strings.EqualFold(name, category)
	})
	return !excluded && (sharedSum == "" || approval.Remembered(s, contextRequest(category, sharedSum)))
}

// Contexts returns the active contexts, one for each category, highest priority first.
func (l *Library) Contexts() (enabled []Context) {
	for _, context := range l.contexts {
		overridden := slices.ContainsFunc(enabled, func(other Context) bool { return strings.EqualFold(other.Category, context.Category) })
		if !overridden && contextUsable(l.session, context.Category, context.sharedSum) {
			enabled = append(enabled, context)
		}
	}
	slices.SortStableFunc(enabled, func(a, b Context) int { return a.Rank() - b.Rank() })
	return enabled
}

// ContextsFor returns the active contexts that apply to one of the tool names, or whose category is one of them.
func (l *Library) ContextsFor(names ...string) []Context {
	return slices.DeleteFunc(l.Contexts(), func(context Context) bool {
		_, fits := activity.Fits(append(slices.Clone(context.AppliesTo), context.Category), names)
		return !fits
	})
}

// Awaiting returns approval requests for the project's shared rules and contexts that the user has not approved.
func (l *Library) Awaiting() (requests []approval.Request) {
	for _, rule := range l.Rules {
		if rule.SharedIn != "" && rule.Ready() && rule.State(l.session) == Unapproved {
			requests = append(requests, rule.sharedRequest())
		}
	}
	for _, context := range l.contexts {
		if context.sharedSum != "" {
			request := contextRequest(context.Category, context.sharedSum)
			request.Question = "Let the context " + words.Line(context.Source, 200) + " apply?\n" +
				words.Block(context.Document.Raw, math.MaxInt)
			requests = append(requests, request)
		}
	}
	return approval.Missing(l.session, nil, requests)
}

// Find returns the rule with an id. The user's own rules take precedence over the project's.
func (l *Library) Find(id string) (Rule, error) {
	var ids []string
	for _, rule := range l.Rules {
		if rule.ID == id {
			return rule, nil
		}
		ids = append(ids, rule.ID)
	}
	hint := "`chainguard instinct list` shows all"
	if closest := spelling.Closest(id, ids); closest != "" {
		hint = "did you mean " + closest + "?"
	}
	for _, problem := range l.Problems {
		if strings.Contains(problem, " rule "+id+" ") || strings.HasSuffix(problem, "fixed") {
			hint = problem
		}
	}
	return Rule{}, fmt.Errorf("there is no usable rule %q; %s", words.Line(id, 100), hint)
}

// A Hit is a rule that matched, with the trigger pattern that matched.
type Hit struct {
	InForce
	Trigger string
}

// Hits returns the active rules that match a view, highest confidence first.
func (l *Library) Hits(view activity.View) []Hit {
	return hitsAmong(l.session, approvedOnly(inForce(l.session, l.Rules)), view)
}

// CountUses adds how often each rule was shown in this project to its usage_count.
func (l *Library) CountUses() error {
	uses, err := note.RuleUses.All(l.session)
	for _, rule := range l.Rules {
		rule.UsageCount += uses[rule.ID]
	}
	return err
}

func bestFirst(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(a.ID, b.ID))
}

// A Summary is one row in the list of rules.
type Summary struct {
	ID         string  `json:"id"`
	State      string  `json:"state"`
	Action     string  `json:"action"`
	Scope      string  `json:"scope"`
	Domain     string  `json:"domain"`
	Confidence float64 `json:"confidence"`
	Uses       int     `json:"usage_count"`
	Rule       string  `json:"rule"`
}

// SummariesForModel is like [Library.Summaries], but only counts the shared rules that the user has not approved.
func (l *Library) SummariesForModel() (summaries []Summary, withheld int) {
	for n, summary := range l.Summaries() {
		if rule := l.Rules[n]; rule.SharedIn != "" && !rule.approved(l.session) {
			withheld++
		} else {
			summaries = append(summaries, summary)
		}
	}
	return summaries, withheld
}

// Here returns the rules that are meant for this project in particular.
func (l *Library) Here() []Rule {
	return slices.DeleteFunc(slices.Clone(l.Rules), func(rule Rule) bool {
		return rule.SharedIn == "" && !l.session.Project.WasAt(rule.Project)
	})
}

// Summaries lists the rules in file order.
func (l *Library) Summaries() []Summary {
	summaries := []Summary{}
	for _, r := range l.Rules {
		summaries = append(summaries, Summary{r.ID, r.State(l.session), r.Action, words.Line(cmp.Or(r.SharedIn, r.Project, "all"), 200),
			words.Line(r.Domain, 50), r.Confidence, r.UsageCount, r.Line()})
	}
	return summaries
}
