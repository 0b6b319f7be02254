package instinct

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/words"
	"chainguard/internal/base/yamlfile"
	"chainguard/internal/rules/jsregexp"
)

// ReadAsMeant corrects the values that have only one possible meaning, and fills in defaults. The file keeps what the user typed.
func (i *Instinct) ReadAsMeant() {
	i.Rule = strings.TrimSpace(i.Rule)
	i.MustPass = yamlfile.Unquote(i.MustPass)
	i.Before = strings.ToLower(yamlfile.Unquote(i.Before))
	i.Action = strings.ToLower(cmp.Or(yamlfile.Unquote(i.Action), i.DefaultAction()))
	i.ApprovedBy = strings.ToLower(cmp.Or(yamlfile.Unquote(i.ApprovedBy), Auto))
	if i.Domain = cmp.Or(strings.TrimSpace(i.Domain), defaultDomain); len(i.Tags) == 0 {
		i.Tags = []string{i.Domain}
	}
	i.Triggers = patternsAsMeant(i.Triggers, "")
	i.Forbid = patternsAsMeant(i.Forbid, jsregexp.AnyCase)
	i.Paths, i.Except, i.NeedsChange = pathsAsMeant(i.Paths), pathsAsMeant(i.Except), pathsAsMeant(i.NeedsChange)
	if len(i.Tools) > 0 {
		i.Tools = yamlfile.SplitList(strings.Join(i.Tools, ","))
	}
	for n, tool := range i.Tools {
		i.Tools[n] = yamlfile.Unquote(tool)
	}
}

// patternsAsMeant puts anyCase before a pattern that was written as /text/i.
func patternsAsMeant(typed []string, anyCase string) (patterns []string) {
	for _, pattern := range typed {
		// Spaces around a pattern are part of it.
		if unquoted := yamlfile.Unquote(pattern); unquoted != strings.TrimSpace(pattern) {
			pattern = unquoted
		}
		meant := jsregexp.AsMeant(pattern)
		if pattern != meant && jsregexp.InSlashes(pattern) && strings.Contains(pattern[strings.LastIndex(pattern, "/"):], "i") {
			meant = anyCase + meant
		}
		patterns = append(patterns, meant)
	}
	return patterns
}

// A doubt is a line of a valid rule that will not do what its author meant.
type doubt struct {
	line      int
	key, text string
}

// lineOf returns the line of a key, or else that of the entry.
func lineOf(entry *yaml.Node, name string) int {
	key, _ := yamlfile.Lookup(entry, name)
	return cmp.Or(key, entry).Line
}

func misspeltKeys(entry *yaml.Node) (doubts []doubt) {
	var known []string
	for field := range reflect.TypeFor[Instinct]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		known = append(known, name)
	}
	otherWords := map[string]string{Deny: "action", "exclude": "except", "ignore": "except", "files": "paths", "include": "paths",
		"in": "paths", "pattern": Forbid, "forbidden": Forbid, "needs": NeedsChange, "requires": NeedsChange, "command": MustPass,
		"run": MustPass, "when": "before"}
	for pair := range slices.Chunk(entry.Content, 2) {
		key := pair[0].Value
		if slices.Contains(known, key) || key == "<<" {
			continue
		}
		meant := cmp.Or(otherWords[key], spelling.Closest(key, known))
		if slices.Contains([]string{Ask, Deny, "block"}, strings.ToLower(pair[1].Value)) {
			meant = "action"
		}
		if meant != "" && meant != "id" && yamlfile.Get(entry, meant) == nil {
			text := fmt.Sprintf("the key %s is not read; did you mean %s?", words.Line(key, 50), meant)
			doubts = append(doubts, doubt{pair[0].Line, key, text})
		}
	}
	return doubts
}

func (i *Instinct) doubts(entry *yaml.Node) []doubt {
	doubts := append(misspeltKeys(entry), i.reachDoubts(entry)...)
	patterns := yamlfile.Get(entry, i.Kind())
	for n, pattern := range slices.Concat(i.Triggers, i.Forbid) {
		if problem := i.triggerProblem(pattern); problem != "" {
			line := entry.Line
			if patterns != nil && n < len(patterns.Content) && patterns.Content[n].Line > 0 {
				line = patterns.Content[n].Line
			}
			doubts = append(doubts, doubt{line, i.Kind(), "the pattern " + words.Line(pattern, 100) + " " + problem})
		}
	}
	if i.Kind() != Trigger {
		if err := i.checkChangeExamples(); err != nil {
			doubts = append(doubts, doubt{lineOf(entry, "examples"), "examples", err.Error()})
		}
	}
	return doubts
}

