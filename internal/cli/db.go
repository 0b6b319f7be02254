package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"chainguard/internal/task/approval"
	"chainguard/internal/tools/database"
	"chainguard/internal/tools/database/target"
)

func (a *app) db() *cobra.Command {
	command := &cobra.Command{Use: "db", Short: "Inspect the project's database",
		Example: "  chainguard db connect\n  chainguard db table users"}
	command.AddCommand(a.dbConnect(), a.dbSchema(), a.dbTable(), a.dbForget(), a.dbReread())
	return command
}

// inspector shows the user the host before approving it, since it may come from a file in the repository.
func (in *invocation) inspector(choice target.Choice) (*database.Inspector, error) {
	t, err := choice.Resolve(in.Session.Project)
	if err != nil {
		return nil, err
	}
	if missing := approval.Missing(in.Session, nil, t.Requests()); len(missing) > 0 {
		if err := in.confirm(approval.Questions(missing)); err != nil {
			return nil, err
		}
	}
	return &database.Inspector{Session: in.Session, Target: t}, in.approve(t.Requests())
}

func (a *app) dbConnect() *cobra.Command {
	var choice target.Choice
	command := &cobra.Command{
		Use: "connect [URL or SQLite file]", Short: "Connect, asking for the password if one is needed, and save the schema",
		Args:    cobra.MaximumNArgs(1),
		Example: "  chainguard db connect --env\n  chainguard db connect postgres://app@localhost/shop\n  chainguard db connect var/shop.sqlite",
		RunE: a.inProject(func(in *invocation) error {
			choice.Database = strings.Join(in.args, "")
			inspector, err := in.inspector(choice)
			if err != nil {
				return err
			}
			text, err := inspector.Connect(in.ctx, true)
			if database.NeedsPassword(err) && atTerminal() {
				if inspector.Target.Password, err = in.askPassword(inspector.Target); err == nil {
					text, err = inspector.Connect(in.ctx, true)
				}
			}
			if err != nil {
				return err
			}
			return in.print(map[string]any{"connection": inspector.Target, "message": text}, text)
		}),
	}
	command.Flags().BoolVar(&choice.FromEnv, "env", false, "use .env even if a connection is saved")
	return command
}

func (in *invocation) askPassword(t target.Target) (string, error) {
	terminal := int(os.Stdin.Fd())
	state, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "Password for %s: ", t)
	defer fmt.Fprintln(os.Stderr)
	var password []byte
	done := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(terminal)
		done <- err
	}()
	select {
	case err := <-done:
		return string(password), err
	case <-in.ctx.Done():
		_ = term.Restore(terminal, state) // otherwise echo would stay off
		return "", in.ctx.Err()
	}
}

func (a *app) dbSchema() *cobra.Command {
	var refresh bool
	command := &cobra.Command{
		Use: "schema [FILTER]", Short: "List tables and views", Args: cobra.MaximumNArgs(1),
		Example: "  chainguard db schema --refresh\n  chainguard db schema 'order*'",
		RunE: a.inProject(func(in *invocation) error {
			inspector, err := in.inspector(target.Choice{})
			if err != nil {
				return err
			}
			snapshot, err := inspector.Schema(in.ctx, refresh)
			if err != nil {
				return err
			}
			filter := strings.Join(in.args, "")
			heading, lines := snapshot.Overview(filter)
			snapshot.Tables = snapshot.Matching(filter)
			return in.print(snapshot, strings.Join(append([]string{heading}, lines...), "\n"))
		}),
	}
	command.Flags().BoolVar(&refresh, "refresh", false, "ask the database even if the snapshot is fresh")
	return command
}

func (a *app) dbTable() *cobra.Command {
	var sample, refresh bool
	command := &cobra.Command{
		Use: "table NAME", Short: "Show a table's columns, keys and indexes", Args: cobra.ExactArgs(1),
		Example: "  chainguard db table users --sample",
		RunE: a.inProject(func(in *invocation) error {
			inspector, err := in.inspector(target.Choice{})
			if err != nil {
				return err
			}
			details, err := inspector.Table(in.ctx, in.args[0], sample, refresh)
			if err != nil {
				return err
			}
			return in.print(details, strings.Join(details.Lines, "\n"))
		}),
	}
	command.Flags().BoolVar(&sample, "sample", false, "add up to five rows, with secret-looking columns masked")
	command.Flags().BoolVar(&refresh, "refresh", false, "ask the database even if the snapshot is fresh")
	return command
}

// dbReread is run by the hooks, which link no database driver.
func (a *app) dbReread() *cobra.Command {
	return &cobra.Command{
		Use: "reread", Short: "Replace the schema snapshot through the saved connection", Args: cobra.NoArgs, Hidden: true,
		Example: "  chainguard db reread",
		RunE:    a.inProject(func(in *invocation) error { return database.Reread(in.ctx, in.Session) }),
	}
}

func (a *app) dbForget() *cobra.Command {
	return &cobra.Command{
		Use: "forget", Short: "Delete the saved connection, password and schema", Args: cobra.NoArgs, Example: "  chainguard db forget",
		RunE: a.inProject(func(in *invocation) error {
			text, err := database.Forget(in.ctx, in.Session)
			if err != nil {
				return err
			}
			return in.print(map[string]bool{"forgotten": true}, text)
		}),
	}
}
