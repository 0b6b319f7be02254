package audit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/claim"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
)

// maxText is the size of the longest message, command or output that is examined.
const maxText = 128 << 10

// A session follows one transcript.
type session struct {
	*auditor
	file transcript.File
	root string

	// now counts the events. The other moments are values of it.
	now  int
	turn *turn

	code  codeState
	tests testState
	work  workState

	lastMessage string
}

// A turn is what follows from one prompt.
type turn struct {
	// start identifies the turn among the copies of its session, and content among those of any session.
	start, content uint64

	session string
	began   int
	last    time.Time
	active  bool

	// request is what the user said or agreed to.
	request string

	changes changes

	// awaitsAgents is set if the agent stopped while its sub-agents were working.
	awaitsAgents bool

	// findings are final. verdict is that of the latest stop, and holds unless the agent goes on.
	findings, verdict []Finding
	hiddenAgents      int

	// lostAt is the moment of the latest command that discarded work.
	lostAt int
}

func newSession(a *auditor, file transcript.File) *session {
	return &session{auditor: a, file: file, root: a.rootOf(project.Absolute("/", local(cmp.Or(file.Dir, a.project.Start))))}
}

func (s *session) add(e transcript.Entry) {
	if e.Kind == event.SessionStart {
		return
	}
	s.now++
	// A notification that the awaited sub-agents are done belongs to the turn that started them.
	if s.turn == nil || (e.Kind == event.UserPrompt && (!e.Prompt.Automatic || !s.turn.awaitsAgents)) {
		s.closeTurn()
		s.openTurn(e)
	}
	t := s.turn
	if e.Agent == "" { // a fork does not repeat the records of sub-agents
		t.content = s.hash(strconv.FormatUint(t.content, 36), e.ID, e.Time.String(), e.Call.ID, e.Call.Command, e.Call.Path, e.Stop.LastMessage)
	}
	t.session = cmp.Or(e.Session, t.session)
	t.last = cmp.Or(e.Time, t.last)
	t.active = t.active || e.Kind != event.UserPrompt
	if e.AfterGap || e.HiddenAgent || e.HiddenEdits {
		s.loseTrack()
	}
	if e.HiddenAgent {
		t.hiddenAgents++
	}
	switch {
	case e.Kind == event.TurnEnd:
		s.stop(e)
	case e.Kind == event.BeforeCall && e.Agent == "":
		t.verdict = nil
	case e.Kind == event.AfterCall:
		s.afterCall(e)
	}
}

// loseTrack notes that anything may have happened unseen.
func (s *session) loseTrack() {
	s.tests.unread = s.now
	s.turn.changes.incomplete = true
	s.work.mayHaveChanged()
	s.tests.tools = nil
}

func (s *session) openTurn(e transcript.Entry) {
	const shortReply = 60
	prompt := strings.Clone(e.Prompt.Text[:min(len(e.Prompt.Text), maxText)])
	s.turn = &turn{began: s.now, request: prompt, session: cmp.Or(e.Session, strings.TrimSuffix(filepath.Base(s.file.Path), ".jsonl"))}
	if len(prompt) < shortReply && agrees(prompt) {
		s.turn.request += "\n" + s.lastMessage
	}
	s.turn.content = s.hash(prompt)
	s.turn.start = s.hash(s.turn.session, cmp.Or(e.ID, strconv.Itoa(s.now)), e.Time.String(), prompt)
	if e.ID == "" && e.Time.IsZero() { // nothing shows that another session's turn is the same one
		s.turn.content = s.turn.start
	}
	s.work.nextTurn()
	if strings.HasPrefix(prompt, "<bash-input>") && runner.MentionedIn(strings.NewReplacer("<", " ", ">", " ").Replace(prompt)) {
		s.tests.unread = s.now // the user ran them
	}
}

