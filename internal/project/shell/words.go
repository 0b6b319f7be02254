package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A word is one argument after expansion. Package expand would do part of this
// work, but it compiles regular expressions at start-up and has no "unknown".
type word struct {
	text      string
	known     bool
	operand   bool // unknown, but certainly one word and no option
	unmatched bool // a glob that matched nothing
	stale     bool // a glob's match on a disk that earlier steps change
}

func literal(text string) word { return word{text: text, known: true} }

func literals(texts []string) []word {
	words := make([]word, len(texts))
	for i, text := range texts {
		words[i] = literal(text)
	}
	return words
}

func allKnown(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !w.known })
}

func texts(words []word) []string {
	var all []string
	for _, w := range words {
		all = append(all, w.text)
	}
	return all
}

func source(node syntax.Node) string {
	var b strings.Builder
	if err := syntax.NewPrinter().Print(&b, node); err != nil {
		return "$(…)"
	}
	return b.String()
}

func (w *walker) expandAll(words []*syntax.Word, in *state, sc scope) []word {
	var all []word
	for _, raw := range words {
		w.spend(1)
		w.substitutions(raw, in, sc)
		if w.gaveUp {
			return append(all, word{})
		}
		all = append(all, w.expand(raw, *in)...)
	}
	return all
}

func (w *walker) expand(raw *syntax.Word, in state) []word {
	unknown := func() []word { return []word{{text: source(raw), operand: isOperand(raw)}} }
	variants := [][]syntax.WordPart{raw.Parts}
	if tooManyBraces(raw) {
		return unknown()
	}
	if split := (&syntax.Word{Parts: slices.Clone(raw.Parts)}); syntax.SplitBraces(split) {
		variants = braces(split.Parts)
		if variants == nil {
			return unknown()
		}
	}
	var words []word
	for _, parts := range variants {
		b := builder{in: in, split: true}
		if !b.word(parts) {
			return unknown()
		}
		for _, f := range b.finish() {
			if !f.glob {
				words = append(words, literal(f.text))
				continue
			}
			matches, ok := w.glob(in.dir, f.pattern)
			if !ok || in.customExpansion {
				return unknown()
			}
			if len(matches) == 0 {
				words = append(words, word{text: f.text, known: true, unmatched: true, stale: w.diskChanged})
			}
			for _, match := range matches {
				words = append(words, word{text: match, known: true, stale: w.diskChanged})
			}
		}
	}
	return words
}

func tooManyBraces(raw *syntax.Word) bool {
	count := 0
	for _, part := range raw.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	return count > 32
}

// isOperand accepts words such as "src/$name".
func isOperand(raw *syntax.Word) bool {
	for _, part := range raw.Parts {
		switch part.(type) {
		case *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.ProcSubst:
		default:
			return false
		}
	}
	text := strings.TrimLeft(source(raw), `"'`)
	return text != "" && !strings.ContainsAny(text[:1], "-$`\\{*?[") && !strings.Contains(text, "@")
}

// braces expands a{b,c} and {1..3}. It returns nil if there are too many results.
func braces(parts []syntax.WordPart) [][]syntax.WordPart {
	const maxVariants = 128
	variants := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			choices = braceChoices(brace, maxVariants)
		}
		if len(choices) == 0 || len(choices)*len(variants) > maxVariants {
			return nil
		}
		var next [][]syntax.WordPart
		for _, variant := range variants {
			for _, choice := range choices {
				next = append(next, slices.Concat(variant, choice))
			}
		}
		variants = next
	}
	return variants
}

func braceChoices(brace *syntax.BraceExp, limit int) (choices [][]syntax.WordPart) {
	if !brace.Sequence {
		for _, elem := range brace.Elems {
			inner := braces(elem.Parts)
			if inner == nil {
				return nil
			}
			choices = append(choices, inner...)
		}
		return choices
	}
	from, _ := strconv.Atoi(brace.Elems[0].Lit())
	to, _ := strconv.Atoi(brace.Elems[1].Lit())
	if len(brace.Elems) > 2 || strconv.Itoa(from) != brace.Elems[0].Lit() || strconv.Itoa(to) != brace.Elems[1].Lit() {
		return nil
	}
	for n := from; n <= to && len(choices) <= limit; n++ {
		choices = append(choices, []syntax.WordPart{&syntax.Lit{Value: strconv.Itoa(n)}})
	}
	return choices
}

