// Package wordcount measures writing: the words of a text, and the progress of chapters.
package wordcount

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

const maxText = 8 << 20

// A Count is the words of one file.
type Count struct {
	File  string `json:"file"`
	Words int    `json:"words"`
}

func isMarkdown(file string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".qmd", ".rmd"}, strings.ToLower(path.Ext(file)))
}

// IsText reports whether a file is one that a count of a folder takes in.
func IsText(file string) bool {
	hidden := strings.HasPrefix(file, ".") || strings.Contains(file, "/.")
	return !hidden && (isMarkdown(file) || slices.Contains([]string{".txt", ".rst", ".adoc", ".org"}, strings.ToLower(path.Ext(file))))
}

// CountAll counts the project's files and folders that are named, and returns the total too.
func CountAll(ctx context.Context, s *session.Session, named []string) (counts []Count, total int, err error) {
	var files []string
	for _, name := range named {
		found, err := filesAt(ctx, s, name)
		if err != nil {
			return nil, 0, err
		}
		files = append(files, found...)
	}
	slices.Sort(files)
	counts = []Count{}
	for _, file := range slices.Compact(files) {
		words, err := countFile(s, file)
		if err != nil && len(files) == 1 {
			return nil, 0, err
		} else if err != nil {
			s.Warn("not counted: " + err.Error())
			continue
		}
		counts = append(counts, Count{file, words})
		total += words
	}
	return counts, total, ctx.Err()
}

func filesAt(ctx context.Context, s *session.Session, name string) ([]string, error) {
	file, err := inProject(s, name)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(s.Project.Tree.Abs(file)); err != nil {
		return nil, fmt.Errorf("there is no file or folder %s", name)
	} else if !info.IsDir() {
		return []string{file}, nil
	}
	files, err := worktree.Files(ctx, s.Project.Tree.Root)
	return slices.DeleteFunc(files, func(other string) bool {
		below, inside := strings.CutPrefix(other, file+"/")
		return (!inside && file != ".") || !IsText(below)
	}), err
}

func inProject(s *session.Session, name string) (string, error) {
	file, inside := project.Within(s.Project.Tree.Root, project.Resolve(project.Absolute(s.Project.Start, name)))
	if !inside {
		return "", fmt.Errorf("%s is outside the project", name)
	}
	return file, nil
}

func countFile(s *session.Session, file string) (int, error) {
	raw, err := textfile.ReadRaw(s.Project.Tree.Abs(file), maxText)
	if err != nil {
		return 0, err
	}
	if textfile.IsBinary(raw) {
		return 0, fmt.Errorf("%s is not text; save it as Markdown or plain text", file)
	}
	source := textfile.Decode(raw)
	if !isMarkdown(file) {
		return countWords(string(source)), nil
	}
	if hasTooManyLinksALine(source) {
		return 0, fmt.Errorf("%s has thousands of links in a line, which takes too long to read; break it up", file)
	}
	return countWords(readable(source)), nil
}

// hasTooManyLinksALine spares the parser, which may scan the rest of a line for each link in it.
func hasTooManyLinksALine(source []byte) bool {
	const maxSteps = 500_000_000
	steps := 0
	for line := range bytes.Lines(source) {
		steps += bytes.Count(line, []byte("](")) * len(line)
	}
	return steps > maxSteps
}

// countWords counts what stands between spaces and dashes and holds a letter or
// digit. Chinese and Japanese have no spaces, and are counted by the character.
func countWords(text string) (count int) {
	inWord := false
	for _, r := range text {
		switch {
		case r >= 0x2e80 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r == 'ー' || r == 'ｰ'):
			count, inWord = count+1, false
		case unicode.IsSpace(r) || r == '—' || r == '…' || (r >= 0x3000 && unicode.IsPunct(r)):
			inWord = false
		case !inWord && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			count, inWord = count+1, true
		}
	}
	return count
}

var (
	frontMatter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\A(---[ \t]*\n(#.*\n)*[\w"'-]+:(?s:.*?)\n(---|\.\.\.)|\+\+\+\n(?s:.*?)\n\+\+\+)[ \t]*(\n|\z)`)
	})
	markup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)<!--.*?(-->|\z)|<(script|style|pre)\b.*?</(script|style|pre)>|<[^>]*>`)
	})
)

// markdownParser leaves emphasis as text. That changes no count, and pairing its marks takes quadratic time.
func markdownParser() parser.Parser {
	inline := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewEmphasisParser() })
	plain := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(inline...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
	return goldmark.New(goldmark.WithParser(plain), goldmark.WithExtensions(extension.Table, extension.TaskList, extension.Footnote)).Parser()
}

// readable returns the text that a reader of the rendered Markdown sees, without its code blocks.
func readable(source []byte) string {
	source = source[len(frontMatter().Find(source)):]
	var out bytes.Buffer
	_ = ast.Walk(markdownParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if node.Type() != ast.TypeInline {
			out.WriteByte('\n')
		}
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if out.Write(node.Value(source)); node.SoftLineBreak() || node.HardLineBreak() {
				out.WriteByte('\n')
			}
		case *ast.AutoLink:
			out.Write(node.Label(source))
		case *ast.RawHTML:
			if bytes.HasPrefix(node.Segments.Value(source), []byte("<br")) {
				out.WriteByte('\n')
			}
		case *ast.HTMLBlock:
			out.Write(markup().ReplaceAll(node.Lines().Value(source), []byte(" ")))
		}
		return ast.WalkContinue, nil
	})
	return html.UnescapeString(out.String())
}
