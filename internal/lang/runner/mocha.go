package runner

import (
	"slices"
	"strings"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

func mocha() *runner {
	return &runner{
		name:        "mocha",
		language:    &languages.JavaScript,
		commands:    []string{"mocha", "_mocha"},
		detect:      onlyByScript,
		configFiles: ".mocharc*",
		valueOptions: `-r --require -R --reporter -O --reporter-option --reporter-options -t --timeout -s --slow -u --ui -j
			--jobs -n --node-option --extension --retries --file --loader --import`,
		filterOptions: "-g --grep -f --fgrep --ignore --exclude",
		noRunOptions:  "--dry-run --list-reporters --list-interfaces -V",
		configOptions: "--config",
		adjust: func(_ *run, args []shell.Argument) []shell.Argument {
			return asOperands(args, "--spec")
		},
		parse:          parseMocha,
		failureSamples: []string{"  1 failing"},
		startErrors:    []string{"Not enough arguments following"},
		focus:          focusIsSilent,
	}
}

func parseMocha(lines []string) summary { return readMocha(withoutCypress(lines)) }

func readMocha(lines []string) summary {
	var s summary
	for i, line := range lines {
		number, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch counted := isNumber(number); {
		case counted && strings.HasPrefix(rest, "passing ("):
			s.record(numbersBefore(line)["passing"], 0, 0)
		case counted && rest == "pending":
			s.skipped += numbersBefore(line)["pending"]
		case counted && rest == "failing":
			s.failed += numbersBefore(line)["failing"]
		case s.failed > 0 && isMochaHeading(line):
			s.failMocha(rest, block(lines, i, isMochaHeading))
		case strings.HasPrefix(line, "Error: No test files found"):
			s.record(0, 0, 0)
		case strings.Contains(line, "Exception during run:"):
			s.broken = "a test file failed to load"
			s.fail("Exception during run", lines[i:min(len(lines), i+8)])
		}
	}
	return s
}

func isMochaHeading(line string) bool {
	number, _, ok := strings.Cut(strings.TrimPrefix(line, "  "), ") ")
	return ok && isNumber(number)
}

// failMocha joins a title that runs over several lines and ends with a colon.
func (s *summary) failMocha(title string, details []string) {
	end := slices.IndexFunc(details, func(l string) bool { return strings.HasSuffix(l, ":") })
	if end >= 0 && !strings.HasSuffix(title, ":") {
		title = strings.Join(strings.Fields(title+" "+strings.Join(details[:end+1], " ")), " ")
		details = details[end+1:]
	}
	s.fail(strings.TrimSuffix(title, ":"), details)
}
