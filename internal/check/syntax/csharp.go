package syntax

import (
	"bytes"
	"regexp"

	"chainguard/internal/lang/parsers"
)

// parseCSharp gives hints only: the exact parser, Roslyn, takes far longer to start than a hook may.
func parseCSharp(src *source) (*problem, error) {
	// The check of names needs this tree anyway, and it rarely has an error.
	if root, err := parsers.For(src.dialect).Tree(src.Context, src.Path, string(src.text)); err != nil || !root.HasError() {
		return nil, err
	}
	text := firstBranches(src.text)
	// The grammar lacks the empty collection expression, which is too common to give up on the file.
	if bytes.Contains(text, []byte("[]")) {
		text = regexp.MustCompile(`((?:[=(,:\[{]|=>|\s\?|\?\?|\breturn)\s*)\[\]`).ReplaceAll(text, []byte("${1}__"))
	}
	return hint(src, text, []syntaxFeature{
		{version{12, 0}, `\bref readonly\b|\b(class|struct|interface) [A-Z][^{;\n]*;|[=(,>]\s*\[[\w.]+\]\s*[),;]` +
			`|\[\s*\.\.|, \.\.\s*\w|^\s*(global )?using (unsafe )?\w+ = .*[(\[*?]`},
		{version{13, 0}, `\bparams\s+[\w.]+<|\ballows ref struct\b|\\e`},
		{version{14, 0}, `\bextension\s*[(<]|\?[.\[][\w.\[\]]+\s*[-+*/|&?]*=[^=]|\boperator\s*[-+*/]=|<,*>\)`},
	})
}
