package phpstan

import (
	"errors"
	"strings"
	"time"

	"chainguard/internal/check"
	"chainguard/internal/project/config"
)

// Check is [NewErrors] as a check of a whole change.
var Check = check.ChangeCheck{
	Name:    "phpstan",
	Title:   "PHPStan",
	Doc:     "Finds the PHPStan errors that the change introduced in its PHP files.",
	When:    check.InBackground,
	Timeout: 3 * time.Minute,
	Applies: func(path string) bool { return strings.HasSuffix(path, ".php") },
	Program: &check.Program{Input: "PHP files", Command: func(root string, settings *config.Config) (string, bool) {
		_, command, ok := locate(root, settings)
		return command, ok
	}},
	Run: runCheck,
}

func locate(root string, settings *config.Config) (program, command string, ok bool) {
	program, found := Find(root)
	if !found {
		return "", "", false
	}
	command, err := Command(root, program, settings.Checks.PHPStanLevel)
	return program, command, err == nil
}

func runCheck(pass *check.ChangePass) (check.Report, error) {
	program, command, ok := locate(pass.Root, pass.Config)
	if !ok || command != pass.Approved {
		return check.Report{}, errors.New("its command is no longer the one that was approved")
	}
	findings, err := NewErrors(pass.Context,
		Job{Root: pass.Root, Program: program, Level: pass.Config.Checks.PHPStanLevel, CacheDir: pass.CacheDir, Files: pass.Files})
	return check.Report{Findings: findings}, err
}
