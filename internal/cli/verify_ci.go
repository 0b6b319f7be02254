package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"chainguard/internal/cli/pullrequest"
	"chainguard/internal/task"
	"chainguard/internal/task/verification"
	"chainguard/internal/tools/verified"
)

// A job is verify's options for CI.
type job struct {
	github bool
	list   string

	// failOn is nil unless the user chose what fails the job.
	failOn []string
}

func (j *job) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&j.list, "fail-on", "", "exit 1 for these only: failed, unproven, findings, weakened, unrun, or nothing")
	command.Flags().BoolVar(&j.github, "github", false, "also write GitHub's job summary, annotations and the output `result`")
}

// validate runs before the tests, so that a typo costs no time.
func (j *job) validate(command *cobra.Command, asJSON bool) (err error) {
	chosen := command.Flags().Changed("fail-on")
	switch {
	case (j.github || chosen) && !command.Flags().Changed("base"):
		return errors.New("--github and --fail-on judge a branch, so they need --base")
	case j.github && asJSON:
		return errors.New("give --github or --json, not both")
	case chosen:
		j.failOn, err = pullrequest.ParseKinds(j.list)
	}
	return err
}

// report prints the result, and returns the error that sets the exit status.
func (j *job) report(in *invocation, change verified.Change, text string) error {
	concerns := pullrequest.Concerns(change)
	var err error
	if j.github {
		err = j.reportToGitHub(in, change, concerns, text)
	} else {
		err = in.print(change.WithoutRepeat(), text)
	}
	if err != nil {
		return err
	}
	if j.failOn == nil {
		return map[verification.Outcome]error{verification.Failed: errFindings, verification.Unproven: errIncomplete}[change.Outcome]
	}
	if failing := pullrequest.Failing(concerns, j.failOn); len(failing) > 0 {
		in.warn("the job fails for: " + strings.Join(failing, ", "))
		return errFindings
	}
	return nil
}

func (j *job) reportToGitHub(in *invocation, change verified.Change, concerns []pullrequest.Concern, text string) error {
	redact := in.redactor().Text
	errorKinds := j.failOn
	if errorKinds == nil {
		errorKinds = []string{pullrequest.Failed, pullrequest.Unproven}
	}
	fmt.Println(pullrequest.AsPlainText(redact(text)))
	for _, concern := range concerns {
		concern.Message = redact(concern.Message)
		fmt.Println(pullrequest.Annotation(concern, errorKinds))
	}
	if err := pullrequest.AppendTo("GITHUB_STEP_SUMMARY", redact(change.Receipt.Markdown(task.OneScreen()))); err != nil {
		return err
	}
	return pullrequest.AppendTo("GITHUB_OUTPUT", "result="+string(change.Outcome))
}
