package research

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"chainguard/internal/base/words"
)

// Markdown is the facts by confidence, each with its sources, and then the sources.
func (n *Notes) Markdown() string {
	var text strings.Builder
	text.WriteString("# Research\n")
	for _, group := range [][2]string{{"verified", "Verified"}, {"likely", "Likely"}, {"uncertain", "Uncertain"}} {
		heading := "\n## " + group[1] + "\n\n"
		for _, fact := range n.Facts {
			if fact.Confidence == group[0] {
				fmt.Fprintf(&text, "%s- **%s** %s (%s)\n", heading, fact.ID, words.Markdown(fact.Text), cmp.Or(strings.Join(fact.Sources, ", "), "no source"))
				heading = ""
			}
		}
	}
	if len(n.Sources) > 0 {
		text.WriteString("\n## Sources\n\n")
	}
	for _, source := range n.Sources {
		fmt.Fprintf(&text, "- **%s** %s, %s relevance", source.ID, source.link(), source.Relevance)
		if len(source.Facts) > 0 {
			text.WriteString(", supports " + strings.Join(source.Facts, ", "))
		}
		text.WriteString("\n")
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// link makes a link of a web address only.
func (s *Source) link() string {
	if address, err := url.Parse(s.URL); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		target := strings.NewReplacer("<", "%3C", ">", "%3E", " ", "%20", `\`, "%5C").Replace(s.URL)
		return fmt.Sprintf("[%s](<%s>)", words.Markdown(cmp.Or(s.Title, s.URL)), target)
	}
	return words.Markdown(s.label())
}

func (s *Source) label() string { return strings.TrimPrefix(s.Title+": "+s.URL, ": ") }
