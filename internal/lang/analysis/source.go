// Package analysis describes code before it is edited: what a file contains, how
// complex it is, and who depends on it. Every list in a result is a flat table
// of bounded length, and a result says what it left out.
package analysis

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
)

const maxTextLength = 160

// A source is one parsed file of the project.
type source struct {
	*code.File
	rel      string
	raw      []byte
	language *resolve.Language
	project  *index.Project
}

// locate turns a path as a user gives it into one from the root.
func locate(ws *workspace.Workspace, path string) (rel string, isFolder bool, err error) {
	if strings.TrimSpace(path) == "" {
		return "", false, errors.New("no path was given")
	}
	absolute := path
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(ws.Root, path)
	}
	absolute = project.Resolve(absolute)
	rel, inside := project.Within(project.Resolve(ws.Root), absolute)
	if !inside {
		return "", false, fmt.Errorf("%s is outside the project", path)
	}
	info, err := os.Stat(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, fmt.Errorf("%s does not exist; give a path from the project's root", path)
	}
	if err != nil {
		return "", false, err
	}
	return filepath.ToSlash(rel), info.IsDir(), nil
}

func load(ws *workspace.Workspace, rel string) (*source, error) {
	path := filepath.Join(ws.Root, filepath.FromSlash(rel))
	raw, err := textfile.ReadRaw(path, workspace.MaxFileSize)
	if err != nil {
		return nil, err
	}
	if textfile.IsBinary(raw) {
		return nil, fmt.Errorf("%s is a binary file", rel)
	}
	language := parsers.For(rel)
	if language == nil {
		return nil, fmt.Errorf("%s is not in a supported language (%s)", rel, languages.NamesWith(languages.Parser))
	}
	file, err := language.Parse(ws.Context, path, raw)
	if err != nil {
		return nil, err
	}
	return &source{file, rel, raw, language, index.For(ws, &language.Extractor)}, nil
}

// resolver answers lookups from this file until another file's is made.
func (s *source) resolver() *resolve.Resolver {
	s.project.StandIn(s.Path, s.File)
	return resolve.New(s.project, s.language)
}

// languageName distinguishes TypeScript from JavaScript, which share an extractor.
func (s *source) languageName() string {
	if languages.IsTypeScript(s.rel) {
		return "typescript"
	}
	return s.language.Language.ID()
}

func (s *source) lines() int {
	text := textfile.Decode(s.raw)
	if len(text) == 0 {
		return 0
	}
	return bytes.Count(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")) + 1
}

// definitions returns all that match, local ones too, in the order of the file.
func (s *source) definitions(matches func(*code.Def) bool) []*code.Def {
	var found []*code.Def
	var visit func(*code.Def)
	visit = func(scope *code.Def) {
		for _, def := range scope.Members() {
			if matches(def) {
				found = append(found, def)
			}
			visit(def)
		}
	}
	visit(s.Root)
	slices.SortStableFunc(found, func(a, b *code.Def) int { return a.Line - b.Line })
	return found
}

func isClass(def *code.Def) bool    { return def.Kind.IsType() && def.Name != "" }
func isFunction(def *code.Def) bool { return def.Kind.IsCallable() && def.Name != "" }

// home is the project's file that holds def, or "".
func (s *source) home(def *code.Def) string {
	if def == nil || def.File == nil || def.File.Path == "" {
		return ""
	}
	rel, inside := s.project.Rel(def.File.Path)
	if !inside || languages.InDependencyDir(rel) {
		return ""
	}
	return rel
}

// An Omission counts the rows that were cut from a table.
type Omission struct {
	Table string `json:"table"`
	Rows  int    `json:"rows"`
}

// bound cuts a table to its limit. It never returns nil, which JSON would write as null.
func bound[Row any](rows []Row, limit int, table string, omitted *[]Omission) []Row {
	if len(rows) > limit {
		*omitted = append(*omitted, Omission{table, len(rows) - limit})
	}
	return append([]Row{}, rows[:min(limit, len(rows))]...)
}

// brief puts text on one line of bounded length.
func brief(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > maxTextLength {
		return string(runes[:maxTextLength-1]) + "…"
	}
	return string(runes)
}

// summary is the first line of a doc comment that says anything.
func summary(doc string) string {
	doc = strings.NewReplacer("<summary>", "", "</summary>", "").Replace(doc)
	for line := range strings.Lines(doc) {
		if line = strings.Trim(line, "/*#! \t\n"); line != "" && line[0] != '@' {
			return brief(line)
		}
	}
	return ""
}
