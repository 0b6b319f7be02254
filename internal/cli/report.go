package cli

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/tools/report"
)

func (a *app) report() *cobra.Command {
	var output string
	var noOpen bool
	command := &cobra.Command{
		Use: "report", Short: "Write a page with the board, tasks, instincts and findings, and open it", Args: cobra.NoArgs,
		Example: "  chainguard report\n  chainguard report --output report.html --no-open",
		RunE: a.inProject(func(in *invocation) error {
			in.Session.ID = a.sessionID
			audit, err := auditSection(in.ctx, in.Session)
			if err != nil {
				return err
			}
			page, err := report.Render(in.ctx, in.Session, audit)
			if err != nil {
				return err
			}
			if output == "-" {
				_, err = os.Stdout.Write(page)
				return err
			}
			path := project.Absolute(in.Session.Project.Start, cmp.Or(output, filepath.Join(in.Session.Project.Tree.StateDir, "report.html")))
			if err := writePage(path, page); err != nil {
				return err
			}
			if !noOpen && !in.asJSON {
				if err := openInBrowser(path); err != nil {
					in.Session.Warn("no browser could be started, so open the page yourself: " + err.Error())
				}
			}
			return in.print(map[string]string{"path": path}, path)
		}),
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the file to write, or - for standard output (default: in Chainguard's home)")
	command.Flags().BoolVar(&noOpen, "no-open", false, "only write the page")
	return command
}

// writePage replaces a file in one step, but never a device such as /dev/null.
func writePage(path string, page []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, page, 0o600)
	}
	return textfile.Write(project.Resolve(path), page, 0o600)
}

// openInBrowser does not wait, as some openers last as long as the browser.
func openInBrowser(path string) error {
	opener := []string{"xdg-open"}
	switch browser, _, _ := strings.Cut(os.Getenv("BROWSER"), string(os.PathListSeparator)); {
	case browser != "":
		opener = []string{browser}
	case runtime.GOOS == "darwin":
		opener = []string{"open"}
	case runtime.GOOS == "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	return exec.Command(opener[0], append(opener[1:], path)...).Start()
}
