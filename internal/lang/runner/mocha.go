package runner

import (
	"slices"
	"strings"
)

func mocha() *tool {
	return &tool{
		name:       "mocha",
		valued:     "-r --require -R --reporter -O --reporter-option --reporter-options -t --timeout -s --slow -u --ui -j --jobs -n --node-option --extension --retries --file --loader --import",
		selectors:  "-g --grep -f --fgrep --ignore --exclude",
		inert:      "--dry-run --list-reporters --list-interfaces -V",
		configs:    "--config",
		extensions: scriptExtensions,
		adjust: func(_ *run, args []argument) []argument {
			for i := range args {
				if args[i].option == "--spec" {
					args[i].option = ""
				}
			}
			return args
		},
		parse:  parseMocha,
		alarms: []string{"  1 failing"},
	}
}

func parseMocha(lines []string) summary {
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
	if end := slices.IndexFunc(details, func(l string) bool { return strings.HasSuffix(l, ":") }); end >= 0 && !strings.HasSuffix(title, ":") {
		title = strings.Join(strings.Fields(title+" "+strings.Join(details[:end+1], " ")), " ")
		details = details[end+1:]
	}
	s.fail(strings.TrimSuffix(title, ":"), details)
}
