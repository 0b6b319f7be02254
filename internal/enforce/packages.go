package enforce

import (
	"context"

	"chainguard/internal/base/event"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check/packages"
	"chainguard/internal/enforce/track"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// checkPackages is the install guard. It asks about suspicious packages that a command would fetch or an edit would add to a manifest.
func checkPackages(_ context.Context, p *PendingCall) (Verdict, error) {
	if !p.Session.Project.Config.Checks.Packages {
		return Verdict{}, nil
	}
	if p.Call.Kind == event.Shell {
		return Verdict{Requests: asRequests(packages.Suspects(p.Script, treeOf(p.Session, p.Dir).Root))}, nil
	}
	if !packages.IsManifest(p.File) {
		return Verdict{}, nil
	}
	tree, relative, inside := p.Session.Project.Locate(project.Resolve(p.File))
	if !inside {
		return Verdict{}, nil
	}
	before, _ := textfile.Read(p.File, workspace.MaxFileSize) // in a new manifest, every dependency is new
	after := []byte(p.Edited(string(before)))
	return Verdict{Requests: asRequests(packages.Gained(tree.Root, relative, before, after))}, nil
}

// warnAboutDependencies reports suspicious packages in a manifest that a command changed, when it is too late to ask.
func (h *handler) warnAboutDependencies(observations []track.Observation, record *session.Call) {
	for _, o := range observations {
		if !h.session.Project.Config.Checks.Packages || !o.Certain || !packages.IsManifest(o.Path) {
			continue
		}
		before, known := o.Tree.Copy(o.Before)
		_, after := o.Tree.Read(o.Path)
		for _, request := range asRequests(packages.Gained(o.Tree.Root, o.Path, before, after)) {
			if known && !approval.AskedIn(record, request) {
				h.decision.Inform(prefixed(o.Path + ": " + request.Question + " Ask the user before installing it."))
				h.decision.Notify(prefixed(o.Path + ": " + request.Question))
			}
		}
	}
}

func asRequests(suspects []packages.Suspect) []approval.Request {
	var requests []approval.Request
	for _, suspect := range suspects {
		requests = append(requests, approval.Request{Kind: "package", Subject: suspect.Name, Question: suspect.Message})
	}
	return requests
}
