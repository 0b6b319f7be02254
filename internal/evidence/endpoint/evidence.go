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
	routes := Routes{Base: base, task: t}
	tree := s.Project.TreeAt(t.Worktree)
	kinds := classifier{}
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
			routes.Files = append(routes.Files, change.Path)
			state = append(state, fmt.Sprintf("%s\x00%s\x00", change.Path, now))
		}
	}
	slices.Sort(state)
	routes.content = string(worktree.VersionOf([]byte(strings.Join(state, ""))))
	return routes, nil
}

// Record notes an exchange that began when the routes were looked at. Only one
// that the application at the base URL answered is evidence.
func (r Routes) Record(s *session.Session, x *Exchange, problem string) error {
	ops := []session.Op{history.Add(s, history.Requested, Origin(x.URL), x.Line(problem))}
	if r.Base != nil && sameServer(r.Base, x.URL) && sameServer(r.Base, x.Final) {
		// With the status in the key, a request that is refused as it should be does not displace one that passed.
		key := fmt.Sprintf("%s %s", r.content, worktree.VersionOf(fmt.Append(nil, x.Name, x.Status, problem == "")))
		ops = append(ops, r.task.Ref().Set(task.Request, key, x.Line(problem)))
		// Only the same route can show that its server error is gone, by passing or by having been removed.
		name, _, _ := strings.Cut(x.Name, "?")
		route := task.ItemID(name)
		if x.Status >= 500 && problem != "" {
			ops = append(ops, r.task.Ref().Set(task.Crash, route, x.Line(problem)))
		} else if problem == "" || x.Status == 404 {
			ops = append(ops, r.task.Ref().Clear(task.Crash, route))
		}
		// A pass that a server error follows may have come from the code before a reload.
		for _, entry := range r.task.Entries {
			sameRoutes := entry.Kind == task.Request && strings.HasPrefix(entry.Key, r.content)
			if x.Status >= 500 && sameRoutes && strings.HasPrefix(entry.Value, passedPrefix+x.Name+" answered ") {
				ops = append(ops, r.task.Ref().Set(task.Request, entry.Key, "withdrawn after a server error: "+x.Name))
			}
		}
	}
	return s.Write(ops...)
}

// Evidence returns what requests say about the routes as they are, and the
// requests that were sent to them, oldest first.
func (r Routes) Evidence() (evidence task.Evidence, lines []string) {
	evidence = task.NoEvidence
	if r.Base == nil {
		return evidence, nil
	}
	for _, entry := range r.task.Entries {
		passed := strings.HasPrefix(entry.Value, passedPrefix)
		switch {
		case entry.Kind != task.Request:
		case !strings.HasPrefix(entry.Key, r.content):
			if passed && evidence == task.NoEvidence {
				evidence = task.Stale
			}
		case passed:
			evidence = task.Passed
			lines = append(lines, entry.Value)
		case evidence == task.Passed:
			lines = append(lines, entry.Value)
		default:
			evidence = task.Failed
			lines = append(lines, entry.Value)
		}
	}
	// They come last, where the gate looks for the reason.
	for _, crash := range r.task.Values(task.Crash) {
		evidence = task.Failed
		lines = append(slices.DeleteFunc(lines, func(line string) bool { return line == crash }), crash)
	}
	return evidence, lines
}
