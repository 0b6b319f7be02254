package runner

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/shell"
)

// A view is the chain of commands that a run's output passed through. An empty
// command stands for a filter whose effect is unknown.
type view [][]string

func (v view) then(next view) view { return slices.Concat(v, next) }

// fed reports whether a step reads the output of the one before it.
func fed(script shell.Script, i int) bool { return i > 0 && script.Steps[i-1].Piped }

// viewOf follows the output of step i through pipes, and through a file that a
// later step prints. It also returns the step that shows it in the end, or i if none does.
func viewOf(script shell.Script, i int) (v view, shownBy int) {
	for start := i; ; {
		switch step := script.Steps[i]; {
		case step.Redirected:
			i = readerOf(script, i)
		case step.Piped:
			i++
		default:
			return v, i
		}
		if i >= len(script.Steps) {
			return append(v, nil), start
		}
		v = append(v, script.Steps[i].Args)
	}
}

func readerOf(script shell.Script, writer int) int {
	for i := writer + 1; i < len(script.Steps); i++ {
		if step := script.Steps[i]; printsFiles(step) && slices.ContainsFunc(step.Args[1:], func(arg string) bool {
			return writes(script.Steps[writer], from(step.Dir, arg))
		}) {
			return i
		}
	}
	return len(script.Steps)
}

func printsFiles(step shell.Step) bool {
	return len(step.Args) > 0 && listed("cat tail head grep egrep rg sed awk less more", step.Program())
}

func writes(step shell.Step, path string) bool {
	return slices.ContainsFunc(step.Writes, func(w shell.Write) bool { return w.Path == path && !w.Remove })
}

// A visibility is how much of a run's output was seen.
type visibility int

const (
	whole        visibility = iota
	failureLines            // some lines, among them any that reports a failure
	ending                  // the last lines, or the failure lines among them
	fragment                // anything else
)

// trimmedLines allows for the blank lines that the client strips from both ends.
const trimmedLines = 3

// visibility judges the view for a runner, given how many lines came out in the end.
func (v view) visibility(t *runner, lines int) visibility {
	seen := whole
	sorted := false
	for i, words := range v {
		if len(words) == 0 {
			return fragment
		}
		uncut := i == len(v)-1 && lines+trimmedLines < lineLimit(words[1:])
		switch name := shell.Program(words[0]); {
		case name == "cat" || name == "tee" || ((name == "head" || name == "tail") && uncut):
		case name == "uniq" || (name == "sed" && stripsColours(words)):
		case name == "sort":
			sorted = true
			seen = max(seen, failureLines)
		case name == "tail" && !sorted:
			seen = max(seen, ending)
		case listed("grep egrep rg", name) && t != nil && keepsAll(words, t.failureSamples):
			seen = max(seen, failureLines)
		default:
			return fragment
		}
	}
	return seen
}

// editsLines reports whether a filter may have taken the failures out of a line such as "1 failed, 4 passed".
func (v view) editsLines() bool {
	return slices.ContainsFunc(v, func(filter []string) bool {
		if len(filter) < 2 {
			return false
		}
		args := filter[1:]
		switch shell.Program(filter[0]) {
		case "grep", "egrep", "rg":
			return slices.ContainsFunc((shell.Syntax{Options: "-e= -A= -B= -C= -m="}).Parse(args), func(arg shell.Argument) bool {
				return arg.Is("-o --only-matching")
			})
		case "cut": // failures are named early in a line, so its end may go
			return !startsWith("-c1-", "-c-")(strings.Join(args, ""))
		case "sed":
			return !stripsColours(filter) && slices.ContainsFunc(args, startsWith("s/", "s|", "s#"))
		case "awk", "gawk", "perl":
			return words.ContainsAny(strings.Join(args, " "), "$", "sub(", "s/")
		}
		return false
	})
}

func stripsColours(sed []string) bool {
	script := sed[len(sed)-1]
	return strings.HasPrefix(script, "s/") && strings.HasSuffix(script, "//g") && strings.Contains(script, "[0-9;]")
}

