package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/rules"
	"chainguard/internal/task/approval"
	"chainguard/internal/tools/permissions"
)

func atTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// approve returns nil if the user approved this command: at a terminal,
// or at the client's question before the agent's shell call.
func (in *invocation) approve(requests []approval.Request) error {
	missing := approval.Missing(in.Session, approval.RunningShellCall(in.Session), requests)
	if len(missing) > 0 && !atTerminal() {
		return fmt.Errorf("only a user can approve this, so run it in a terminal:\n%s", approval.Questions(missing))
	}
	return approval.Grant(in.Session, requests)
}

// confirm asks at a terminal. Elsewhere approve decides.
func (in *invocation) confirm(question string) error {
	if !atTerminal() {
		return nil
	}
	fmt.Fprintf(os.Stderr, "%s\n[y/N] ", in.redactor().Text(question))
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-in.ctx.Done():
	}
	return errors.New("not confirmed; nothing was changed")
}

func (a *app) trust() *cobra.Command {
	var list, yes bool
	var revoke string
	command := &cobra.Command{
		Use: "trust [COMMAND|URL]", Short: "Approve a command or a URL's host for the server, or all that awaits approval",
		Example: "  chainguard trust\n  chainguard trust 'npm run lint'\n  chainguard trust https://staging.example.com\n  chainguard trust --revoke 'npm run lint'",
		RunE: a.inProject(func(in *invocation) error {
			if revoke != "" {
				if err := in.approve(rules.ForRevoking(in.Session, revoke)); err != nil {
					return err
				}
				if err := approval.Revoke(in.Session, revoke); err != nil {
					return err
				}
			}
			if list || revoke != "" {
				return in.listApprovals()
			}
			return in.approveAwaiting(yes)
		}),
	}
	command.Flags().BoolVar(&list, "list", false, "list what is approved")
	command.Flags().StringVar(&revoke, "revoke", "", "withdraw an approval")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask again; a terminal is still needed")
	return command
}

func (in *invocation) approveAwaiting(yes bool) error {
	if len(in.args) > 0 && endpoint.IsURL(in.args[0]) {
		if _, err := endpoint.Parse(in.args[0]); err != nil {
			return err
		}
	}
	requests := permissions.Awaiting(in.ctx, in.Session, in.args)
	if len(requests) > 0 && !yes {
		if err := in.confirm(approval.Questions(requests)); err != nil {
			return err
		}
	}
	if err := in.approve(requests); err != nil {
		return err
	}
	subjects := []string{}
	lines := []string{}
	for _, request := range requests {
		subjects = append(subjects, request.Subject)
		lines = append(lines, "Approved: "+request.Subject)
	}
	return in.print(map[string]any{"approved": subjects}, cmp.Or(strings.Join(lines, "\n"), "Nothing awaits approval."))
}

func (in *invocation) listApprovals() error {
	approvals, err := approval.List(in.Session)
	if err != nil {
		return err
	}
	var lines []string
	for _, approval := range approvals {
		lines = append(lines, fmt.Sprintf("%s  %s  %s", approval.At.Format("2006-01-02"), approval.Kind, approval.Subject))
	}
	return in.print(map[string]any{"approvals": approvals}, cmp.Or(strings.Join(lines, "\n"), "Nothing is approved."))
}

func (a *app) off() *cobra.Command {
	return &cobra.Command{
		Use: "off", Short: "Pause Chainguard for this project", Args: cobra.NoArgs,
		Example: "  chainguard off\n  CHAINGUARD=off claude   # for one run",
		RunE: a.inProject(func(in *invocation) error {
			if !in.Session.Project.Paused() {
				if err := in.approve([]approval.Request{approval.Pause(in.Session)}); err != nil {
					return err
				}
			}
			return in.setPaused(true)
		}),
	}
}

func (a *app) on() *cobra.Command {
	return &cobra.Command{
		Use: "on", Short: "Switch Chainguard on again for this project", Args: cobra.NoArgs, Example: "  chainguard on",
		RunE: a.inProject(func(in *invocation) error { return in.setPaused(false) }),
	}
}

func (in *invocation) setPaused(paused bool) error {
	message, err := approval.SetPaused(in.Session, paused)
	if err != nil {
		return err
	}
	return in.print(map[string]bool{"paused": paused}, message)
}
