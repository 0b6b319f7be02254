package endpoint

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// tried entries are keyed by the routes' content and the request. The value is the exchange's Line.
const tried task.EntryKind = "request"

const passedPrefix = "passed: "

// Routes are a task's changed route and controller files at one moment.
type Routes struct {
	// Base is nil if no base URL is set, and then nothing else is known.
	Base  *url.URL
	Files []string

	task    *task.Task
	content string
}

// RoutesOf looks at the files of a loaded task. t may be nil.
func RoutesOf(s *session.Session, t *task.Task) (Routes, error) {
	if t == nil {
		return Routes{}, nil
	}
	base, err := Base(s, t.Worktree)
	if base == nil {
		return Routes{}, err
	}
	routes, tree, kinds := Routes{Base: base, task: t}, s.Project.TreeAt(t.Worktree), classifier{}
	var state []string
	for _, change := range t.Changes {
		if !change.Certain || change.Undone() || t.Exempts(s, change) {
			continue
		}
		now, content := tree.Read(change.Path)
		if now == change.Origin {
			continue
		}
		// Taking the last route out of a file changes the routes too.
		if before, _ := tree.Copy(change.Origin); kinds.serves(change.Path, content) || kinds.serves(change.Path, before) {
			routes.Files, state = append(routes.Files, change.Path), append(state, fmt.Sprintf("%s\x00%s\x00", change.Path, now))
		}
	}
	slices.Sort(state)
	routes.content = string(worktree.VersionOf([]byte(strings.Join(state, ""))))
	return routes, nil
}

// Record notes an exchange that began when the routes were looked at. Only one
// that the application at the base URL answered is evidence.
func (r Routes) Record(s *session.Session, x *Exchange, fault string) error {
	ops := []session.Op{history.Add(s, history.Requested, Origin(x.URL), x.Line(fault))}
	if r.Base != nil && sameServer(r.Base, x.URL) && sameServer(r.Base, x.Final) {
		// With the status in the key, a request that is refused as it should be does not displace one that passed.
		key := fmt.Sprintf("%s %s", r.content, worktree.VersionOf(fmt.Append(nil, x.Name, x.Status, fault == "")))
		ops = append(ops, r.task.Ref().Set(tried, key, x.Line(fault)))
		// A pass that a server error follows may have come from the code before a reload.
		for _, entry := range r.task.Entries {
			if x.Status >= 500 && entry.Kind == tried && strings.HasPrefix(entry.Key, r.content) && strings.HasPrefix(entry.Value, passedPrefix+x.Name+" answered ") {
				ops = append(ops, r.task.Ref().Set(tried, entry.Key, "withdrawn after a server error: "+x.Name))
			}
		}
	}
	return s.Write(ops...)
}

// Evidence returns what requests say about the routes as they are, and the
// requests that were made of them, oldest first.
func (r Routes) Evidence() (evidence task.Evidence, lines []string) {
	evidence = task.NoEvidence
	if r.Base == nil {
		return evidence, nil
	}
	for _, entry := range r.task.Entries {
		passed := strings.HasPrefix(entry.Value, passedPrefix)
		switch {
		case entry.Kind != tried:
		case !strings.HasPrefix(entry.Key, r.content):
			if passed && evidence == task.NoEvidence {
				evidence = task.Stale
			}
		case passed:
			evidence, lines = task.Passed, append(lines, entry.Value)
		case evidence == task.Passed:
			lines = append(lines, entry.Value)
		default:
			evidence, lines = task.Failed, append(lines, entry.Value)
		}
	}
	return evidence, lines
}
