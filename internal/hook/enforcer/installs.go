package enforcer

import (
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/check/packages"
	"chainguard/internal/enforce/track"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/workspace"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

func asRequests(suspects []packages.Suspect) []approval.Request {
	var requests []approval.Request
	for _, suspect := range suspects {
		requests = append(requests, approval.Request{Kind: "package", Subject: suspect.Name, Question: suspect.Message})
	}
	return requests
}

// doubtfulInstalls is what to ask about packages that a command would fetch.
func (e *enforcer) doubtfulInstalls(script shell.Script) []approval.Request {
	if !e.Session.Project.Config.Checks.Packages {
		return nil
	}
	return asRequests(packages.Suspects(script, e.treeOf(e.cwd()).Root))
}

// doubtfulDependencies is what to ask about an edit of a manifest.
func (e *enforcer) doubtfulDependencies(path string) []approval.Request {
	if !e.Session.Project.Config.Checks.Packages || !packages.IsManifest(path) {
		return nil
	}
	tree, relative, inside := e.Session.Project.Locate(project.Resolve(path))
	if !inside {
		return nil
	}
	before, _ := textfile.Read(path, workspace.MaxFileSize) // a new manifest gains all it has
	return asRequests(packages.Gained(tree.Root, relative, before, []byte(e.edited(string(before)))))
}

// edited returns what the call will make of a file's text.
func (e *enforcer) edited(text string) string {
	if e.event.Tool == "Write" {
		return e.event.Input("content").Str
	}
	for _, edit := range append(e.event.Input("edits").Array(), e.event.Get("tool_input")) {
		times := 1
		if edit.Get("replace_all").Bool() {
			times = -1
		}
		text = strings.Replace(text, string(textfile.Decode([]byte(edit.Get("old_string").Str))), edit.Get("new_string").Str, times)
	}
	return text
}

// warnOfDependencies covers a manifest that a command changed, when it is too late to ask.
func (e *enforcer) warnOfDependencies(observations []track.Observation, call *session.Call) {
	for _, o := range observations {
		if !e.Session.Project.Config.Checks.Packages || !o.Certain || !packages.IsManifest(o.Path) {
			continue
		}
		before, known := o.Tree.Copy(o.Before)
		_, after := o.Tree.Read(o.Path)
		for _, request := range asRequests(packages.Gained(o.Tree.Root, o.Path, before, after)) {
			if known && !approval.AskedIn(call, request) {
				e.reply.Inform(prefixed(o.Path + ": " + request.Question + " Ask the user before installing it."))
				e.reply.Notify(prefixed(o.Path + ": " + request.Question))
			}
		}
	}
}
