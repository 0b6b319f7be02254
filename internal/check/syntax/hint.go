package syntax

import (
	"context"
	"fmt"
	"strings"
	"time"

	sitter "github.com/smacker/go-tree-sitter"

	"chainguard/internal/check"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
)

// maxHintSize is the largest file for tree-sitter, whose trees are many times the size of the text.
const maxHintSize = 128 << 10

const noExactParser = "no exact parser is available"

// hint asks tree-sitter, which rejects some valid code and so is never certain. In a file with
// syntax that the grammar may not know, only brackets count. The text keeps the source's offsets.
func hint(src *source, text []byte, features []syntaxFeature) (*problem, error) {
	if len(text) > maxHintSize {
		return nil, nil
	}
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(parsers.ExtractorFor(src.dialect).Grammar(src.dialect))
	// Error recovery can take quadratic time.
	budget := time.Second
	if deadline, ok := src.Context.Deadline(); ok {
		budget = min(budget, time.Until(deadline))
	}
	parser.SetOperationLimit(max(int(budget.Microseconds()), 1))
	tree, err := parser.ParseCtx(context.WithoutCancel(src.Context), nil, text)
	if err != nil {
		return nil, src.Context.Err()
	}
	defer tree.Close()
	if !tree.RootNode().HasError() {
		return nil, nil
	}
	found := unbalancedBracket(src, tree.RootNode())
	if found == nil {
		if usesNewerSyntax(features, version{}, text) {
			return nil, nil
		}
		found = firstError(src, tree.RootNode())
	}
	found.markUncertain(noExactParser)
	return found, nil
}

// LooksBroken is a quick guess for a language whose exact parser is started for each file. It says which files to check first.
func LooksBroken(ctx context.Context, path string, content []byte) bool {
	if !languages.PHP.Owns(path) && !languages.Rust.Owns(path) {
		return false
	}
	pass := &check.Pass{Workspace: &workspace.Workspace{Context: ctx}, Path: path, Content: content}
	found, _ := hint(&source{Pass: pass, text: content, dialect: extensionOf(path)}, content, nil) // without time, the order is of no use
	return found != nil
}

// firstError descends to the innermost first error, as an outer one may span the whole file.
func firstError(src *source, node *sitter.Node) *problem {
	cursor := sitter.NewTreeCursor(node)
	defer cursor.Close()
	for more := cursor.GoToFirstChild(); more; more = cursor.GoToNextSibling() {
		if child := cursor.CurrentNode(); child.HasError() {
			return firstError(src, child)
		}
	}
	if node.IsMissing() {
		return src.problemAt(int(node.StartByte()), fmt.Sprintf("%q seems to be missing", node.Type()))
	}
	return src.problemAt(int(node.StartByte()), "this does not seem to parse")
}

// unbalancedBracket pairs the bracket tokens, so those in strings and comments do not count.
func unbalancedBracket(src *source, root *sitter.Node) *problem {
	const openers, closers = "([{", ")]}"
	var open []int
	for _, offset := range bracketTokens(src, root) {
		bracket := src.text[offset]
		kind := strings.IndexByte(closers, bracket)
		switch {
		case kind < 0:
			open = append(open, offset)
		case len(open) == 0:
			return src.problemAt(offset, fmt.Sprintf("%q closes nothing", string(bracket)))
		case src.text[open[len(open)-1]] != openers[kind]:
			opener := src.problemAt(open[len(open)-1], "")
			opener.message = fmt.Sprintf("%q is closed by %q on line %d",
				string(src.text[open[len(open)-1]]), string(bracket), src.problemAt(offset, "").line)
			return opener
		default:
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		last := open[len(open)-1]
		return src.problemAt(last, fmt.Sprintf("%q is never closed", string(src.text[last])))
	}
	return nil
}

// bracketTokens returns the offsets of the brackets that are really in the text, not supplied by error recovery.
func bracketTokens(src *source, root *sitter.Node) []int {
	var offsets []int
	cursor := sitter.NewTreeCursor(root)
	defer cursor.Close()
	for {
		if cursor.GoToFirstChild() {
			continue
		}
		if leaf := cursor.CurrentNode(); leaf.EndByte() > leaf.StartByte() {
			last := int(leaf.EndByte()) - 1
			// "#[" and "${" open too, and C# gives the braces of an interpolation a name.
			token := strings.TrimLeft(string(src.text[leaf.StartByte():last+1]), "#$")
			if len(token) == 1 && strings.Contains("()[]{}", token) &&
				(!leaf.IsNamed() || leaf.IsError() || leaf.Type() == "interpolation_brace") {
				offsets = append(offsets, last)
			}
		}
		for !cursor.GoToNextSibling() {
			if !cursor.GoToParent() {
				return offsets
			}
		}
	}
}
