package driver

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/check"
	"chainguard/internal/project"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// A Subject is a file, code that would be that file, or code alone. It is also
// the parameters of the tools that run one check.
type Subject struct {
	File     string `json:"file"`
	Code     string `json:"code"`
	Language string `json:"language" doc:"Of code without file"`
}

// CheckSubject runs one check on a subject, whatever the mode, and returns all its problems.
func CheckSubject(ctx context.Context, s *session.Session, c *check.Check, subject Subject) ([]diagnostic.Finding, error) {
	file, content, err := subject.read(s)
	if err != nil {
		return nil, err
	}
	if !c.Applies(file) {
		return nil, fmt.Errorf("%s is not PHP, JavaScript, TypeScript, Python, C#, Go or Rust", file)
	}
	d := New(ctx, s, s.Project.Tree, nil)
	defer d.Close()
	findings, err := c.Run(&check.Pass{Workspace: d.ws, Path: file, Content: content})
	if errors.Is(err, check.ErrCannotTell) {
		return nil, fmt.Errorf("cannot tell: %s does not parse, or is too large", file)
	}
	return findings, err
}

// Workspace is for code that reads the project's model without checking it.
func (d *Driver) Workspace() *workspace.Workspace { return d.ws }

func (subject Subject) read(s *session.Session) (file string, content []byte, err error) {
	content = []byte(subject.Code)
	switch {
	case subject.File == "" && subject.Code == "":
		return "", nil, errors.New("give file, code or both")
	case len(content) > workspace.MaxFileSize:
		return "", nil, fmt.Errorf("code has %d bytes; the limit is %d", len(content), workspace.MaxFileSize)
	case subject.File == "":
		file, err = subject.madeUpName()
	default:
		var inside bool
		if file, inside = project.Within(s.Project.Tree.Root, project.Resolve(project.Absolute(s.Project.Start, subject.File))); !inside {
			err = fmt.Errorf("%s is outside the project %s; pass working_dir for another project", subject.File, s.Project.Tree.Root)
		}
	}
	if err == nil && subject.Code == "" {
		if content, err = textfile.ReadRaw(s.Project.Tree.Abs(file), workspace.MaxFileSize); err == nil && !worktree.Checkable(content) {
			err = fmt.Errorf("%s is binary", file)
		}
	}
	if subject.File == "" && languages.PHP.Owns(file) && !strings.Contains(subject.Code, "<?") {
		content = append([]byte("<?php "), content...)
	}
	return file, content, err
}

// madeUpName places loose code in the project's root, under its language's extension.
func (subject Subject) madeUpName() (string, error) {
	language := strings.ToLower(strings.TrimPrefix(subject.Language, "."))
	if language == "" {
		language = guessLanguage(subject.Code)
	}
	extension := "." + language
	if named := languages.Named(language); language == "typescript" {
		extension = ".ts"
	} else if named != nil && !named.Owns(extension) {
		extension = named.Extensions[0]
	}
	if languages.For(extension).Has(languages.Parser) {
		return "snippet" + extension, nil
	}
	return "", fmt.Errorf("say what the code is: give language (%s), or the file that it is for",
		strings.ToLower(languages.NamesWith(languages.Parser)))
}

// guessLanguage guesses from how lines start. It returns "" if no line is distinctive.
func guessLanguage(code string) string {
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		starts := func(prefixes ...string) bool { return words.HasAnyPrefix(line, prefixes...) }
		switch {
		case starts("<?php", "$"), starts("use ", "namespace ") && strings.Contains(line, `\`):
			return "php"
		case starts("package ", "func "):
			return "go"
		case starts("fn ", "pub ", "impl ", "let mut "), starts("use ") && strings.Contains(line, "::"):
			return "rust"
		case starts("using ", "namespace ", "public class "):
			return "csharp"
		case starts("def ", "async def ", "from "),
			starts("import ") && !strings.ContainsAny(line, `"'{(`),
			starts("class ") && strings.HasSuffix(line, ":"):
			return "python"
		case starts("import ", "export ", "const ", "function ", "interface "), strings.Contains(line, "require("):
			return "tsx"
		}
	}
	return ""
}
