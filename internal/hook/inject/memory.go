package inject

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/hook"
	"chainguard/internal/memory"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// shortestPrompt is in characters. A shorter one is a reply, not a request.
const shortestPrompt = 20

// remembered offers the code and notes that fit a prompt.
func remembered(_ context.Context, s *session.Session, event *hook.Event, room int) (string, error) {
	if event.Name != "UserPromptSubmit" || !s.Project.Config.Memory.Inject || event.ByMachine() {
		return "", nil
	}
	prompt := strings.TrimSpace(event.Get("prompt").Str)
	if utf8.RuneCountInString(prompt) < shortestPrompt || isSlashCommand(prompt) {
		return "", nil
	}
	hits, err := memory.Suggest(s.Project, prompt, func() string { return task.CurrentMode(s) })
	if errors.Is(err, sqlite.ErrLocked) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return memory.Recall(s, event.Agent, hits, room)
}

// isSlashCommand tells "/review this" from "/api/orders is slow".
func isSlashCommand(prompt string) bool {
	name, ok := strings.CutPrefix(prompt, "/")
	if end := strings.IndexAny(name, " \t\r\n"); end >= 0 {
		name = name[:end]
	}
	return ok && !strings.Contains(name, "/")
}
