package enforcer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/check/phpstan/watch"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/enforce/testrun"
	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

func (e *enforcer) afterEdit() error {
	call := e.Session.Calls.Get(e.callID())
	if call == nil {
		call = e.newCall()
	}
	defer e.Session.Calls.End(call)
	path := project.Resolve(e.editedPath())
	tree, relative, inside := e.Session.Project.Locate(path)
	if !inside || e.Session.Project.IsScratch(path) {
		return nil
	}
	after, _ := tree.Read(relative)
	before, noted := call.Files[path]
	if e.event.Name == "PostToolUse" && (!noted || before == after) {
		before = e.reportedOriginal(tree, relative)
	} else if !noted {
		return nil
	}
	if before == after || noted && before == worktree.Unknown && call.Files[path] == after {
		return nil
	}
	report, err := track.Record(e.ctx, e.Session, call, []track.Observation{
		{Tree: tree, Path: relative, Before: before, After: after, Made: true, Certain: true}})
	e.inform(report)
	tasks, _ := task.AllOpen(e.Session)
	reminder, countErr := evidence.CountEdit(e.Session, task.In(tasks, e.Session.Project.Tree.Root))
	e.reply.Inform(reminder)
	if strings.HasSuffix(relative, ".php") {
		err = errors.Join(err, watch.Offer(e.Session))
	}
	return errors.Join(err, countErr)
}

// reportedOriginal is the client's word on what an edit replaced, for a call
// that the hook before it missed.
func (e *enforcer) reportedOriginal(tree worktree.Tree, path string) worktree.Version {
	if e.event.Response("type").Str == "create" {
		return worktree.Absent
	}
	for _, field := range []string{"originalFile", "original_file"} {
		if original := e.event.Response(field); original.Type == gjson.String && !e.event.Cut {
			content := []byte(original.Str)
			version := worktree.VersionOf(content)
			tree.Keep(path, version, content)
			return version
		}
	}
	return worktree.Unknown
}

func (e *enforcer) inform(report track.Report) {
	// Under these settings the hook before the call has said all there is to say.
	if e.Session.Project.Config.ObserveOnly || e.Session.Project.Config.Scope.Outside == "warn" && !e.Session.Project.Config.Scope.Required {
		report.Outside = nil
	}
	if e.Session.Project.Config.ObserveOnly {
		report.Protected = nil
	}
	report.Findings = append(report.Findings, watch.News(e.Session)...)
	e.reply.Inform(report.Text())
}

func (e *enforcer) afterShell() error {
	call := e.Session.Calls.Get(e.callID())
	if call == nil {
		call = e.unannouncedCall()
	}
	// cwd has followed any cd in the command by now.
	script := e.script(call.Dir)
	staleErr := e.noticeMigration(script)
	seen, observeErr := track.Observe(e.ctx, e.Session, call, track.Hints{Script: script,
		Named: e.namedByClient(), Duration: time.Duration(e.event.Get("duration_ms").Int()) * time.Millisecond})
	execution := e.execution(script, call)
	execution.After, execution.Differences = seen.After, seen.Differences
	if seen.After == nil {
		for _, o := range seen.Observations {
			execution.Differences = append(execution.Differences, worktree.Difference{Path: o.Path, Before: o.Before, After: o.After})
		}
	}
	var run *evidence.Run
	tasks, _ := task.AllOpen(e.Session)
	if e.Session.Project.Scannable() && observeErr == nil {
		run = evidence.Judge(e.Session, task.In(tasks, execution.Tree.Root), execution)
	}
	report, err := testrun.Conclude(e.ctx, e.Session, call, seen, run, execution)
	err = errors.Join(err, staleErr)
	e.inform(report)
	weakened, weakenedErr := gate.AfterTests(e.ctx, e.Session, run)
	e.reply.Inform(weakened)
	err = errors.Join(err, weakenedErr)
	e.warnOfDependencies(seen.Observations, call)
	err = errors.Join(err, e.logCommand(tasks, execution))

	if call.Job = e.event.Response("backgroundTaskId").Str; call.Job == "" && leavesProcess(script) {
		call.Job = "&"
	}
	if call.Job == "" || script.ReadOnly() {
		e.Session.Calls.End(call)
		return errors.Join(observeErr, err)
	}
	return errors.Join(observeErr, err, track.KeepWatching(e.Session, call, seen))
}

func leavesProcess(script shell.Script) bool {
	return slices.ContainsFunc(script.Steps, func(step shell.Step) bool { return step.Background && step.Effect != shell.ReadOnly })
}

// unannouncedCall stands in for a record that is missing: the command only
// reads, or the plugin came in mid-call. What it names has no baseline.
func (e *enforcer) unannouncedCall() *session.Call {
	call := e.newCall()
	call.Files = map[string]worktree.Version{}
	for _, path := range e.namedByClient() {
		call.Files[path] = worktree.Unknown
	}
	for _, file := range e.event.Response("bashEditDiff.files").Array() {
		if file.Get("created").Bool() {
			call.Files[project.Resolve(file.Get("filePath").Str)] = worktree.Absent
		}
	}
	for _, write := range e.script(call.Dir).Writes() {
		path := write.Resolve()
		if _, named := call.Files[path]; !named && !write.Tree && !e.Session.Project.IsScratch(path) && e.event.Name == "PostToolUse" {
			call.Files[path] = worktree.Unknown
		}
	}
	return call
}

func (e *enforcer) namedByClient() []string {
	var paths []string
	for _, file := range e.event.Response("bashEditDiff.changedFiles").Array() {
		paths = append(paths, project.Resolve(project.Absolute(e.cwd(), file.Str)))
	}
	return paths
}

// execution reads output and exit status from either of the two events. The
// client reports success for some non-zero statuses, such as grep's.
func (e *enforcer) execution(script shell.Script, call *session.Call) evidence.Execution {
	execution := evidence.Execution{Command: e.event.Input("command").Str, Script: script, Tree: e.Session.Project.TreeAt(call.Root)}
	if call.Root == "" {
		execution.Tree = e.treeOf(call.Dir)
	}
	if e.event.Name == "PostToolUseFailure" {
		status, output, _ := strings.Cut(e.event.Get("error").Str, "\n")
		_, unread := fmt.Sscanf(status, "Exit code %d", &execution.Exit)
		execution.Output, execution.ExitKnown = output, unread == nil && !e.event.Get("is_interrupt").Bool()
		return e.withMissingProgram(execution)
	}
	execution.Output = e.event.Response("stdout").Str
	if stderr := e.event.Response("stderr").Str; stderr != "" {
		execution.Output += "\n" + stderr
	}
	if e.event.Response("returnCodeInterpretation").Str != "" {
		execution.Exit = 1
	}
	inBackground := cmp.Or(e.event.Response("backgroundTaskId").Exists(), e.event.Input("run_in_background").Bool())
	execution.ExitKnown = !inBackground && !e.event.Response("interrupted").Bool()
	return e.withMissingProgram(execution)
}

// withMissingProgram gives a PowerShell line the status that sh has for a missing
// program. A line with several steps may have lost another, so its status says nothing.
func (e *enforcer) withMissingProgram(execution evidence.Execution) evidence.Execution {
	const notFound = 127
	if e.event.Tool == "PowerShell" && shell.CommandNotFound(execution.Output) {
		execution.Exit, execution.ExitKnown = notFound, execution.ExitKnown && len(execution.Script.Steps) == 1
	}
	return execution
}
