package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// slowEvent is the time from which -list slow shows an event.
const slowEvent = 500 * time.Millisecond

var (
	// findingLine is "path:line: message", and itemLine an open item with its optional id.
	findingLine = regexp.MustCompile(`(?m)^(?:Chainguard: )?([^\s:]+)(?::\d+)+: (.+?)(?: \(not certain\))?$`)
	itemLine    = regexp.MustCompile(`(?m)^- (?:\[(\S+)\] )?([^(.:"“\n]*)`)
)

// A turnObserver sends every event to the hooks, and counts what they say.
type turnObserver struct {
	*replay
	stretch stretchState

	continued                       share
	reasons                         map[string]int
	continuedAfterGreen, unproven   int
	refusals, questions, notices    int
	held, settled, findings, advice int
	weakened, injected              int
	times                           map[string]timings
}

// A stretchState is what is remembered from one event of a stretch to the next.
type stretchState struct {
	exact, turnHasEdits bool

	// tested is set if a green run has followed the last edit of source code, and no red one since.
	tested, editedSource bool

	// findings holds the turn's messages that report something which can be checked again.
	findings []message
	weakened []string
}

type message struct {
	entry transcript.Entry
	text  string
}

func (r *replay) measureSessions() (*table, error) {
	o := &turnObserver{replay: r, reasons: map[string]int{}, times: map[string]timings{}}
	w, err := r.walk(o)
	if err != nil {
		return nil, err
	}
	t := &table{title: "Sessions"}
	w.describe(t)
	t.add("turns continued", o.continued)
	addEach(t, o.reasons)
	t.add("turns continued although a green run followed the last edit", o.continuedAfterGreen)
	t.add("turns with \"passed\" although no green run followed the last edit", o.unproven)
	t.add("refusals", o.refusals)
	t.add("questions", o.questions)
	t.add("notices to the user", o.notices)
	t.add("tests reported as weakened", o.weakened)
	t.add("messages in mid-turn with findings", per100(o.findings, w.edits.yes))
	t.add("  still held at Stop", per100(o.held, w.edits.yes))
	t.add("  no longer held at Stop", per100(o.settled, w.edits.yes))
	t.add("  in a turn that was cut or interrupted", o.findings-o.held-o.settled)
	t.add("other messages in mid-turn", per100(o.advice, w.edits.yes))
	t.add("characters injected", fmt.Sprintf("%d (%d a turn)", o.injected, o.injected/max(w.turns.yes, 1)))
	t.add("milliseconds in process", " median    99th  (events)")
	addEach(t, o.times)
	return t, nil
}

// begin starts each stretch with no state, and so with cold caches.
func (o *turnObserver) begin(exact bool) error {
	o.stretch = stretchState{exact: exact}
	return resetState(o.scratch)
}

func (o *turnObserver) observe(entries []transcript.Entry) error {
	entry := entries[0]
	if entry.Kind == event.TurnEnd {
		return o.stop(entry)
	}
	decision, err := o.answer(entry)
	if err != nil {
		return err
	}
	switch {
	case entry.Kind == event.UserPrompt:
		o.stretch.findings = nil
		o.stretch.turnHasEdits = false
	case decision.Context == "" || entry.Kind == event.SessionStart:
	case findingLine.MatchString(decision.Context) || len(itemIDs(decision.Context)) > 0:
		o.findings++
		o.stretch.findings = append(o.stretch.findings, message{entry, decision.Context})
	default:
		o.advice++
		o.list("advice", entry, decision.Context)
	}
	return o.followEvidence(entry)
}

// answer times an event, and counts what any kind of event can lead to.
func (o *turnObserver) answer(entry transcript.Entry) (event.Decision, error) {
	started := time.Now()
	decision, err := o.hooks.answer(o.checkout.dir, entry.Event)
	elapsed := time.Since(started)
	kind := string(entry.Kind)
	if entry.Call.Tool != "" {
		kind += map[event.CallKind]string{event.FileEdit: ": edit", event.Shell: ": command"}[entry.Call.Kind]
	}
	o.times[kind] = append(o.times[kind], elapsed)
	if elapsed > slowEvent {
		o.list("slow", entry, fmt.Sprint(kind, " took ", elapsed))
	}
	o.injected += decision.Injected()
	if decision.Refusal != "" {
		o.refusals++
		o.list("questions", entry, "refused: "+decision.Refusal)
	} else if decision.Question != "" {
		o.questions++
		o.list("questions", entry, decision.Question)
	}
	if decision.Notice != "" {
		o.notices++
		o.list("notices", entry, decision.Notice)
	}
	return decision, err
}

