// Package outline splits a file into documents for the memory's index, and gives each a
// one-line summary made from its doc comment, name and calls.
package outline

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/memory"
)

// A piece is a [memory.Part] that is still being built.
type piece struct {
	memory.Part
	doc   string
	calls []string
	text  []string
}

// A file assigns each of its lines to one piece, the line's owner. The first piece
// represents the whole file, and owns the lines that no other piece does.
type file struct {
	path   string
	lines  []string
	owners []int
	pieces []*piece
}

// Of returns the parts of a file, or nil if its content is not worth indexing. It returns
// an error if ctx ends during parsing.
func Of(ctx context.Context, name string, content []byte, secrets redact.Known) ([]memory.Part, error) {
	if textfile.IsBinary(content) {
		return nil, nil
	}
	text := string(textfile.Decode(content))
	if isGenerated(text) || redact.SecretContent(name, text) {
		return nil, nil
	}
	text = redact.Text(secrets.Hide(text))
	f := &file{path: name, lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
	f.owners = make([]int, len(f.lines))
	f.pieces = []*piece{{Part: memory.Part{Document: memory.Document{
		Collection: memory.Summaries, StartLine: 1, EndLine: len(f.lines), Name: path.Base(name)}}}}
	language := parsers.ExtractorFor(name)
	if language != nil {
		parsed, err := language.Parse(ctx, name, []byte(text))
		if err != nil {
			return nil, err
		}
		f.addDefinitions(parsed)
	}
	f.addSections(language != nil)
	return f.parts(), nil
}

// add appends a piece, and makes it the owner of the lines from first to its end.
func (f *file) add(p *piece, first int) {
	f.pieces = append(f.pieces, p)
	for line := max(first, 1); line <= min(p.EndLine, len(f.lines)); line++ {
		f.owners[line-1] = len(f.pieces) - 1
	}
}

func (f *file) addDefinitions(parsed *code.File) {
	f.pieces[0].doc = parsed.Root.Doc
	f.addExports(parsed)
	defs := slices.DeleteFunc(slices.Collect(parsed.Definitions()), func(def *code.Def) bool {
		return !isWorthFinding(def) || def.Line > len(f.lines)
	})
	// Outer definitions first, so that inner ones take their lines from them.
	slices.SortStableFunc(defs, func(a, b *code.Def) int { return cmp.Or(a.Line-b.Line, b.EndLine-a.EndLine) })
	for _, def := range defs {
		first := f.preamble(def.Line)
		doc := cmp.Or(def.Doc, strings.Join(f.lines[first-1:def.Line-1], "\n"))
		p := &piece{doc: doc, Part: memory.Part{Defines: true, Document: memory.Document{
			Collection: memory.Structure, StartLine: def.Line, EndLine: min(max(def.EndLine, def.Line), len(f.lines)),
			Name: def.ShortName(), Signature: cmp.Or(def.Signature, strings.TrimSpace(f.lines[def.Line-1]))}}}
		if def.Kind.IsCallable() {
			p.Collection = memory.Functions
		}
		f.add(p, first)
	}
	for _, ref := range parsed.Refs {
		if ref.Use > code.Constructed || !ref.Node.Exists() || ref.Node.Line() > len(f.lines) {
			continue
		}
		p := f.pieces[f.owners[ref.Node.Line()-1]]
		if len(p.calls) < maxCalls && len(ref.Expr.Name) > 3 && !slices.Contains(p.calls, ref.Expr.Name) {
			p.calls = append(p.calls, ref.Expr.Name)
		}
	}
}

// addExports records the names that a package's entry file, such as __init__.py, re-exports.
func (f *file) addExports(parsed *code.File) {
	front := slices.Contains([]string{"__init__", "index", "mod", "lib"}, strings.TrimSuffix(path.Base(f.path), path.Ext(f.path)))
	for _, def := range parsed.Root.Members() {
		if !front || def.Kind != code.Import || def.Line < 1 || def.Line > len(f.lines) {
			continue
		}
		line := def.Line - 1
		for line > 0 && strings.IndexAny(f.lines[line], " \t") == 0 {
			line--
		}
		text := f.lines[line]
		if strings.HasPrefix(text, "pub ") || strings.HasPrefix(text, "export ") || strings.HasPrefix(text, "from ") {
			f.pieces[0].Exports = append(f.pieces[0].Exports, def.Name)
		}
	}
}

// isTestModule reports whether def is an inline test module, such as Rust's "mod tests".
func isTestModule(def *code.Def) bool {
	return def.Kind == code.Module && def.Parent != nil && (def.Name == "tests" || def.Name == "test")
}

func isWorthFinding(def *code.Def) bool {
	for around := def.Parent; around != nil; around = around.Parent {
		if isTestModule(around) {
			return false
		}
	}
	switch {
	case isTestModule(def):
		return true
	case def.Line < 1 || def.Name == "" || strings.Contains(def.Name, "("):
		return false
	case def.Kind.IsCallable() || def.Kind.IsType():
		return true
	case def.Kind == code.Variable || def.Kind == code.Constant || def.Kind == code.Alias:
		// A variable assigned from require() is an import, not a definition.
		return !def.Parent.Kind.IsType() && !strings.Contains(def.Signature, "require(")
	}
	return false
}

// preamble returns the first line of the comments and annotations above a line.
func (f *file) preamble(line int) int {
	first := line
	if first > 2 && strings.TrimSpace(f.lines[first-2]) == "" && strings.HasSuffix(f.lines[first-3], "*/") {
		first--
	}
	for ; first > 1; first-- {
		above := strings.TrimSpace(f.lines[first-2])
		if !isComment(above) && !strings.HasPrefix(above, "@") && (!strings.HasPrefix(above, "[") || !strings.HasSuffix(above, "]")) {
			break
		}
	}
	return first
}

func isComment(line string) bool {
	return (line != "" && (line[0] == '#' || line[0] == '*')) ||
		strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "--")
}

func (f *file) parts() []memory.Part {
	for i, line := range f.lines {
		p := f.pieces[f.owners[i]]
		p.text = append(p.text, line)
	}
	slices.SortStableFunc(f.pieces[1:], func(a, b *piece) int { return a.StartLine - b.StartLine })
	parts := make([]memory.Part, len(f.pieces))
	for i, p := range f.pieces {
		p.Text = strings.Join(p.text, "\n")
		p.Summary = p.summary()
		parts[i] = p.Part
	}
	parts[0].Summary = f.summary()
	return parts
}
