package instinct

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/glob"
	"chainguard/internal/base/words"
	"chainguard/internal/base/yamlfile"
	"chainguard/internal/project/scope"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/jsregexp"
)

// The kinds of rule, each named by the key that makes it one.
const (
	Trigger     = "trigger_patterns"
	Forbid      = "forbid"
	NeedsChange = "needs_change"
	MustPass    = "must_pass"
)

// The values of Before.
const (
	Commit = "commit"
	Finish = "finish"
)

func (i *Instinct) kinds() (kinds []string) {
	add := func(kind string, size int) {
		if size > 0 {
			kinds = append(kinds, kind)
		}
	}
	add(Trigger, len(i.Triggers))
	add(Forbid, len(i.Forbid))
	add(NeedsChange, len(i.NeedsChange))
	add(MustPass, len(i.MustPass))
	return kinds
}

// Kind returns the kind of the rule. One that has none yet counts as a [Trigger] rule.
func (i *Instinct) Kind() string { return append(i.kinds(), Trigger)[0] }

// DefaultAction is the action of a rule that names none.
func (i *Instinct) DefaultAction() string {
	if i.Kind() == Trigger {
		return Advise
	}
	return Deny
}

// MatchesByLine reports whether the triggers mean the same when they are tried line by line. One that is anchored or spans lines does not.
func (i *Instinct) MatchesByLine() bool {
	return !slices.ContainsFunc(i.Triggers, func(p string) bool {
		return strings.HasPrefix(p, "^") || strings.HasSuffix(p, "$") || words.ContainsAny(p, `\n`, "\n", `[\s\S]`)
	})
}

// WatchesEdits reports whether the rule's triggers forbid text in files, so that they are judged like those of a [Forbid] rule.
func (i *Instinct) WatchesEdits() bool {
	isEditor := func(tool string) bool { return strings.EqualFold(tool, "Edit") || strings.EqualFold(tool, "Write") }
	return i.Enforces() && slices.ContainsFunc(i.Tools, isEditor) && i.MatchesByLine()
}

// JudgesChanges reports whether the rule is judged on what changed.
func (i *Instinct) JudgesChanges() bool { return i.Kind() != Trigger || i.WatchesEdits() }

// Spec returns what the rule demands of a change.
func (i *Instinct) Spec() breach.Spec {
	spec := breach.Spec{Paths: i.Paths, Except: i.Except, Forbid: i.Forbid, InComments: i.InComments, NeedsChange: i.NeedsChange}
	for _, trigger := range i.Triggers {
		spec.Forbid = append(spec.Forbid, jsregexp.AnyCase+trigger)
	}
	return spec
}

// changeTerms describes the keys that MCP Context Provider's format lacks, one a line.
func (i *Instinct) changeTerms() (lines []string) {
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				lines = append(lines, label+": "+value)
			}
		}
	}
	add("in", i.Paths...)
	add("except", i.Except...)
	add("no added line may match", i.Forbid...)
	if i.InComments {
		add("also in", "comments and documents")
	}
	add("needs a change in", i.NeedsChange...)
	if i.Before == Commit {
		add("must pass before a commit", i.MustPass)
	} else {
		add("must pass before the finish", i.MustPass)
	}
	return lines
}

// A keyError is a mistake in the value of one key, so that it can be reported with that key's line.
type keyError struct {
	key string
	error
}

func errorIn(key, format string, args ...any) error {
	return keyError{key, fmt.Errorf(format, args...)}
}

