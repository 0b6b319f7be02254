package syntax

import (
	"bytes"
	"regexp"
	"strings"

	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/languages"
)

// A leniency allows for a grammar that rejects much valid code.
type leniency struct {
	lexicon

	// hasDirectives says that the language has #if.
	hasDirectives bool

	// slips matches tokens that hardly ever follow each other in valid code. Strings and comments are blank.
	slips string

	// needsSemicolons says that a statement cannot end with its line.
	needsSemicolons bool
}

const (
	commonSlips = `[,(]\s*,|[\w)\]] = +=[^=]|[\w)\]] (=|\+|-|\|\||==|!=)\s*[)};]|[a-z)]\.\s*[)};,]|^\x60\x60\x60`

	// declarationSlips are for Kotlin and Swift.
	declarationSlips = `| =\s*\n\s*(val|var|let|return) |\b(val|var|let) =|\bfunc? \w+\(\w+ [A-Z]\w*[,)]|\bfunc? \w+ *\{` +
		`|^\s*(def|function) \w+\(|= new [A-Z]\w*\(`
)

func leniencyFor(extension string) leniency {
	switch languages.For(extension) {
	case &languages.Java:
		return leniency{lexicon: lexicon{quotes: `"'`, special: javaLiteral}, slips: commonSlips, needsSemicolons: true}
	case &languages.Kotlin:
		return leniency{
			lexicon: lexicon{nestsComments: true, quotes: "'`", special: kotlinLiteral},
			slips:   commonSlips + declarationSlips + `|^\s*(if|while|for) [\w!]`,
		}
	case &languages.Swift:
		return leniency{
			lexicon: lexicon{nestsComments: true, quotes: "`", special: swiftLiteral}, hasDirectives: true,
			slips: commonSlips + declarationSlips,
		}
	}
	return leniency{lexicon: lexicon{quotes: `"'`, special: cLiteral}, hasDirectives: true, slips: commonSlips, needsSemicolons: true}
}

// grammarHint gives the hints for a language that has no name resolver. Brackets, strings and comments are paired
// first, which is nearly exact. Any other error needs both tree-sitter and the language's leniency to agree.
func grammarHint(src *source) (found *problem, err error) {
	if languages.Ruby.Owns(src.dialect) {
		return hint(src, src.text, nil)
	}
	allowed := leniencyFor(src.dialect)
	text := src.text
	if allowed.hasDirectives {
		text = branchesWhere(text, mayBeTrue)
	}
	l := &lexer{lexicon: allowed.lexicon, src: src, text: bytes.Clone(text)}
	if found = l.code(-1); found == nil && len(text) <= maxTreeSize {
		found, err = allowed.confirmed(src, text, l.text)
	}
	if found == nil && allowed.hasDirectives && bytes.Contains(src.text, []byte("#if")) {
		found = (&lexer{lexicon: allowed.lexicon, src: src, text: branchesWhere(src.text, holdsWithoutMacros)}).code(-1)
	}
	if found != nil {
		found.markUncertain(noExactParser)
	}
	return found, err
}

// maxTreeSize keeps a hook's memory small with these grammars, whose trees are larger than the others.
const maxTreeSize = 64 << 10

// confirmed parses text, of which code is the copy without strings and comments.
func (allowed leniency) confirmed(src *source, text, code []byte) (*problem, error) {
	slip := firstSlip(src, code, allowed.slips)
	if slip == nil && !allowed.needsSemicolons {
		return nil, nil
	}
	root, err := parsers.ExtractorFor(src.dialect).Tree(src.Context, src.dialect, string(text))
	switch {
	case err != nil || !root.HasError():
		return nil, err
	case slip != nil:
		return slip, nil
	}
	return missingSemicolon(src, root, code), nil
}

func firstSlip(src *source, code []byte, slips string) *problem {
	at := regexp.MustCompile("(?m)" + slips).FindIndex(code)
	if at == nil {
		return nil
	}
	return src.problemAt(at[1]-len(bytes.TrimLeft(code[at[0]:at[1]], " \t\n")), "this does not seem to parse")
}

// missingSemicolon looks at the lines where the grammar's errors start, and at those before them.
func missingSemicolon(src *source, root tree.Node, code []byte) *problem {
	lines := strings.Split(string(code), "\n")
	const macro = `\b([A-Z][A-Z\d_]{2,}|_\w+)\b`
	ends := regexp.MustCompile(`([\w)\]"']|\+\+|--)$`)
	assigns := regexp.MustCompile(`^(return\b|[\w *&.<>:\[\]-]+ [-+|&]?= )`)
	goesOn := regexp.MustCompile(`^(\W|(if|else|for|while|do|switch|case|template|requires|class|struct|enum|namespace)\b)` +
		`|@|^\w+$|^[A-Z]+\(|` + macro)
	starts := regexp.MustCompile(`^[a-zA-Z_}*]`)
	for n := range root.Descendants() {
		if !n.HasError() || (n.Kind() != "ERROR" && n.Kind() != ";") {
			continue
		}
		for _, at := range []int{nonBlank(lines, n.Line()-2, -1), n.Line() - 1} {
			next := nonBlank(lines, at+1, 1)
			if at < 0 || next < 0 || indentOf(lines[next]) > indentOf(lines[at]) || endsList(lines, at) {
				continue
			}
			line := strings.TrimSpace(lines[at])
			isWhole := strings.Count(line, "(") == strings.Count(line, ")") && (assigns.MatchString(line) || !goesOn.MatchString(line))
			isType := indentOf(lines[at]) == 0 && !strings.ContainsAny(line, "=(") // the function's name is on the next line
			if isWhole && !isType && ends.MatchString(line) && starts.MatchString(strings.TrimSpace(lines[next])) {
				return src.problemInLine(at+1, len(strings.TrimRight(lines[at], " \t")), `";" seems to be missing`)
			}
		}
	}
	return nil
}

// nonBlank returns the index of the first line with text from an index on, going by step, or -1.
func nonBlank(lines []string, from, step int) int {
	for i := from; i >= 0 && i < len(lines); i += step {
		if strings.TrimSpace(lines[i]) != "" {
			return i
		}
	}
	return -1
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// endsList reports whether a line may be the last item of a list, which needs no semicolon.
func endsList(lines []string, at int) bool {
	before := nonBlank(lines, at-1, -1)
	return before >= 0 && strings.HasSuffix(strings.TrimSpace(lines[before]), ",")
}
