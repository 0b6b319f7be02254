package code

import "iter"

// Words yields each run of ASCII letters, digits and underscores in a text, after its offset.
// It is for quick searches of source that has not been parsed.
func Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); at++ {
			start := at
			for at < len(text) && IsWordByte(text[at]) {
				at++
			}
			if at > start && !yield(start, text[start:at]) {
				return
			}
		}
	}
}

// IsWordByte reports whether a byte belongs to one of [Words].
func IsWordByte(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' }
