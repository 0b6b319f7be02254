package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"chainguard/internal/task/approval"
	"chainguard/internal/tools/database"
)

func (a *app) purge() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use: "purge", Short: "Remove all that is stored about this project, after asking", Args: cobra.NoArgs,
		Example: "  chainguard purge",
		RunE:    a.inProject(func(in *invocation) error { return in.purge(yes) }),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask again; a terminal is still needed")
	return command
}

func (in *invocation) purge(yes bool) error {
	if _, err := os.Lstat(in.Session.Project.Tree.StateDir); errors.Is(err, fs.ErrNotExist) {
		return in.print(map[string]any{"purged": false}, "Nothing is stored about this project.")
	}
	request := approval.Purge(in.Session)
	if !yes {
		if err := in.confirm(request.Question); err != nil {
			return err
		}
	}
	if err := in.approve([]approval.Request{request}); err != nil {
		return err
	}
	if err := database.ForgetConnection(in.Session.Project.Tree.StateDir); err != nil {
		in.Session.Warn(err.Error())
	}
	// Windows does not remove an open file.
	in.Session.Close()
	if err := errors.Join(removeState(in.Session.Project.Tree.StateDir), in.Session.Project.Unregister()); err != nil {
		return fmt.Errorf("some of it is left; end the sessions in this project and try again: %w", err)
	}
	return in.print(map[string]any{"purged": true, "folder": in.Session.Project.Tree.StateDir},
		"Removed "+in.Session.Project.Tree.StateDir+".")
}

// removeState renames the folder first, so that a running server cannot refill it while it is being emptied.
func removeState(dir string) error {
	aside := dir + ".purged"
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	if err := os.Rename(dir, aside); err != nil {
		return err
	}
	return os.RemoveAll(aside)
}
