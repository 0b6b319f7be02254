package linters

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/lang/runner"
	"chainguard/internal/project/config"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/scope"
)

// forCommand returns the checker for one of checks.commands.
func (c Checker) forCommand(command config.CheckCommand, files []string) *Checker {
	c.Name, c.Dir, c.isCommand = command.Name, ".", true
	c.script = runner.Resolve(command.Command, c.root)
	c.recipe = Recipe{arguments: command.Command, loadsCode: true, calls: once, read: readAny}
	for _, file := range files {
		covered := scope.MatchListed(command.Covers, file) || (len(command.Covers) == 0 && filekind.IsSource(file))
		// Its own script is left out, so that the baseline does not run a version that was never approved.
		if covered && !strings.Contains(c.script, "\n\n# "+file+"\n") {
			c.Files = append(c.Files, file)
		}
	}
	return &c
}

// Script is what a configured command stands for, such as the script that `npm run lint` names. An approval covers it too.
func (c *Checker) Script() string { return c.script }

func readAny(output string, exit int) ([]Problem, bool) {
	if log, found := documentWith(output, "runs"); found {
		return readSARIF(log)
	}
	return readLines(output, exit)
}

func readSARIF(log gjson.Result) (problems []Problem, complete bool) {
	for _, run := range log.Get("runs").Array() {
		levels := map[string]string{}
		for _, rule := range run.Get("tool.driver.rules").Array() {
			levels[rule.Get("id").Str] = rule.Get("defaultConfiguration.level").Str
		}
		for _, result := range run.Get("results").Array() {
			if result.Get("suppressions.#").Int() > 0 || cmp.Or(result.Get("kind").Str, "fail") != "fail" {
				continue
			}
			place, rule := result.Get("locations.0.physicalLocation"), result.Get("ruleId").Str
			problems = append(problems, Problem{
				Path: pathOfURI(place.Get("artifactLocation.uri").Str),
				Line: number(place, "region.startLine"), Column: number(place, "region.startColumn"),
				Code: rule, Text: cmp.Or(result.Get("message.text").Str, rule),
				Level: errorIf(cmp.Or(result.Get("level").Str, levels[rule]) == "error"),
			})
		}
		if run.Get("invocations.0.executionSuccessful").Type == gjson.False && len(problems) == 0 {
			return nil, false
		}
	}
	return problems, true
}

func pathOfURI(uri string) string {
	path := strings.TrimPrefix(uri, "file://")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	return regexp.MustCompile(`^/([A-Za-z]:)`).ReplaceAllString(path, "$1")
}