// reachDoubts returns the values that keep a rule from ever applying.
func (i *Instinct) reachDoubts(entry *yaml.Node) (doubts []doubt) {
	add := func(key, text string) { doubts = append(doubts, doubt{lineOf(entry, key), key, text}) }
	// A rule that a command has lowered has a date, and the user has approved that.
	if i.Enforces() && i.Active && i.Confidence < i.MinConfidence && i.CreatedAt+i.UpdatedAt == "" {
		add("confidence", fmt.Sprintf("it never fires, because its confidence is below %v", i.MinConfidence))
	}
	if i.Project != "" && !filepath.IsAbs(i.Project) && !words.HasAnyPrefix(i.Project, "/", "~") && !strings.Contains(i.Project, ":") {
		add("project", "it applies in no project; project must be a whole path, not "+words.Line(i.Project, 100))
	}
	for _, tool := range i.Tools {
		if meant := toolMeant(tool); meant != "" {
			add("tools", fmt.Sprintf("there is no tool %s; did you mean %s?", words.Line(tool, 50), meant))
		}
	}
	return doubts
}

// toolMeant returns the client's tool for a description of it or a permission rule.
// Any other name may be a program's or a server's.
func toolMeant(name string) string {
	switch strings.ToLower(name) {
	case "shell", "terminal", "command", "commands":
		return "Bash"
	case "prompts":
		return "prompt"
	case "edits", "editor", "file", "files":
		return "Edit"
	}
	if tool, _, isPermissionRule := strings.Cut(name, "("); isPermissionRule {
		return words.Line(tool, 50)
	}
	return ""
}

// hasShellStar reports whether a pattern uses * after a word to mean any text, as in `git push*--force`.
func hasShellStar(trigger string) bool {
	before, after, _ := strings.Cut(trigger, "*")
	isLetter := func(c byte) bool { return unicode.IsLetter(rune(c)) }
	if len(before) < 2 || strings.TrimSpace(after) == "" || strings.ContainsAny(trigger, `\[(|^$+?`) {
		return false
	}
	last := before[len(before)-1]
	return (isLetter(last) && isLetter(before[len(before)-2])) || (last == ' ' && after[0] == ' ')
}

func (i *Instinct) triggerProblem(trigger string) string {
	err := jsregexp.Lint(trigger)
	switch {
	case errors.Is(err, jsregexp.ErrCannotMatch):
		return "never fires: " + err.Error()
	// Advice on plain text such as c++ works as it is.
	case err != nil && (i.Enforces() || strings.ContainsAny(trigger, `|\*^[`)):
		return fmt.Sprintf("is not a valid regular expression (%v), so it only matches this exact text. Fix it, or escape it with \\", err)
	case strings.Contains(trigger, `\\s+`) || strings.Contains(trigger, `\\s*`) || strings.HasSuffix(trigger, `\\b`):
		return "looks for a backslash; outside double quotes, write a single one"
	case i.Enforces() && hasShellStar(trigger):
		return "has a * that only repeats the character before it; write .* for any text"
	case i.Enforces() && jsregexp.InSlashes(trigger) && len(i.Examples.Match) == 0 && !strings.Contains(i.Rule, "/"):
		return `only matches with its slashes. Remove them, or write \/ if a folder is meant`
	}
	return ""
}

// checkTopLevel returns an error if rules are outside the key instincts, where they would be ignored.
func checkTopLevel(top *yaml.Node) error {
	hasRule := func(node *yaml.Node) bool {
		kinds := []string{Trigger, Forbid, NeedsChange, MustPass}
		return slices.ContainsFunc(kinds, func(kind string) bool { return yamlfile.Get(node, kind) != nil })
	}
	for pair := range slices.Chunk(top.Content, 2) {
		if pair[0].Value != "instincts" && pair[1].Anchor == "" && (hasRule(pair[1]) || slices.ContainsFunc(pair[1].Content, hasRule)) {
			return fmt.Errorf("%d: %s is not read; rules go under the key instincts, indented", pair[0].Line, words.Line(pair[0].Value, 100))
		}
	}
	return nil
}
