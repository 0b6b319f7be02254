package pullrequest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Annotation is the workflow command that shows a concern in the pull request. It is an error if its kind fails the job.
func Annotation(c Concern, failOn []string) string {
	level := "notice"
	if slices.Contains(failOn, c.Kind) {
		level = "error"
	} else if c.Kind != "" && c.Kind != Unrun {
		level = "warning"
	}
	properties := []string{"title=" + escapeProperty(c.Title)}
	if c.Path != "" {
		properties = append(properties, "file="+escapeProperty(c.Path), "line="+strconv.Itoa(max(1, c.Line)))
	}
	if c.EndLine > c.Line {
		properties = append(properties, "endLine="+strconv.Itoa(c.EndLine))
	}
	return "::" + level + " " + strings.Join(properties, ",") + "::" + escapeMessage(c.Message)
}

func escapeMessage(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeMessage(text))
}

// AsPlainText keeps the runner from taking a commit's subject or a test's name in text for a workflow command.
func AsPlainText(text string) string {
	token := rand.Text()
	return "::stop-commands::" + token + "\n" + text + "\n::" + token + "::"
}

// AppendTo adds a line to the file that one of the runner's variables names, such as GITHUB_STEP_SUMMARY.
func AppendTo(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return fmt.Errorf("--github is for GitHub Actions, and %s is not set", variable)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, text)
	return errors.Join(err, file.Close())
}
