package setup

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// `chainguard verify` and chainguard_run_tests run the project's code, so each use stays under the user's own permissions.
func TestNoRuleThatWeOfferAllowsVerify(t *testing.T) {
	oneTool := regexp.MustCompile(`^` + serverRule + `__\w+$`)
	for _, rule := range harmlessRules() {
		if !oneTool.MatchString(rule) || strings.HasSuffix(rule, "run_tests") {
			t.Errorf("init offers %s", rule)
		}
	}
	skills, _ := filepath.Glob("../../../skills/*/SKILL.md")
	if len(skills) == 0 {
		t.Fatal("no skill was found")
	}
	allowed := regexp.MustCompile(`(?m)^allowed-tools:.*`)
	shellRule := regexp.MustCompile(`Bash(\([^)]*\))?`)
	oneCommand := regexp.MustCompile(`/chainguard" [a-z]+[ )]`)
	for _, skill := range skills {
		text, err := os.ReadFile(skill)
		if err != nil {
			t.Fatal(err)
		}
		for _, rule := range shellRule.FindAllString(allowed.FindString(string(text)), -1) {
			if !oneCommand.MatchString(rule) || strings.Contains(rule, "verify") {
				t.Errorf("%s allows %s", skill, rule)
			}
		}
	}
}
