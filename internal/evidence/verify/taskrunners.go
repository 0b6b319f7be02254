package verify

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/process"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
)

// runnable replaces a task whose runner is not installed with the language's usual command.
func (v *verifier) runnable(command suites.Command, suite *suites.Suite) suites.Command {
	program, _, _ := strings.Cut(command.Text, " ")
	if command.Configured || suite.Language == nil || !slices.Contains([]string{"make", "just", "mise", "task"}, program) {
		return command
	} else if _, err := exec.LookPath(program); err == nil {
		return command
	}
	usual := suites.Command{Text: runner.DetectIn(v.tree.Abs(suite.Dir), suite.Language).Command, From: suite.Dir}
	if usual.Text == "" {
		return command
	}
	v.gap("`"+command.Line()+"`", program+" is not installed, so `"+usual.Line()+"` ran instead", "")
	return usual
}

// trustInCopy extends to a copy the trust that the user has given to the project's mise config. Without it, mise refuses to start there.
func (v *verifier) trustInCopy(root string) []string {
	if v.miseTrusts == nil {
		v.miseTrusts = new(false)
		if _, err := exec.LookPath("mise"); err == nil {
			shown, err := process.Run(v.ctx, process.Spec{Command: "mise trust --show", Dir: v.tree.Root, Timeout: time.Minute})
			*v.miseTrusts = err == nil && strings.Contains(shown.Output, ": trusted") && !strings.Contains(shown.Output, ": untrusted")
		}
	}
	if !*v.miseTrusts {
		return nil
	}
	const variable, separator = "MISE_TRUSTED_CONFIG_PATHS", string(os.PathListSeparator)
	return []string{variable + "=" + strings.TrimSuffix(root+separator+os.Getenv(variable), separator)}
}
