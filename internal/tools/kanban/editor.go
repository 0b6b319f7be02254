package kanban

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/yamlfile"

	"go.yaml.in/yaml/v3"
)

// An editor collects changes to YAML text, and leaves every other byte as it is.
type editor struct {
	*source
	edits []edit

	// newKeys come after other insertions at the same place, which continue the last value.
	newKeys []edit
}

type edit struct {
	from, to int
	text     string
}

func newEditor(text []byte) *editor { return &editor{source: newSource(text)} }

func (e *editor) replace(from, to int, text string) { e.edits = append(e.edits, edit{from, to, text}) }

// insertLines puts whole lines at the start of a line, or at the end of the text.
func (e *editor) insertLines(offset int, lines string) {
	e.edits = append(e.edits, e.insertion(offset, lines))
}

func (e *editor) insertion(offset int, lines string) edit {
	if offset > 0 && e.at(offset-1) != '\n' {
		lines = "\n" + strings.TrimSuffix(lines, "\n")
	}
	return edit{offset, offset, lines}
}

var errLayout = errors.New("this change cannot be made without altering something else, " +
	"as when cards share a value through an anchor; make it by hand")

func (e *editor) result() ([]byte, error) {
	edits := slices.Concat(e.edits, e.newKeys)
	slices.SortStableFunc(edits, func(a, b edit) int { return a.from - b.from })
	newline := textfile.LineEnd(e.text)
	result := make([]byte, 0, len(e.text)+512)
	done := 0
	for _, change := range edits {
		if change.from < done || change.to < change.from {
			return nil, errLayout
		}
		result = append(append(result, e.text[done:change.from]...), strings.ReplaceAll(change.text, "\n", newline)...)
		done = change.to
	}
	return append(result, e.text[done:]...), nil
}

func spaces(count int) string { return strings.Repeat(" ", max(0, count)) }

// set gives a key of a mapping a value that is YAML already.
func (e *editor) set(mapping *yaml.Node, name, value string) {
	switch key, old := yamlfile.Lookup(mapping, name); {
	case key == nil:
		e.addKey(mapping, name, value)
	case isEmpty(old):
		e.replace(e.afterColon(key), e.afterColon(key), " "+value)
	default:
		e.replace(e.start(old), e.end(old), value)
	}
}

func (e *editor) addKey(mapping *yaml.Node, name, value string) {
	switch {
	case !isFlow(mapping):
		e.newKeys = append(e.newKeys, e.insertion(e.nextLine(e.end(mapping)), spaces(mapping.Content[0].Column-1)+name+": "+value+"\n"))
	case len(mapping.Content) == 0:
		e.replace(e.body(mapping)+1, e.body(mapping)+1, strconv.Quote(name)+": "+value+", ")
	default:
		end := e.end(mapping.Content[len(mapping.Content)-1])
		e.newKeys = append(e.newKeys, edit{end, end, ", " + strconv.Quote(name) + ": " + value})
	}
}

func (e *editor) removeKey(mapping *yaml.Node, name string) {
	if key, value := yamlfile.Lookup(mapping, name); key != nil {
		e.removeAmong(e.start(key), e.end(value), value == mapping.Content[len(mapping.Content)-1])
	}
}

// removeAmong removes a span together with the separator between it and its neighbour.
func (e *editor) removeAmong(from, to int, last bool) {
	before := e.skipSpaceBack(from)
	after := e.skipSpace(to)
	switch {
	case last && e.at(before-1) == ',':
		from = before - 1
	case e.at(after) == ',':
		to = e.skipSpace(after + 1)
	case last:
		from = before
	default:
		to = after
	}
	e.replace(from, to, "")
}

func (e *editor) removeItem(list *yaml.Node, index int) {
	if item := list.Content[index]; isFlow(list) {
		e.removeAmong(e.start(item), e.end(item), index == len(list.Content)-1)
	} else {
		e.replace(e.lineStart(e.dash(list, index)), e.itemEnd(list, index), "")
	}
}

// setList gives a key a list of texts. A block list keeps the lines of the items that stay.
func (e *editor) setList(mapping *yaml.Node, name string, values []string) {
	key, old := yamlfile.Lookup(mapping, name)
	if old == nil || old.Kind != yaml.SequenceNode || isFlow(old) {
		e.set(mapping, name, strings.TrimSuffix(flowList(values, isFlow(mapping)), "]")+innerComments(old)+"]")
		return
	}
	if len(values) == 0 {
		e.replace(e.afterColon(key), e.afterColon(key), " []")
	}
	lines := func(values []string) (text string) {
		for _, value := range values {
			text += spaces(e.indent(e.dash(old, 0))) + "- " + quote(value, false) + "\n"
		}
		return text
	}
	for i, item := range old.Content {
		kept := slices.Index(values, item.Value)
		if kept < 0 {
			e.removeItem(old, i)
			continue
		}
		e.insertLines(e.lineStart(e.dash(old, i)), lines(values[:kept]))
		values = values[kept+1:]
	}
	if len(values) > 0 {
		e.insertLines(e.itemEnd(old, len(old.Content)-1), lines(values))
	}
}

// innerComments returns the comments between a flow list's brackets, formatted to go before the closing one.
func innerComments(list *yaml.Node) (text string) {
	if list == nil {
		return ""
	}
	for _, item := range list.Content {
		for comment := range strings.Lines(item.HeadComment + "\n" + item.LineComment + "\n" + item.FootComment) {
			if comment = strings.TrimSpace(comment); comment != "" {
				text += " " + comment + "\n" + spaces(list.Column-1)
			}
		}
	}
	return text
}

func flowList(values []string, asJSON bool) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = quote(value, asJSON)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// quote writes text on one line, so that YAML 1.1 and 1.2 both read it as text.
func quote(text string, asJSON bool) string {
	if asJSON || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\u200d' }) {
		return strconv.Quote(text)
	}
	bare := text != "" && !strings.HasSuffix(text, " ") &&
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(text))
	for i, r := range text {
		bare = bare && (unicode.IsLetter(r) ||
			(i > 0 && (unicode.IsDigit(r) || r > unicode.MaxASCII || strings.ContainsRune(" _-./()", r))))
	}
	if bare {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// setCard writes the fields in which a card differs from what its node says.
func (e *editor) setCard(node *yaml.Node, before, after *Card) {
	for _, key := range cardKeys() {
		oldText, oldList := before.field(key)
		text, list := after.field(key)
		switch {
		case list != nil:
			if !slices.Equal(*oldList, *list) {
				e.setList(node, key, *list)
			}
		case key == "id" && !hasID(node), *text != *oldText && *text != "":
			e.set(node, key, quote(*text, isFlow(node)))
		case *text != *oldText:
			e.removeKey(node, key)
		}
	}
}

func hasID(card *yaml.Node) bool {
	_, id := yamlfile.Lookup(card, "id")
	return id != nil && id.Value != "" && !yamlfile.IsNull(id)
}
