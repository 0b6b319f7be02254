package index

import (
	"iter"

	"chainguard/internal/code"
)

// Announced yields the outlines of the files that may have announced a name under
// a topic (see code.Builder.Announce). Each is only a lead.
func (p *Project) Announced(topic, name string) iter.Seq[*code.File] {
	return func(yield func(*code.File) bool) {
		if p.standIn != nil && !yield(p.standIn) {
			return
		}
		for _, path := range p.Users(code.Announcement(topic, name)) {
			if path == p.standInPath {
				continue
			}
			if file := p.Outline(path); file != nil && !yield(file) {
				return
			}
		}
	}
}
