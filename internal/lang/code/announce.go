package code

import "strings"

// Announce lists the current file in the index under a topic and a name, such as
// "type" and "Order". Unlike a search for definitions, a search for that does not
// also lead to every file with a field of the same name.
func (b *Builder) Announce(topic, name string) {
	// An operand that is unknown makes the reference "cannot tell".
	word := &Expr{Op: OpOwn, Name: Announcement(topic, name)}
	b.File.Refs = append(b.File.Refs, Ref{Use: Mentioned, Expr: word, Scope: b.Scope})
}

// Announcement returns the index key for a topic and a name.
func Announcement(topic, name string) string {
	return "_" + topic + "_" + strings.ReplaceAll(name, ".", "_")
}
