package permissions

import (
	"cmp"
	"strings"

	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

func forRulesTool(s *session.Session, tool string, decode func(into any) bool) []approval.Request {
	var change rules.Change
	switch tool {
	case "store_instinct":
		change = &rules.Proposal{}
	case "approve_instinct":
		change = &rules.Approval{}
	case "reject_instinct":
		change = &rules.Rejection{}
	case "record_outcome":
		change = &rules.Outcome{}
	}
	if change == nil || !decode(change) {
		return nil
	}
	return rules.Requests(s, change)
}

// ForInstinctCommand returns what a step needs if it runs `chainguard instinct`.
// A spelling that is misread here is not asked about, and the command then refuses.
func ForInstinctCommand(s *session.Session, step shell.Step) (requests []approval.Request) {
	if len(step.Args) < 4 || activity.Program(step.Args[0]) != "chainguard" {
		return nil
	}
	operands, values, switches := instinctArguments(step.Args[1:])
	if len(operands) < 3 || operands[0] != "instinct" || switches["-h"] || switches["--help"] || switches["--dry-run"] {
		return nil
	}
	var changes []rules.Change
	switch id := operands[2]; operands[1] {
	case "approve":
		for _, id := range operands[2:] {
			changes = append(changes, rules.Approval{ID: id})
		}
	case "reject":
		changes = append(changes, rules.Rejection{ID: id})
	case "remove":
		changes = append(changes, rules.Removal{ID: id})
	case "tune":
		changes = append(changes, rules.Tuning{ID: id, Values: values})
	case "import":
		changes = append(changes, rules.Import{File: project.Absolute(cmp.Or(step.Dir, s.Project.Start), operands[2])})
	case "outcome":
		if outcome, err := rules.OutcomeOf(id, append(operands, "")[3], ""); err == nil {
			changes = append(changes, outcome)
		}
	}
	for _, change := range changes {
		requests = append(requests, rules.Requests(s, change)...)
	}
	return approval.Missing(s, nil, requests)
}

func instinctArguments(args []string) (operands []string, values map[string]string, switches map[string]bool) {
	values, switches = map[string]string{}, map[string]bool{}
	tunable := rules.TuningFlags()
	for i := 0; i < len(args); i++ {
		name, value, attached := strings.Cut(strings.TrimPrefix(args[i], "--"), "=")
		switch {
		case args[i] == "-" || !strings.HasPrefix(args[i], "-"):
			operands = append(operands, args[i])
		case tunable[name] == "" && name != "session":
			switches[args[i]] = true
		case attached:
			values[name] = value
		case i+1 < len(args):
			i++
			values[name] = args[i]
		}
	}
	delete(values, "session")
	return operands, values, switches
}
