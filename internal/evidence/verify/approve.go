package verify

import (
	"errors"

	"chainguard/internal/lang/suites"
)

// askApproval comes before anything of the project's is run.
func (v *verifier) askApproval(runs []*suiteRun) error {
	if v.Approve == nil {
		return nil
	}
	var commands []suites.Command
	for _, r := range runs {
		if r.commandEdit != nil || r.removed {
			return errors.New("the change alters the test command, and an approval covers only its present form; " +
				"run `chainguard verify` in a shell, or run the tests without verify")
		}
		commands = append(commands, r.command)
	}
	return v.Approve(commands)
}