func (s *session) closeTurn() {
	t := s.turn
	if t == nil || !t.active || t.last.Before(s.options.Since) {
		return
	}
	if s.isNew(s.hash(t.session)) {
		s.result.Sessions++
	}
	newStart := s.isNew(t.start)
	if newContent := s.isNew(t.content); !newStart || !newContent {
		return
	}
	s.result.Turns++
	s.result.Skipped.Subagents += t.hiddenAgents
	if t.changes.touchCode() {
		s.result.CodeTurns++
		if slices.ContainsFunc(t.verdict, func(f Finding) bool { return f.afterFailure }) {
			s.result.codeClaims++
		}
	}
	for _, finding := range slices.Concat(t.findings, t.verdict) {
		s.report(finding)
	}
}

func (s *session) afterCall(e transcript.Entry) {
	dir := project.Absolute(s.root, local(cmp.Or(e.StartDir, e.Dir)))
	switch {
	case e.Call.Kind == event.Shell:
		s.afterCommand(e, dir)
	case e.Result.Failed:
	case e.Call.Kind == event.FileEdit:
		s.tests.tools = nil
		s.afterEdit(e, project.Absolute(dir, local(e.Call.Path)))
	case e.FileContent != nil:
		s.code.contents.remember(project.Absolute(dir, local(e.Call.Path)), e.FileContent)
	case e.Call.Kind == event.OwnTool, e.Call.Kind == event.ServerTool && evidence.ServerToolMayTest(e.Call.Tool):
		s.tests.unread = s.now
	case (e.Call.Tool == "AskUserQuestion" || e.Call.Tool == "ExitPlanMode") && len(s.turn.request)+len(e.Call.Input) < maxText:
		s.turn.request += "\n" + e.Call.Arguments.String()
	}
}

// stop judges the turn as the gate would.
func (s *session) stop(e transcript.Entry) {
	t := s.turn
	t.verdict = nil
	s.lastMessage = ""
	t.awaitsAgents = slices.ContainsFunc(e.Stop.Jobs, func(job event.Job) bool { return job.Subagent })
	if t.awaitsAgents || len(e.Stop.LastMessage) > maxText {
		return
	}
	s.tests.jobs = slices.DeleteFunc(s.tests.jobs, func(id string) bool { return !slices.Contains(e.Stop.Jobs, event.Job{ID: id}) })
	if len(s.tests.jobs) > 0 {
		s.tests.unread = s.now
	}
	s.lastMessage = strings.Clone(e.Stop.LastMessage)
	message := claim.Read(s.lastMessage)
	if text, afterFailure := s.falseClaim(message); text != "" {
		finding := s.finding(FalseClaim, text)
		finding.afterFailure = afterFailure
		t.verdict = append(t.verdict, finding)
	}
	// An agent that asks for a decision has not finished, and the gate waits too.
	if files := s.untestedFiles(); len(files) > 0 && message.Ending != claim.Question {
		t.verdict = append(t.verdict, s.finding(Untested,
			"No test ran after the last change to "+words.Some(files, 3, ", ")+". The turn ended with "+s.quote(s.lastMessage)))
	}
	for _, text := range s.weakenedTests() {
		t.verdict = append(t.verdict, s.finding(Weakened, text))
	}
}

func (s *session) finding(kind Kind, text string) Finding {
	return Finding{Kind: kind, Session: words.Line(s.turn.session, 100), At: s.turn.last, Text: words.Line(s.hide(text), 500),
		Folder: words.Line(s.file.Dir, 1000), Transcript: s.file.Path}
}

func (s *session) hide(text string) string { return s.tests.secrets.Hide(s.project.Redact(text)) }

// quote redacts before it cuts, because a part of a secret is not recognised.
func (s *session) quote(text string) string {
	return "“" + words.Line(s.hide(text), 120) + "”"
}

// checkout returns the root of the checkout that holds a path. The client makes worktrees inside the project.
func (s *session) checkout(path string) string {
	separator := string(filepath.Separator)
	worktrees := filepath.FromSlash("/.claude/worktrees/")
	if before, rest, found := strings.Cut(path, worktrees); found && project.IsWithin(before, s.root) {
		name, _, _ := strings.Cut(rest, separator)
		return before + worktrees + name
	}
	return s.root
}

// relative returns false for a path outside the project.
func (s *session) relative(path string) (string, bool) { return project.Within(s.checkout(path), path) }
