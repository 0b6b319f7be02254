package unrun

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/tree"
)

// maxErrorSteps is the most statements that a branch may have and still only pass an error on.
const maxErrorSteps = 4

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	throws = pattern(`^(raise|throw)\b|^(panic|bail|unreachable)!?\(|^[\w.]*(\.Fatal\w*\(|\b[eE]xit\([^0)])`)

	returnsError = pattern(`^(return\s+)?(Err|(Promise\.)?reject)\(|^return\s(?s:.*,)?\s*(\w+\.)?(err|\w+Err|[eE]rr[A-Z]\w*)$|` +
		`^return\s(?s:.*,)?\s*(fmt\.Errorf|errors\.(New|Join|Wrapf?)|new \w*Error)\(`)

	leaves = pattern(`^(return|continue|break|pass)\b`)

	logs = pattern(`(?i)^([\w$]+(\.|->|::))*_?` +
		`(\w*log(ger|ging)?|lgr|console|warnings|stderr|f?e?print\w*|s?echo|warn\w*|error\w*)(\.\w+)?!?\(`)

	testsForError = pattern(`\b(err|\w+Err)\s*!==?\s*(nil|null)\b|^\(?(err|error)\)?$|^(let )?Err\(|\.is_err\(\)$`)
)

// passesErrorOn reports whether the statements do no more than report an error or return it to the caller.
func passesErrorOn(branch []tree.Node) bool {
	if len(branch) > maxErrorSteps {
		return false
	}
	last := branch[len(branch)-1]
	exit := last.Text()
	if last.Kind() == "match_arm" {
		return len(branch) == 1 && isErrorExit(last.Field("value").Text())
	}
	handler := isErrorHandler(last)
	if !isErrorExit(exit) && (!handler || (!leaves().MatchString(exit) && !logs().MatchString(exit))) {
		return false
	}
	return !slices.ContainsFunc(branch[:len(branch)-1], func(step tree.Node) bool {
		cleansUp := handler && step.Kind() == "expression_statement" && strings.Contains(step.Child(0).Kind(), "call")
		return !cleansUp && !logs().MatchString(step.Text()) && !buildsMessage(step, exit)
	})
}

func isErrorExit(text string) bool {
	text = strings.TrimSuffix(text, ";")
	return throws().MatchString(text) || returnsError().MatchString(text)
}

// buildsMessage accepts `message = "..."` before `raise Error(message)`.
func buildsMessage(step tree.Node, exit string) bool {
	name, value, _ := strings.Cut(step.Text(), "=")
	names := strings.Fields(strings.TrimSuffix(name, ":"))
	return len(names) > 0 && len(names) <= 2 && strings.Contains(exit, "("+names[len(names)-1]) &&
		strings.IndexAny(strings.TrimLeft(value, " \t\r\n(f"), "\"'`") == 0
}

// isErrorHandler reports whether a statement lies directly in a catch clause, or in a branch that is taken on an error.
func isErrorHandler(statement tree.Node) bool {
	body := statement
	for isBlock(body.Parent()) {
		body = body.Parent()
	}
	owner := body.Parent()
	switch {
	case words.ContainsAny(owner.Kind(), "catch_clause", "except_"):
		return true
	case owner.Kind() == "match_arm":
		return testsForError().MatchString(owner.Field("pattern").Text())
	}
	return body.Role() == "consequence" && testsForError().MatchString(owner.Field("condition").Text())
}
