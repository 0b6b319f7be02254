package inject

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/event"
	"chainguard/internal/base/sqlite"
	"chainguard/internal/memory"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// minPromptLength is in characters. A shorter prompt is a reply, not a request.
const minPromptLength = 20

// fromMemory offers the code and notes that are relevant to a prompt.
func fromMemory(_ context.Context, s *session.Session, e *event.Event, room int) (string, error) {
	if e.Kind != event.UserPrompt || !s.Project.Config.Memory.Inject || e.Prompt.Automatic {
		return "", nil
	}
	prompt := strings.TrimSpace(e.Prompt.Text)
	if utf8.RuneCountInString(prompt) < minPromptLength || isSlashCommand(prompt) ||
		!memory.HasIndex(s.Project) || !memory.HasSubject(prompt) {
		return "", nil
	}
	followUp, err := memory.IsFollowUp(s, e.Agent)
	if err != nil {
		return "", err
	}
	hits, err := memory.Suggest(s.Project, memory.Prompt{Text: prompt, FollowUp: followUp, Mode: func() string { return task.CurrentMode(s) }})
	if errors.Is(err, sqlite.ErrLocked) {
		debuglog.Error("searching the memory", err)
		return "", nil
	} else if err != nil {
		return "", err
	}
	return memory.Recall(s, e.Agent, hits, room)
}

// isSlashCommand distinguishes "/review this" from "/api/orders is slow".
func isSlashCommand(prompt string) bool {
	name, ok := strings.CutPrefix(prompt, "/")
	if end := strings.IndexAny(name, " \t\r\n"); end >= 0 {
		name = name[:end]
	}
	return ok && !strings.Contains(name, "/")
}
