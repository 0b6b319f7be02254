package linters

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// documents returns the JSON values that start a line. Linters print notes and warnings around them.
func documents(output string) (found []gjson.Result) {
	for output != "" {
		var document json.RawMessage
		if (output[0] == '{' || output[0] == '[') && json.NewDecoder(strings.NewReader(output)).Decode(&document) == nil {
			found = append(found, gjson.ParseBytes(document))
			output = output[len(document):]
		} else {
			_, output, _ = strings.Cut(output, "\n")
		}
	}
	return found
}

// documentWith returns the first JSON value that has the path.
func documentWith(output, path string) (gjson.Result, bool) {
	for _, document := range documents(output) {
		if document.Get(path).Exists() {
			return document, true
		}
	}
	return gjson.Result{}, false
}

func number(value gjson.Result, path string) int { return int(value.Get(path).Int()) }

// matchLines makes a problem of each match of a pattern with the groups path, line, column, level, code and text.
// It is an error unless its level says otherwise.
func matchLines(pattern, output string) (problems []Problem) {
	lines := regexp.MustCompile("(?m)" + pattern)
	for _, match := range lines.FindAllStringSubmatch(strings.ReplaceAll(output, "\r\n", "\n"), -1) {
		group := func(name string) string {
			if i := lines.SubexpIndex(name); i >= 0 {
				return match[i]
			}
			return ""
		}
		problem := Problem{Path: group("path"), Code: group("code"), Text: group("text")}
		problem.Level = errorIf(isOneOf(strings.ToLower(group("level")), "error fatal") || group("level") == "")
		problem.Line, _ = strconv.Atoi(group("line"))
		problem.Column, _ = strconv.Atoi(group("column"))
		problems = append(problems, problem)
	}
	return problems
}

const position = `(?P<path>(?:[A-Za-z]:)?[^\s:][^:\n]*):(?P<line>\d+)(?::(?P<column>\d+))?`

// readLines reads "file:line: message", with an optional column, level and [code].
func readLines(output string, exit int) ([]Problem, bool) {
	problems := matchLines(`^`+position+`:? +(?:(?P<level>(?i:error|fatal|warning|note|info|style|hint)): +)?`+
		`(?P<text>.+?)(?: +\[(?P<code>[\w./-]+)\])?$`, output)
	return problems, exit == 0 || len(problems) > 0
}
