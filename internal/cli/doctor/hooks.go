package doctor

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
)

func (e *exam) hooks() {
	e.probeHooks()
	e.hooksByHand()
	before := len(e.findings)
	e.switches()
	if e.Session.Project.Scannable() {
		e.lastFired(len(e.findings) == before)
	}
}

func (e *exam) hooksByHand() {
	for _, settings := range e.client.settings {
		for _, entry := range hookEntries(settings) {
			// Another project may have a build/enforcer.
			if name := ourHookIn(entry); name != "" && e.client.loadsOurs() && strings.Contains(strings.ToLower(commandLine(entry.command, entry.args)), "chainguard") {
				e.report(Fault, "installed-twice", fmt.Sprintf("%s starts %s, as the plugin does, so it fires twice.", settings.path, name),
					"Delete those entries under hooks in that file.")
			}
		}
	}
}

// switches reports all that keeps the hooks from guarding.
func (e *exam) switches() {
	if disabled, file := e.client.setting("disableAllHooks"); disabled.Type == gjson.True {
		e.report(Fault, "disabled", file.path+" sets disableAllHooks, so no hook runs.", "Delete that key.")
	}
	if project.SwitchedOff() {
		e.report(Warning, "switched-off", "CHAINGUARD is off in this environment, so the hooks of a session started here do nothing.",
			"Unset CHAINGUARD.")
	}
	if value, file := e.client.setting("env.CHAINGUARD"); project.MeansOff(value.String()) {
		e.report(Warning, "switched-off", file.path+" sets CHAINGUARD off, so the hooks do nothing.",
			"Delete CHAINGUARD under env in that file.")
	}
	if home, file := e.client.setting("env.CHAINGUARD_HOME"); home.Str != "" && project.Resolve(project.Absolute(e.Session.Project.Start, home.Str)) != project.Resolve(e.Session.Project.Home) {
		e.report(Warning, "other-home",
			fmt.Sprintf("%s gives sessions the home %s, but this command uses %s.", file.path, home.Str, e.Session.Project.Home),
			"Set CHAINGUARD_HOME to the same in your shell.")
	}
	if e.Session.Project.Paused() {
		e.report(Warning, "paused", "Chainguard is paused in this project.", "Run: "+e.command("on"))
	}
	if e.Session.Project.Config.ObserveOnly {
		e.report(Warning, "observe-only", "observe_only is set, so nothing is refused and no turn is continued.",
			"To be guarded, take it out of config.yaml.")
	}
}

// lastFired uses the mark that a hook sets at every prompt and tool call.
func (e *exam) lastFired(expected bool) {
	const remedy = "Restart Claude Code in this project and send a prompt. If this stays, see /hooks there: the folder may not be trusted, or managed settings may forbid the hooks."
	last := e.Session.LastHookFired()
	inSession := os.Getenv("CLAUDE_CODE_SESSION_ID") != ""
	switch {
	case expected && inSession && time.Since(last) > time.Hour:
		e.report(Warning, "fired", "This command runs in a Claude Code session, but no hook has fired in this project for an hour or more.",
			remedy)
	case last.IsZero() && expected:
		e.report(Note, "fired", "No hook has fired in this project yet.", remedy)
	case last.IsZero():
		e.report(Note, "fired", "No hook has fired in this project yet.", "")
	case expected && time.Since(last) > 7*24*time.Hour:
		e.report(Note, "fired", "A hook last fired in this project "+ago(last)+".", remedy)
	default:
		e.ok("fired", "A hook last fired in this project %s.", ago(last))
	}
}

func ago(then time.Time) string {
	switch since := time.Since(then); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return words.Count(int(since.Minutes()), "minute") + " ago"
	case since < 48*time.Hour:
		return words.Count(int(since.Hours()), "hour") + " ago"
	default:
		return words.Count(int(since.Hours()/24), "day") + " ago"
	}
}
