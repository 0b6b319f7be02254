package track

import (
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/task"
)

const (
	maxFindingsShown = 5
	maxPathsShown    = 5
)

// FixIfYours is the advice on a problem in a file that was only seen to change.
const FixIfYours = "Fix it if one of your calls caused it. If the user may be editing the file, leave it as it is and tell them."

// A Report is what the agent should be told about its changes.
type Report struct {
	Findings []diagnostic.Finding

	// Outside and Protected list the out-of-scope and protected paths that changed without the user's approval.
	Outside, Protected []string
	Scope              task.Scope

	// BrokenRules describes the added lines that a rule forbids.
	BrokenRules []string

	// Earlier holds earlier fixes of similar errors.
	Earlier []string

	authors map[string]author
}

// An author says who changed a file, as far as that can be known.
type author int

const (
	agent author = iota
	probablyAgent
	probablyUser
)

func authorOf(o Observation) author {
	switch {
	case o.Made || o.Merged:
		return agent
	case o.Certain:
		return probablyAgent
	}
	return probablyUser
}

// HowToUndo tells the agent how to take back its change to files. made says that the change is known to be its own.
func HowToUndo(paths []string, made bool) string {
	command := "chainguard undo"
	for _, path := range paths[:min(len(paths), maxPathsShown)] {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		command += " " + words.ShellWord(words.Clip(path, 150))
	}
	if made {
		return "Take the change back with `" + command + "`."
	}
	return "If one of your calls changed it, take that back with `" + command + "`. " +
		"If the user may have saved it, leave it as it is and tell them."
}

func (a author) advice(paths []string) string {
	if a == probablyUser {
		return "The user may have saved it while your call ran, so leave it as it is. If your call wrote it, tell them."
	}
	return HowToUndo(paths, a == agent)
}

// describeLimits returns the lines about protected and out-of-scope files.
func (r Report) describeLimits() (lines []string) {
	for _, who := range []author{agent, probablyAgent, probablyUser} {
		others := func(path string) bool { return r.authors[path] != who }
		if paths := slices.DeleteFunc(slices.Clone(r.Protected), others); len(paths) > 0 {
			lines = append(lines, "There is a change to "+words.Line(words.Some(paths, maxPathsShown, ", "), 300)+
				", which needs the user's approval. "+who.advice(paths))
		}
		if paths := slices.DeleteFunc(slices.Clone(r.Outside), others); len(paths) > 0 {
			line := guard.DescribeOutside(r.Scope, paths) + " " + who.advice(paths)
			if who != probablyUser {
				line += " " + guard.HowToWiden(r.Scope, paths)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// Text formats a report for the model. It is empty when all is well.
func (r Report) Text() string {
	lines := append(r.describeLimits(), r.BrokenRules...)
	var findings []string
	for _, finding := range r.Findings {
		findings = append(findings, Describe(finding))
	}
	if len(findings) > 0 {
		lines = append(lines, words.Some(findings, maxFindingsShown, "\n"))
	}
	if slices.ContainsFunc(r.Findings, func(finding diagnostic.Finding) bool { return r.authors[finding.Path] != agent }) {
		lines = append(lines, FixIfYours)
	}
	lines = append(lines, r.Earlier...)
	if len(lines) == 0 {
		return ""
	}
	return "Chainguard: " + strings.Join(lines, "\n")
}

// Describe formats a finding with its excerpt.
func Describe(finding diagnostic.Finding) string {
	text := words.Line(finding.String(), 400)
	if finding.Style {
		text += " (style)"
	} else if !finding.Certain {
		text += " (not certain)"
	}
	if finding.Excerpt != "" && finding.Name == "" {
		text += "\n    " + words.Line(finding.Excerpt, 160)
	}
	return text
}