// lineLimit returns how many lines head or tail lets through, or 0 if unknown.
func lineLimit(words []string) int {
	limit := 10
	for _, arg := range (shell.Syntax{Options: "-n= --lines="}).Parse(words) {
		count := arg.Value
		if arg.Option == "" {
			continue
		} else if !arg.Is("-n --lines") {
			count = arg.Option[1:]
		}
		if !isNumber(count) {
			return 0
		}
		limit, _ = strconv.Atoi(count)
	}
	return limit
}

// keepsAll reports whether a grep command lets all the lines through.
func keepsAll(words, lines []string) bool {
	var patterns []string
	var flags, operand string
	for _, arg := range (shell.Syntax{Options: "-e= -A= -B= -C="}).Parse(words[1:]) {
		switch {
		case arg.Option == "":
			operand = cmp.Or(operand, arg.Value)
		case arg.Option == "-e":
			patterns = append(patterns, arg.Value)
		case !arg.Is("-A -B -C --color --line-buffered"):
			flags += arg.Option[1:]
		}
	}
	if strings.Trim(flags, "EPFiva") != "" {
		return false
	}
	if len(patterns) == 0 {
		patterns = []string{operand}
	}
	for i, pattern := range patterns {
		if strings.Contains(flags, "F") {
			patterns[i] = regexp.QuoteMeta(pattern)
		} else if shell.Program(words[0]) == "grep" && !strings.ContainsAny(flags, "EP") {
			patterns[i] = basicToExtended(pattern)
		}
	}
	expression := strings.Join(patterns, "|")
	if strings.Contains(flags, "i") {
		expression = "(?i)" + expression
	}
	matcher, err := regexp.Compile(expression)
	return err == nil && !slices.ContainsFunc(lines, func(line string) bool {
		return matcher.MatchString(line) == strings.Contains(flags, "v")
	})
}

// basicToExtended converts a basic regular expression, in which a backslash makes these characters special.
func basicToExtended(pattern string) string {
	var swaps []string
	for _, special := range []string{"|", "(", ")", "?", "+"} {
		swaps = append(swaps, `\`+special, special, special, `\`+special)
	}
	return strings.NewReplacer(swaps...).Replace(pattern)
}

// printsOtherSummary reports whether some steps of a script print a summary that is not of its own
// runs: one that it spells out, or one in a file that it did not just write.
func printsOtherSummary(script shell.Script, first, end int) bool {
	for i := first; i < end; i++ {
		switch step := script.Steps[i]; {
		case len(step.Args) == 0 || step.Redirected:
		case step.Piped && i+1 < len(script.Steps) && listed("git gh", script.Steps[i+1].Program()): // a message
		case step.Args[0] == "echo" || step.Args[0] == "printf":
			text := strings.Join(trimWords(step.Args[1:], "-e", "-n", `%s\n`), " ")
			if holdsSummary(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(text)) {
				return true
			}
		case printsFiles(step) && printsOldSummary(script, i):
			return true
		}
	}
	return false
}

func printsOldSummary(script shell.Script, i int) bool {
	step := script.Steps[i]
	if len(step.Args) == 1 && !fed(script, i) {
		return true // a here-document or a redirection, whose text is not known
	}
	return slices.ContainsFunc(step.Args[1:], func(arg string) bool {
		return !isFresh(script, i, arg) && holdsSummary(readText(step.Dir, arg))
	})
}

// isFresh reports whether an earlier step wrote a file that step i names.
func isFresh(script shell.Script, i int, file string) bool {
	return slices.ContainsFunc(script.Steps[:i], func(earlier shell.Step) bool { return writes(earlier, from(script.Steps[i].Dir, file)) })
}

func readsEarlierOutput(script shell.Script, i int) bool {
	return slices.ContainsFunc(script.Steps[i].Args[1:], func(arg string) bool { return isFresh(script, i, arg) })
}

func holdsSummary(text string) bool {
	lines := CleanLines(text)
	return parseAnyRunner(lines, true).count+parseTaskRunners(lines).count > 0 ||
		slices.ContainsFunc(runners(), func(t *runner) bool { return t.parse(lines).count > 0 })
}

// clientVisibility says how much of the output the client kept, from the marks that it left.
func clientVisibility(lines []string) visibility {
	seen := whole
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "<persisted-output>"):
			return fragment
		case strings.Contains(line, "... [") && strings.Contains(line, " truncated]"):
			if i == len(lines)-1 {
				return fragment
			}
			seen = ending
		}
	}
	return seen
}
