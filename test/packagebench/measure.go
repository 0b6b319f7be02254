package main

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/check/packages"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

type score struct {
	files, lines, findings, certain int
	planted, caught, caughtCertain  int
}

// A checkout is one repository and what was measured on it.
type checkout struct {
	ws      *workspace.Workspace
	scores  map[string]*score
	details []string
}

func measure(ctx context.Context, root string, plantIn int) (*checkout, error) {
	files, err := worktree.Files(ctx, root)
	if err != nil {
		return nil, err
	}
	c := &checkout{ws: &workspace.Workspace{Context: ctx, Root: root}, scores: map[string]*score{}}
	defer c.ws.Close()
	byLanguage := map[string][]string{}
	for _, file := range files {
		if language := languageOf(file); language != "" && packages.Check.Applies(file) && c.read(file) != nil {
			byLanguage[language] = append(byLanguage[language], file)
		}
	}
	absent := c.absentNames(files)
	for language, sources := range byLanguage {
		c.scores[language] = &score{}
		for _, file := range sources {
			if err := c.sweep(language, file); err != nil {
				return nil, err
			}
		}
		// Where no manifest governs a file, nothing can be undeclared.
		sources = slices.DeleteFunc(sources, func(file string) bool { return !governed(file, ecosystemOf(language), files) })
		for i := range min(plantIn, len(sources)) {
			if err := c.plant(language, sources[i*len(sources)/min(plantIn, len(sources))], absent); err != nil {
				return nil, err
			}
		}
	}
	for _, notice := range c.ws.Notices {
		c.details = append(c.details, "notice "+notice)
	}
	return c, nil
}

func governed(file string, ecosystem manifest.Ecosystem, files []string) bool {
	return slices.ContainsFunc(files, func(other string) bool {
		dir, name := path.Split(other)
		return strings.HasPrefix(file, dir) && !strings.HasPrefix(name, "Directory.") && manifest.EcosystemOf(other) == ecosystem
	})
}

func (c *checkout) read(file string) []byte {
	text, _ := textfile.Read(filepath.Join(c.ws.Root, file), workspace.MaxFileSize)
	return text
}

func (c *checkout) run(file string, content []byte) ([]diagnostic.Finding, error) {
	return packages.Check.Run(&check.Pass{Workspace: c.ws, Path: file, Content: content})
}

func (c *checkout) sweep(language, file string) error {
	content := c.read(file)
	s := c.scores[language]
	findings, err := c.run(file, content)
	s.files++
	s.lines += bytes.Count(content, []byte("\n"))
	for _, finding := range findings {
		s.findings++
		if finding.Certain {
			s.certain++
		}
		c.details = append(c.details, fmt.Sprintf("finding certain=%t %s", finding.Certain, finding))
	}
	return err
}

// absentNames returns the plants that no file of the checkout mentions, which
// shows that they are undeclared without asking the code being measured.
func (c *checkout) absentNames(files []string) map[string]bool {
	absent := map[string]bool{}
	for _, language := range []string{"C#", "Go", "JavaScript", "PHP", "Python", "Rust"} {
		for _, name := range plantsFor(language) {
			absent[name] = true
		}
	}
	for _, file := range files {
		text := bytes.ToLower(c.read(file))
		for name := range absent {
			if root, _, _ := strings.Cut(name, `\`); bytes.Contains(text, []byte(strings.ToLower(root))) {
				delete(absent, name)
			}
		}
	}
	return absent
}

func (c *checkout) plant(language, file string, absent map[string]bool) error {
	s := c.scores[language]
	for _, name := range plantsFor(language) {
		if !absent[name] {
			continue
		}
		findings, err := c.run(file, []byte(withImport(language, string(c.read(file)), name)))
		if err != nil {
			return err
		}
		s.planted++
		at := slices.IndexFunc(findings, func(finding diagnostic.Finding) bool { return finding.Name == name })
		if at < 0 {
			c.details = append(c.details, fmt.Sprintf("missed %s in %s", name, file))
			continue
		}
		s.caught++
		if findings[at].Certain {
			s.caughtCertain++
		}
	}
	return nil
}
