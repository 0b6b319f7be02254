package task

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/task/session"
)

// ScopeUsage is the syntax of a scope that the user types.
const ScopeUsage = "PATH... [-- description], or: resume ID"

// parseUserScope reads a scope as a user types it: "src/cart -- add coupons", or a
// sentence that contains paths, or "resume ID".
func parseUserScope(s *session.Session, text string) (Declaration, error) {
	paths, description, split := strings.Cut(" "+text+" ", " -- ")
	fields := splitQuoted(paths)
	exists := func(word string) bool { return textfile.Exists(s.Project.Start, word) }
	looksLikePath := func(word string) bool {
		return (strings.ContainsAny(word, `/\*`) && !strings.Contains(word, "://")) || (filepath.Ext(word) != "" && exists(word))
	}
	// In a sentence, /api/users and read/write are not paths: a path starts with a name that exists.
	startsHere := func(word string) bool {
		first, _, _ := strings.Cut(strings.ReplaceAll(word, `\`, "/"), "/")
		return (first != "" && exists(first)) || strings.HasPrefix(word, "**/") || strings.HasPrefix(word, "*.")
	}
	switch {
	case strings.TrimSpace(text) == "":
		return Declaration{}, errors.New("give " + ScopeUsage)
	case len(fields) == 2 && fields[0] == "resume" && !split:
		return Declaration{Resume: fields[1]}, nil
	case split || !slices.ContainsFunc(fields, func(word string) bool { return !looksLikePath(word) && !exists(word) }):
		return Declaration{Description: description, Modules: fields}, nil
	}
	declaration := Declaration{Description: text}
	for _, word := range fields {
		if word = strings.TrimRight(strings.Trim(word, "()`"), ".:;"); looksLikePath(word) && startsHere(word) {
			declaration.Modules = append(declaration.Modules, word)
		}
	}
	return declaration, nil
}

// splitQuoted splits at spaces outside double quotes, and drops list commas and
// the @ with which the client completes a path.
func splitQuoted(text string) []string {
	quoted := false
	var fields []string
	for _, field := range strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (r == ' ' || r == '\t' || r == '\n' || r == '\r')
	}) {
		if field = strings.Trim(strings.TrimPrefix(field, "@"), `",`); field != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// DeclareUserScope sets the user's scope and returns the task.
func DeclareUserScope(s *session.Session, text string) (*Task, error) {
	declaration, err := parseUserScope(s, text)
	if err != nil {
		return nil, err
	}
	// Resuming a task does not make its scope the user's.
	revision, err := Revise(s, declaration, declaration.Resume == "")
	if err != nil {
		return nil, err
	}
	if err := revision.Apply(s); err != nil {
		return nil, err
	}
	t, err := Current(s)
	if t == nil && err == nil {
		err = errors.New("the database is busy; the scope takes effect as soon as it is free")
	}
	return t, err
}
