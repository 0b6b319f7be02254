package runner

import (
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

func cypress() *runner {
	return &runner{
		name:        "cypress",
		language:    &languages.JavaScript,
		commands:    []string{"cypress run"},
		detect:      detectByConfig("cypress.config.*", "cypress run"),
		configFiles: "cypress.config.*",
		valueOptions: `-b --browser -c --config -e --env -k --key -p --port -P --project -r --reporter -o --reporter-options -t --tag
			--group --ci-build-id --auto-cancel-after-failures`,
		filterOptions: "-s --spec",
		filterFlags:   "--component --parallel",
		noRunOptions:  none,
		configOptions: "-C --config-file",
		adjust:        adjustCypress,
		parse:         parseCypress,
		startErrors: []string{
			"error: unknown option", "No version of Cypress is installed", "the Cypress binary is missing", "Cypress failed to start",
			"Cypress failed to verify that your server is running", "Could not find a Cypress configuration file",
			"Your system is missing the dependency",
		},
		focus:     focusIsSilent,
		inBrowser: true,
	}
}

func adjustCypress(r *run, args []shell.Argument) []shell.Argument {
	r.moveTo(args, "-P --project")
	for _, arg := range args {
		value := strings.ToLower(arg.Value)
		if (arg.Is("-c --config") && strings.Contains(value, "specpattern")) || (arg.Is("-e --env") && strings.Contains(value, "grep")) {
			r.limits = append(r.limits, arg.String())
		}
	}
	return asOperands(args, "-s --spec")
}

// parseCypress reads the last row of the closing table. Above it, each spec file has a report in Mocha's format.
func parseCypress(lines []string) summary {
	var s summary
	for _, line := range lines {
		switch {
		case strings.Contains(line, " All specs passed! ") || (strings.Contains(line, " failed (") && strings.Contains(line, "%) ")):
			fields := strings.Fields(line)
			if len(fields) < 9 || !listed("✔ √ ✖ ×", fields[0]) {
				continue
			}
			var counts [4]int // passing, failing, pending, skipped; a dash is 0
			for i, cell := range fields[len(fields)-len(counts):] {
				if isNumber(cell) {
					counts[i], _ = strconv.Atoi(cell)
				}
			}
			s.record(counts[0], counts[1], counts[2]+counts[3])
			if fields[1] != "All" {
				s.broken = "a spec file failed"
			}
		case strings.HasPrefix(line, "Can't run because no spec files were found"):
			s.record(0, 0, 0)
		}
	}
	if s.count > 0 || slices.ContainsFunc(lines, startsWith(cypressStart, "(Results)")) {
		specs := readMocha(lines)
		s.failures = specs.failures
		s.failed = max(s.failed, specs.failed)
	}
	return s
}

const cypressStart = "(Run Starting)"

// withoutCypress drops Cypress's reports, none of which speaks for a whole run.
func withoutCypress(lines []string) []string {
	start := slices.IndexFunc(lines, startsWith(cypressStart))
	end := slices.IndexFunc(lines, startsWith("(Run Finished)"))
	switch {
	case start >= 0 && end < start:
		return lines[:start]
	case end >= 0:
		return slices.Concat(lines[:max(0, start)], lines[end:])
	}
	return lines
}
