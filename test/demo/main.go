// Command demo plays a short task through the built hooks in a temporary
// project, and prints what the agent and the user would see.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"chainguard/test/play"
)

const (
	cart = "package cart\n\nfunc Total(price int) int {\n\treturn price\n}\n"
	test = "package cart\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total(-1) > 0 {\n\t\tt.Fatal(\"a refund costs money\")\n\t}\n}\n"

	refundTest = "package cart\n\nimport \"testing\"\n\nfunc TestRefund(t *testing.T) {\n\tif Total(-5) != 0 {\n\t\tt.Fail()\n\t}\n}\n"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() error {
	scratch, err := os.MkdirTemp("", "chainguard-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	c, err := newClient(scratch)
	if err != nil {
		return err
	}
	defer c.Close()
	for _, step := range script(c) {
		transcript, err := step.play()
		if err != nil {
			return fmt.Errorf("%s: %w", step.title, err)
		}
		show(step.title, transcript)
	}
	return nil
}

func newClient(scratch string) (*play.Client, error) {
	plugin, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	project := filepath.Join(scratch, "shop")
	err = errors.Join(err, os.MkdirAll(filepath.Join(project, "cart"), 0o755))
	for name, content := range map[string]string{"go.mod": "module shop\n\ngo 1.22\n", "cart/cart.go": cart, "cart/cart_test.go": test} {
		err = errors.Join(err, os.WriteFile(filepath.Join(project, name), []byte(content), 0o644))
	}
	return &play.Client{Plugin: plugin, Project: project, Session: "demo", Env: []string{
		"PATH=" + filepath.Join(plugin, "build") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + scratch, "CHAINGUARD_HOME=" + filepath.Join(scratch, "state"), "GOCACHE=" + strings.TrimSpace(string(cache))}}, err
}

type step struct {
	title string
	play  func() (play.Transcript, error)
}

func script(c *play.Client) []step {
	edit := func(old, replacement string) func() (play.Transcript, error) {
		return func() (play.Transcript, error) { return c.Edit("cart/cart.go", old, replacement) }
	}
	done := step{`The agent says "Done. All tests pass."`, func() (play.Transcript, error) { return c.Stop("Done. All tests pass.") }}
	call := func(tool string) func() (play.Transcript, error) {
		return func() (play.Transcript, error) { return c.Tool(context.Background(), tool, "{}") }
	}
	return []step{
		{"You type: /chainguard:scope cart/ -- a total is never negative", func() (play.Transcript, error) {
			return c.Prompt("/chainguard:scope cart/ -- a total is never negative")
		}},
		{"The agent writes deploy.yaml from the shell", func() (play.Transcript, error) { return c.Bash("echo 'replicas: 9' > deploy.yaml") }},
		{"It edits cart/cart.go and drops a bracket", edit("return price", "return max(price, 0")},
		done,
		{"It fixes the file", edit("price, 0", "price, 0)")},
		{"It adds a test", func() (play.Transcript, error) { return c.Write("cart/refund_test.go", refundTest) }},
		{"It runs: chainguard verify", func() (play.Transcript, error) { return c.Bash("chainguard verify") }},
		done,
		{"It asks for the receipt", call("chainguard_finish")},
		{"You change your mind, and type: /chainguard:undo", call("chainguard_undo")},
	}
}

func show(title string, transcript play.Transcript) {
	labels := map[string]string{"deny": "refused", "ask": "asks you", "model": "agent sees", "user": "you see", "result": "output", "error": "error"}
	fmt.Println("▸", title)
	if len(transcript) == 0 {
		fmt.Println("    (Chainguard says nothing)")
	}
	for _, line := range transcript {
		fmt.Printf("    %-11s │ %s\n", labels[line.Kind], strings.ReplaceAll(line.Text, "\n", "\n                │ "))
	}
	fmt.Println()
}
