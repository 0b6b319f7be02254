package gate

import (
	"fmt"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task"
)

// endpoints requires a passing request if a base URL is set and routes changed.
func (r *Review) endpoints() {
	routes, err := endpoint.RoutesOf(r.session, r.Task)
	if err != nil {
		r.hint(err.Error())
	}
	evidence, lines := routes.Evidence()
	r.Receipt.Requests = lines
	if len(routes.Files) == 0 || evidence == task.Passed || !r.session.Project.Config.HTTP.Required {
		return
	}
	files := words.Some(routes.Files, 3, ", ")
	text := "No request has tried the change to " + files + "."
	switch evidence {
	case task.Stale:
		text = "No request has passed since the latest change to " + files + "."
	case task.Failed:
		text = fmt.Sprintf("No request has passed since the change to %s (%s).", files, lines[len(lines)-1])
	}
	if crashes := r.Task.Values(task.Crash); len(crashes) > 0 {
		text = fmt.Sprintf("A request met a server error and has not passed since (%s).", crashes[len(crashes)-1])
	}
	r.open(Item{Text: text, Urgency: OnceATask, ID: task.ItemID("http"), Class: "http",
		Remedy: fmt.Sprintf("With the application running at %s, call chainguard_test_endpoint on a changed route.", routes.Base)})
}
