package task

import (
	"fmt"
	"math"
	"strings"

	"chainguard/internal/base/words"
)

// A Size bounds a printed receipt.
type Size struct{ lines, width int }

// OneScreen is the size of a receipt for a reviewer or the model. Lists are cut to fit, and say by how much.
func OneScreen() Size { return Size{lines: 30, width: 400} }

// Everything is the size of a receipt with whole lists.
func Everything() Size { return Size{lines: math.MaxInt, width: 2500} }

// A format is how a receipt's lines are marked up.
type format struct {
	heading, title, item string
	escape               func(string) string
}

// Text is the receipt for a terminal or the model.
func (r *Receipt) Text(size Size) string {
	return r.render(size, format{heading: "%s", title: "%s:", item: "  - ", escape: func(text string) string { return text }})
}

// Markdown is the receipt for a pull request.
func (r *Receipt) Markdown(size Size) string {
	return r.render(size, format{heading: "### Chainguard receipt: %s\n", title: "- **%s:**", item: "  - ", escape: escapeMarkdown})
}

func (r *Receipt) render(size Size, f format) string {
	text := func(raw string) string { return f.escape(words.Line(raw, size.width)) }
	heading, more := r.Description, "`--json` lists everything"
	if r.ID != "" {
		heading = fmt.Sprintf("Task %s (%s): %s", r.ID, r.State, r.Description)
		more = "`chainguard receipt " + r.ID + " --all` lists everything"
	}
	out := []string{fmt.Sprintf(f.heading, text(heading))}
	sections := r.Sections()
	const headingAndFooter = 3
	shown := share(sections, size.lines-headingAndFooter-len(sections))
	cut := false
	for i, s := range sections {
		title, value := s.Title, s.Value
		listed := shown[i]
		if listed == 0 && value == "" { // with no room for a list, its first item goes on the title's line
			value = s.Items[0]
			listed = 1
		}
		if listed < len(s.Items) {
			title += fmt.Sprintf(" (%d of %d)", listed, len(s.Items))
			cut = true
		}
		out = append(out, strings.TrimSpace(fmt.Sprintf(f.title, title)+" "+text(value)))
		for _, item := range s.Items[:shown[i]] {
			out = append(out, f.item+text(item))
		}
	}
	if cut {
		out = append(out, fmt.Sprintf(f.title, "Shortened")+" "+more)
	}
	return strings.Join(out, "\n")
}

// share divides the spare lines among the sections' lists. Urgent lists get their first few items before the others get any.
func share(sections []Section, spare int) []int {
	const headStart = 3
	shown := make([]int, len(sections))
	for round, longer := 1, true; longer && spare > 0; round++ {
		longer = false
		for i, s := range sections {
			longer = longer || shown[i] < len(s.Items)
			if shown[i] < len(s.Items) && spare > 0 && (s.urgent || round > headStart) {
				shown[i]++
				spare--
			}
		}
	}
	return shown
}

// escapeMarkdown keeps quoted commands and names as code, in which nothing is markup.
func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for rest := text; ; {
		before, quoted, _ := strings.Cut(rest, "`")
		code, after, closed := strings.Cut(quoted, "`")
		// Within a word, such as an address, a renderer may not treat the backtick as the start of code.
		startsWord := strings.HasSuffix(" "+strings.TrimSuffix(before, "("), " ")
		if !closed || code == "" || !startsWord || strings.HasPrefix(after, "`") || (escaped.Len() > 0 && before == "(") {
			return escaped.String() + words.Markdown(rest)
		}
		escaped.WriteString(words.Markdown(before) + "`" + code + "`")
		rest = after
	}
}
