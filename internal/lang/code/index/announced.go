package index

import (
	"iter"
	"strings"

	"chainguard/internal/lang/code"
)

// Announced yields the outlines of the files that may have announced a name under
// a topic (see code.Builder.Announce). Each is only a candidate, which the caller must check.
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

// AnyAnnounced reports whether a file that Announced yields passes the test. Where
// the first does, it costs the same however many there are.
func (p *Project) AnyAnnounced(topic, name string, test func(*code.File) bool) bool {
	p.consult()
	key := strings.ToLower(markUses + code.Announcement(topic, name))
	first := p.list(`SELECT CAST(min(path) AS BLOB) FROM files WHERE id = (SELECT file FROM names WHERE key = ? LIMIT 1)`, key)
	if len(first) == 0 && len(p.names.unsaved[key]) == 0 {
		return p.standIn != nil && test(p.standIn)
	}
	for _, path := range first {
		if file := p.Outline(p.Abs(path)); file != nil && test(file) {
			return true
		}
	}
	for file := range p.Announced(topic, name) {
		if test(file) {
			return true
		}
	}
	return false
}
