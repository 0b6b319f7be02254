package scenario

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/testenv"
)

// The action's own script runs as the runner starts it, with the variables that the action declares.
func TestTheGitHubActionFailsAPullRequestThatBreaksATest(t *testing.T) {
	testenv.Need(t, "python3")
	checkout, err := testenv.BuiltCheckout()
	if err != nil {
		t.Fatal(err)
	}
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	text, _ := os.ReadFile(filepath.Join(checkout, "action.yml"))
	if err := yaml.Unmarshal(text, &action); err != nil {
		t.Fatal(err)
	}
	temp := t.TempDir()
	values := []string{"${{ runner.temp }}", temp}
	for name, input := range action.Inputs {
		values = append(values, "${{ inputs."+name+" }}", input.Default)
	}
	step := action.Runs.Steps[0]
	command := exec.Command("bash", "-eo", "pipefail", "-c", `git init -q -b main; git add -A; git commit -qm start
		git update-ref refs/remotes/origin/main HEAD; echo 'N = 22' > cart.py; git commit -qam 'Raise N'
		`+step.Run)
	command.Dir = testenv.Tree(t, map[string]string{
		"cart.py":      "N = 1\n",
		"test_cart.py": "import unittest, cart\nclass T(unittest.TestCase):\n    def test_n(self):\n        self.assertEqual(cart.N, 1)\n",
	})
	command.Env = append(testenv.GitEnvironment(), "PATH="+os.Getenv("PATH"), "HOME="+temp, "GITHUB_ACTION_PATH="+checkout,
		"GITHUB_STEP_SUMMARY="+temp+"/summary", "GITHUB_OUTPUT="+temp+"/output")
	for name, value := range step.Env {
		if value = strings.NewReplacer(values...).Replace(value); strings.HasPrefix(value, "${{ github.base_ref ") {
			value = "main"
		}
		command.Env = append(command.Env, name+"="+value)
	}
	output, _ := command.CombinedOutput()
	result, _ := os.ReadFile(temp + "/output")
	annotated := strings.Contains(string(output), "\n::error title=New failure,file=test_cart.py")
	if command.ProcessState.ExitCode() != 1 || !annotated || string(result) != "result=failed\n" {
		t.Errorf("%v, output %q:\n%s", command.ProcessState, result, output)
	}
}
