package index

import (
	"iter"
	"slices"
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
		p.consult(p.clue(topic, name))
		for _, path := range p.leads(markUses + lastWord(code.Announcement(topic, name))) {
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
	p.ready()
	key := strings.ToLower(markUses + code.Announcement(topic, name))
	first := p.list(`SELECT CAST(min(path) AS BLOB) FROM files WHERE id = (SELECT file FROM names WHERE key = ? LIMIT 1)`, key)
	passes := func(path string) bool {
		file := p.Outline(p.Abs(path))
		return file != nil && test(file)
	}
	if slices.ContainsFunc(first, passes) {
		return true
	}
	for _, file := range p.unparsedWith(p.clue(topic, name)) {
		if p.index([]*record{file}); passes(file.path) {
			return true
		}
	}
	if len(first) == 0 && len(p.names.unsaved[key]) == 0 {
		return p.standIn != nil && test(p.standIn)
	}
	for file := range p.Announced(topic, name) {
		if test(file) {
			return true
		}
	}
	return false
}