type field struct {
	text, pattern string
	glob, started bool
}

// A builder joins the parts of a word into fields. Its methods return false for what cannot be known.
type builder struct {
	in      state
	split   bool // false in an assignment
	fields  []field
	current field

	// status, if set, reports whether a parameter holds an exit status, for which [statusMark] is then written.
	status func(*syntax.ParamExp) bool
}

func (b *builder) finish() []field {
	if b.current.started {
		b.fields = append(b.fields, b.current)
		b.current = field{}
	}
	return b.fields
}

func (b *builder) quoted(text string) {
	b.current.started = true
	b.current.text += text
	if strings.ContainsAny(text, `*?[\`) {
		text = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, `\`, `\\`).Replace(text)
	}
	b.current.pattern += text
}

func (b *builder) bare(text string) {
	b.current.started = b.current.started || text != ""
	b.current.text += text
	b.current.pattern += text
	b.current.glob = b.current.glob || strings.ContainsAny(text, "*?") ||
		(strings.Contains(text, "]") && strings.Contains(b.current.pattern, "["))
}

func (b *builder) word(parts []syntax.WordPart) bool {
	const maxParts = 256
	for i, part := range parts {
		if i == maxParts || len(b.current.text) > maxSource || !b.part(part, i == 0, len(parts) == 1) {
			return false
		}
	}
	return true
}

func (b *builder) part(part syntax.WordPart, first, alone bool) bool {
	switch part := part.(type) {
	case *syntax.Lit:
		return b.lit(part.Value, first, alone)
	case *syntax.SglQuoted:
		b.quoted(part.Value)
		return !part.Dollar || !strings.Contains(part.Value, `\`)
	case *syntax.DblQuoted:
		return b.doubleQuoted(part)
	case *syntax.ParamExp, *syntax.CmdSubst:
		value, ok := b.expansion(part)
		if !b.split {
			b.quoted(value)
			return ok
		}
		pieces := strings.Split(strings.NewReplacer("\t", " ", "\n", " ").Replace(value), " ")
		for i, piece := range pieces {
			if i > 0 {
				b.finish()
			}
			b.bare(piece)
		}
		return ok && !strings.Contains(value, `\`)
	}
	return false
}

func (b *builder) lit(text string, first, alone bool) bool {
	if first && strings.HasPrefix(text, "~") {
		home, ok := b.in.lookup("HOME")
		if !ok || (!strings.HasPrefix(text, "~/") && (text != "~" || !alone)) {
			return false
		}
		b.quoted(home)
		text = text[1:]
	}
	if strings.Contains(text, "=~") || strings.Count(text, `\`) > 256 {
		return false // Bash expands the tilde of name=~/x, other shells do not
	}
	for {
		before, after, escaped := strings.Cut(text, `\`)
		b.bare(before)
		if !escaped || after == "" {
			return !escaped
		}
		b.quoted(after[:1])
		text = after[1:]
	}
}

func (b *builder) doubleQuoted(quoted *syntax.DblQuoted) bool {
	b.quoted("")
	for i, part := range quoted.Parts {
		var text string
		var ok bool
		switch part := part.(type) {
		case *syntax.Lit:
			text = part.Value
			ok = true
			if strings.Contains(text, `\`) {
				text = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`", "\\\n", "").Replace(text)
			}
		default:
			text, ok = b.expansion(part)
		}
		if !ok || i > 256 || len(b.current.text) > maxSource {
			return false
		}
		b.quoted(text)
	}
	return true
}

func (b *builder) expansion(part syntax.WordPart) (string, bool) {
	switch part := part.(type) {
	case *syntax.ParamExp:
		return b.parameter(part)
	case *syntax.CmdSubst:
		return b.substitution(part)
	}
	return "", false
}

// parameter expands $name and ${name}.
func (b *builder) parameter(p *syntax.ParamExp) (string, bool) {
	if b.status != nil && b.status(p) {
		return statusMark, true
	}
	name := plainParameter(p)
	if name == "" || b.in.customExpansion {
		return "", false
	}
	return b.in.lookup(name)
}

func plainParameter(p *syntax.ParamExp) string {
	if p.Param == nil || p.Excl || p.Length || p.Width || p.Index != nil || p.Slice != nil ||
		p.Repl != nil || p.Names != 0 || p.Exp != nil {
		return ""
	}
	return p.Param.Value
}