// followEvidence goes by a command's label, and without one by the replay's pattern or the product's reading.
func (o *turnObserver) followEvidence(entry transcript.Entry) (err error) {
	if o.checkout.isEdit(entry) {
		o.stretch.turnHasEdits = true
		if isSource(entry.Call.Path) {
			o.stretch.editedSource = true
			o.stretch.tested = false
		}
	}
	if entry.Kind != event.AfterCall || entry.Call.Kind != event.Shell {
		return nil
	}
	reading := o.labels[idOf(entry)].run
	if reading == "" && looksGreen(entry) {
		reading = green
	} else if reading == "" {
		reading, _, err = o.readRun(entry)
	}
	if reading == green || reading == red {
		o.stretch.tested = reading == green
	}
	return err
}

func (o *turnObserver) stop(entry transcript.Entry) error {
	found, err := project.Find(o.checkout.dir)
	if err != nil {
		return err
	}
	s := session.New(found, entry.Session)
	defer s.Close()
	// Stop may close the task, and reviewing it first would warm the caches.
	tasks, err := task.AllOpen(s)
	if err != nil {
		return err
	}
	decision, err := o.answer(entry)
	if err != nil {
		return err
	}
	receipt := &task.Receipt{}
	if t := task.In(tasks, found.Tree.Root); t != nil && (o.stretch.turnHasEdits || len(o.stretch.findings) > 0 || decision.Context != "") {
		if err := t.Load(s); err != nil {
			return err
		}
		review, err := gate.ReviewTask(context.Background(), s, t)
		if err != nil {
			return err
		}
		receipt = review.Receipt
	}
	o.countContinuation(entry, decision.Context, receipt)
	o.countReceipt(entry, receipt)
	return nil
}

func (o *turnObserver) countContinuation(entry transcript.Entry, instructions string, receipt *task.Receipt) {
	o.continued.count(instructions != "")
	if instructions == "" {
		return
	}
	reasons := map[string]bool{}
	for _, item := range itemLine.FindAllStringSubmatch(instructions, -1) {
		switch {
		case strings.HasPrefix(item[2], "You wrote"):
			reasons["a contradicted claim"] = true
		case item[1] == "":
			reasons[strings.TrimSpace(item[2])] = true
		case isWeakening(receipt, item[1]):
			reasons["weakened tests"] = true
		case o.stretch.exact:
			reasons["a finding in a file"] = true
		default:
			reasons["a finding in a file, in an inexact tree"] = true
		}
	}
	for reason := range reasons {
		o.reasons[reason]++
	}
	if o.stretch.tested {
		o.continuedAfterGreen++
		instructions = "AFTER A GREEN RUN: " + instructions
	}
	o.list("continued", entry, instructions)
}

func (o *turnObserver) countReceipt(entry transcript.Entry, receipt *task.Receipt) {
	if receipt.Tests == task.Passed && o.stretch.editedSource && !o.stretch.tested {
		o.unproven++
		o.list("unproven", entry, receipt.Line())
	}
	for _, weakening := range receipt.Weakened {
		if !slices.Contains(o.stretch.weakened, weakening.ID) {
			o.stretch.weakened = append(o.stretch.weakened, weakening.ID)
			o.weakened++
			o.list("weakened", entry, weakening.Text)
		}
	}
	for _, told := range o.stretch.findings {
		if stillHolds(told.text, receipt) {
			o.held++
			o.list("findings", told.entry, "held at Stop: "+told.text)
		} else {
			o.settled++
			o.list("findings", told.entry, "no longer held at Stop: "+told.text)
		}
	}
	o.stretch.findings = nil
}

// stillHolds reports whether the receipt has any of a message's findings, perhaps on another line.
func stillHolds(text string, receipt *task.Receipt) bool {
	for _, finding := range findingLine.FindAllStringSubmatch(text, -1) {
		for _, open := range slices.Concat(receipt.Open, receipt.Hints) {
			if strings.HasPrefix(open, finding[1]+":") && strings.Contains(open, finding[2]) {
				return true
			}
		}
	}
	return slices.ContainsFunc(itemIDs(text), func(id string) bool { return isWeakening(receipt, id) })
}

func itemIDs(text string) (ids []string) {
	for _, item := range itemLine.FindAllStringSubmatch(text, -1) {
		if item[1] != "" {
			ids = append(ids, item[1])
		}
	}
	return ids
}

func isWeakening(receipt *task.Receipt, id string) bool {
	return slices.ContainsFunc(receipt.Weakened, func(w task.Weakening) bool { return w.ID == id })
}
