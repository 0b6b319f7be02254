package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// An Order is one thing to do with a checkpoint. It is also the tool's parameters.
type Order struct {
	Name   string   `json:"name" need:"true"`
	Files  []string `json:"files"`
	Action string   `json:"action" oneof:"save diff restore" default:"save"`
}

// A Plan is an order worked out against the files, with nothing changed yet.
type Plan struct {
	// Requests is what the user must approve before Run.
	Requests []approval.Request

	// Run carries it out, and returns what to say.
	Run func() (string, error)
}

// Prepare works out an order. Beside the tool's actions it takes "delete".
// What a user restores is their own edit, not the task's.
func Prepare(ctx context.Context, s *session.Session, order Order, byPerson bool) (Plan, error) {
	if cleanName(order.Name) == "" {
		return Plan{}, errors.New("a checkpoint needs a name")
	}
	if order.Action == "save" {
		return prepareSave(s, order)
	}
	c, err := find(s, order.Name)
	if err != nil {
		return Plan{}, err
	}
	files, err := c.only(s, order.Files)
	if err != nil {
		return Plan{}, err
	}
	switch order.Action {
	case "diff":
		return Plan{Run: func() (string, error) { return c.diff(s, files) }}, nil
	case "restore":
		return c.prepareRestore(ctx, s, files, byPerson)
	case "delete":
		request := approval.Request{Kind: "checkpoint", Subject: c.ID, Question: "Delete the checkpoint " + c.Name + " for good?"}
		return Plan{Requests: []approval.Request{request}, Run: func() (string, error) { return remove(s, c) }}, nil
	}
	return Plan{}, fmt.Errorf("unknown action %q", order.Action)
}

// Requests returns what an order needs. One that will be refused needs nothing.
func Requests(ctx context.Context, s *session.Session, order Order) []approval.Request {
	plan, _ := Prepare(ctx, s, order, false)
	return plan.Requests
}

// prepareSave asks about the paths as they were given, so that nothing about them is revealed before the user approves.
func prepareSave(s *session.Session, order Order) (Plan, error) {
	named, err := places(s, order.Files)
	if err != nil {
		return Plan{}, err
	}
	if err := refuseOwnState(s, named); err != nil {
		return Plan{}, err
	}
	// The client's read permissions do not apply to a server, and a diff would show the file.
	outside := outsiders(named)
	var requests []approval.Request
	for _, place := range outside {
		requests = append(requests, approval.Request{Kind: "checkpoint", Subject: place, Lasting: true, Question: "Let checkpoints copy and compare " +
			words.Line(words.Some(outside, 10, ", "), 1000) + "? That is outside the project."})
	}
	return Plan{Requests: requests, Run: func() (string, error) {
		paths, err := choose(s, named)
		if err != nil {
			return "", err
		}
		if err := refuseOwnState(s, paths); err != nil {
			return "", err
		}
		c, err := save(s, order.Name, paths, s.Project.Config.Modes.MaxCheckpoints)
		if err != nil {
			return "", err
		}
		return c.savedText(), s.Write(history.Add(s, history.Checkpoint, c.Name, "saved "+words.Some(paths, 20, ", ")))
	}}, nil
}

// outsiders returns the stored paths that lie outside the worktree.
func outsiders(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !filepath.IsAbs(path) })
}

func refuseOwnState(s *session.Session, paths []string) error {
	home := project.Resolve(s.Project.Home)
	for _, path := range outsiders(paths) {
		if _, ours := project.Within(home, filepath.FromSlash(path)); ours {
			return fmt.Errorf("%s is Chainguard's own state, which no checkpoint holds", path)
		}
	}
	return nil
}

func (c *Checkpoint) savedText() string {
	var saved, missing []string
	for _, file := range c.Files {
		if file.exists() {
			saved = append(saved, file.Path)
		} else {
			missing = append(missing, file.Path)
		}
	}
	text := fmt.Sprintf("Checkpoint %s (%s) holds %s: %s.", c.Name, c.ID, words.Count(len(saved), "file"), words.Some(saved, 10, ", "))
	if len(missing) > 0 {
		text += "\nNot there now, so a restore removes: " + words.Some(missing, 10, ", ") + "."
	}
	return text
}
