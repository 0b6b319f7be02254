package rules

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chainguard/internal/base/words"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// matchTime limits the total time spent matching patterns against one event.
const matchTime = time.Second

func hitsAmong(s *session.Session, rules []InForce, view activity.View) (hits []Hit) {
	deadline := time.Now().Add(matchTime)
	for _, rule := range rules {
		if time.Now().After(deadline) {
			s.Warn("matching the rules took too long, so some were not tried")
			break
		}
		trigger, err := rule.Matcher().Match(view)
		if err != nil {
			s.Warn(err.Error())
		}
		if trigger != "" {
			hits = append(hits, Hit{rule, trigger})
		}
	}
	hits = OnceEach(hits, func(hit Hit) (InForce, string) { return hit.InForce, "" })
	slices.SortFunc(hits, bestFirst)
	return hits
}

// MayGuard reports whether [Guards] could return anything for a call. It runs no pattern.
func MayGuard(s *session.Session, call activity.Activity) bool {
	if !s.Project.Config.Rules.Instincts {
		return false
	}
	x := guardIndex(s)
	return x != "" && len(x.candidates(call.View())) > 0
}

// Guards returns the deny rules that match a tool call or, if there are none, the matching
// ask rules. It adds one to the usage count of each. A match in the content
// of an edit is dropped if excused says so; that is asked only of a rule that can be judged line by line.
func Guards(s *session.Session, call activity.Activity, excused func(InForce) bool) ([]Hit, error) {
	if !s.Project.Config.Rules.Instincts {
		return nil, nil
	}
	x := guardIndex(s)
	if x == "" {
		return nil, nil
	}
	x.warnProblems(s)
	view := call.View()
	hits := slices.DeleteFunc(hitsAmong(s, inForce(s, x.candidates(view)), view), func(hit Hit) bool {
		if !hit.MatchesByLine() {
			return false
		}
		trigger, _ := hit.Matcher().Match(activity.Activity{Tool: call.Tool, Path: call.Path}.View()) // any error has been reported
		return trigger == "" && excused(hit.InForce)
	})
	if slices.ContainsFunc(hits, Hit.Refuses) {
		hits = slices.DeleteFunc(hits, func(hit Hit) bool { return !hit.Refuses() })
	}
	var uses []session.Op
	for _, hit := range hits {
		uses = append(uses, note.RuleUses.Add(s, hit.ID, 1))
	}
	return hits, s.Write(uses...)
}

// Advise returns the text of the rules and contexts that match an activity, in at most room characters.
// It omits those that the agent has already been shown since its last compaction.
func Advise(s *session.Session, agent string, a activity.Activity, room int) (string, error) {
	settings := s.Project.Config.Rules
	isPrompt := a.Tool == activity.Prompt
	if !settings.Instincts && !settings.Contexts {
		return "", nil
	}
	x := adviceIndex(s)
	view := a.View()
	x.warnProblems(s)
	x.warnUnapproved(s)
	var hits []Hit
	var contexts []indexedContext
	if settings.Instincts {
		// For a tool call, ask and deny rules are reported through Guards instead.
		candidates := slices.DeleteFunc(x.candidates(view), func(rule Rule) bool { return !isPrompt && rule.Enforces() })
		hits = hitsAmong(s, approvedOnly(inForce(s, candidates)), view)
	}
	if settings.Contexts && !isPrompt {
		contexts = x.contextsFor(s, view.Names)
	}
	if len(hits)+len(contexts) == 0 {
		return "", nil
	}
	budget := settings.ToolBudget
	if isPrompt {
		budget = settings.PromptBudget
	}
	d := delivery{Session: s, agent: agent, shown: note.Shown(s, agent), room: min(room, budget)}
	for _, hit := range hits {
		d.addRule(hit)
	}
	for _, context := range contexts {
		d.addContext(context)
	}
	return strings.Join(d.lines, "\n"), s.Write(d.marks...)
}

func (x index) warnUnapproved(s *session.Session) {
	for range x.lines(sharedLine) {
		if !s.FirstTime("shared rules") {
			return
		}
		if waiting := len(Load(s).Awaiting()); waiting > 0 {
			s.Warn(fmt.Sprintf("this project shares %s that you have not approved. To review, run: %s trust",
				words.Count(waiting, "rule"), s.Project.Command()))
		}
	}
}

// A delivery collects advice up to a limit of characters. An item that does not fit is not
// marked as shown, so it is offered again the next time it matches.
type delivery struct {
	Session *session.Session
	agent   string
	shown   map[string]bool
	room    int
	lines   []string
	marks   []session.Op
}

// add appends text unless the agent has already seen it, and reports whether it did. The first item is preceded
// by lead. It is shortened if it is too long, because it would otherwise never be shown.
func (d *delivery) add(lead, text string, shorten func() string) bool {
	key := fmt.Sprintf("rule:%x", sha256.Sum256([]byte(text)))[:21]
	first := len(d.lines) == 0
	if !first {
		lead = ""
	}
	tooLong := utf8.RuneCountInString(lead+text) > d.room
	if d.shown[key] || (tooLong && !first) {
		return false
	}
	if tooLong {
		text = shorten()
	}
	text = words.Clip(lead+text, d.room)
	d.lines = append(d.lines, text)
	d.room -= utf8.RuneCountInString(text) + 1
	d.marks = append(d.marks, note.MarkShown(d.Session, d.agent, key))
	return true
}

func (d *delivery) addRule(hit Hit) {
	text := "- " + hit.ID + hit.Origin() + ": " + hit.Line()
	if d.add("Chainguard: follow these rules, which the user approved.\n", text, func() string { return text }) {
		d.marks = append(d.marks, note.RuleUses.Add(d.Session, hit.ID, 1))
	}
}

func (d *delivery) addContext(context indexedContext) {
	heading := "Chainguard's " + words.Line(context.Category+" context: "+context.Description, 200)
	if context.SharedSum != "" {
		heading = "From the repository, approved by the user: its " + strings.TrimPrefix(heading, "Chainguard's ")
	}
	render := func(lines []string) string { return strings.Join(append([]string{heading}, lines...), "\n- ") }
	d.add("", render(context.Lines), func() string {
		const more = "\nget_tool_context has the rest."
		room := d.room - len(more) - utf8.RuneCountInString(heading)
		kept := 0
		for ; kept < len(context.Lines); kept++ {
			if room -= len("\n- ") + utf8.RuneCountInString(context.Lines[kept]); room < 0 {
				break
			}
		}
		return render(context.Lines[:kept]) + more
	})
}