func (i *Instinct) validateKind() error {
	const maxCommandBytes = 1000
	switch kinds := i.kinds(); {
	case len(kinds) == 0:
		return errors.New("it needs one of trigger_patterns, forbid, needs_change and must_pass")
	case len(kinds) > 1:
		return errorIn(kinds[1], "it has both %s and %s; write two rules", kinds[0], kinds[1])
	case kinds[0] == Trigger && len(i.Paths) > 0:
		return errorIn("paths", "paths does not go with trigger_patterns; to forbid text in those files, use forbid")
	case kinds[0] == Trigger && len(i.Except) > 0:
		return errorIn("except", "except does not go with trigger_patterns; to forbid text in other files, use forbid")
	case kinds[0] != Trigger && len(i.Tools) > 0:
		return errorIn("tools", "tools does not go with %s, which judges a change whatever tool made it", kinds[0])
	case i.Before != "" && kinds[0] != MustPass:
		return errorIn("before", "before goes only with must_pass")
	case i.Before != "" && i.Before != Commit && i.Before != Finish:
		return errorIn("before", "before must be commit or finish")
	case len(i.MustPass) > maxCommandBytes || strings.ContainsAny(i.MustPass, "\r\n"):
		return errorIn(MustPass, "must_pass must be one line of at most %d bytes; join commands with &&", maxCommandBytes)
	}
	for _, err := range []error{validatePatterns(Trigger, i.Triggers), validatePatterns(Forbid, i.Forbid),
		validatePaths("paths", i.Paths), validatePaths("except", i.Except), validatePaths(NeedsChange, i.NeedsChange)} {
		if err != nil {
			return err
		}
	}
	return nil
}

func validatePatterns(key string, patterns []string) error {
	const maxPatterns, maxBytes = 50, 1000
	if len(patterns) > maxPatterns {
		return errorIn(key, "%s must contain 1 to %d patterns", key, maxPatterns)
	}
	if slices.ContainsFunc(patterns, func(pattern string) bool { return strings.TrimSpace(pattern) == "" || len(pattern) > maxBytes }) {
		return errorIn(key, "a pattern in %s must have 1 to %d bytes", key, maxBytes)
	}
	return nil
}

func validatePaths(key string, patterns []string) error {
	if len(patterns) > scope.MaxModules {
		return errorIn(key, "%s must contain at most %d paths", key, scope.MaxModules)
	}
	for _, pattern := range patterns {
		shown := words.Line(pattern, 100)
		switch err := glob.Check(pattern); {
		case err != nil:
			return errorIn(key, "%s in %s %w", shown, key, err)
		case strings.HasPrefix(pattern, "!"):
			return errorIn(key, "%s in %s starts with !; list what the rule leaves out under except", shown, key)
		case pattern == "" || words.HasAnyPrefix(pattern, "../", "~/", "^") || words.ContainsAny(pattern, "/.*/", ".*/.", "|", ":/"):
			return errorIn(key, "%q in %s is not a folder, file or glob in the project, such as src or *.py", shown, key)
		}
	}
	return nil
}

// pathsAsMeant reads paths as people type them: several in one value, in curly quotes, or with backslashes.
func pathsAsMeant(values []string) (patterns []string) {
	for _, value := range values {
		for _, pattern := range yamlfile.SplitList(value) {
			if pattern = strings.ReplaceAll(yamlfile.Unquote(pattern), `\`, "/"); path.Clean(pattern) == "." {
				pattern = "**"
			}
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// firesOn tries a rule about changes on an example. For a [Forbid] rule that is an added line, after
// "PATH: " if the path matters. For the other kinds it is the changed paths, with commas between them.
func (i *Instinct) firesOn(example string) (bool, error) {
	spec := i.Spec()
	if i.Kind() == Forbid {
		file, line, found := strings.Cut(example, ": ")
		if !found || strings.ContainsAny(file, " \t(\"'#") || !strings.ContainsAny(file, "./") {
			file, line, spec.Paths, spec.Except = "file", example, nil, nil
		}
		lines, err := spec.AddedLines(context.Background(), []breach.File{breach.Edit(file, "", line)}, strings.Clone)
		return len(lines) > 0, err
	}
	var files []breach.File
	for _, file := range pathsAsMeant([]string{example}) {
		files = append(files, breach.Edit(file, "", ""))
	}
	if i.Kind() == NeedsChange {
		return len(spec.Unaccompanied(files)) > 0, nil
	}
	return len(spec.Concerned(files)) > 0, nil
}

func (i *Instinct) checkChangeExamples() error {
	for n, example := range slices.Concat(i.Examples.Match, i.Examples.NoMatch) {
		fires, err := i.firesOn(example)
		switch wanted := n < len(i.Examples.Match); {
		case err != nil:
			return err
		case wanted && !fires:
			return fmt.Errorf("it does not fire on the example %q", words.Line(example, 200))
		case !wanted && fires:
			return fmt.Errorf("it fires on %q, which must not match", words.Line(example, 200))
		}
	}
	return nil
}
