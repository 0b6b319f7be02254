package declarations

import (
	"strings"

	"chainguard/internal/lang/code"
)

// hashWords are the words that the grammar knows after a "#".
const hashWords = " if elseif else endif available unavailable selector keyPath warning error sourceLocation" +
	" colorLiteral fileLiteral imageLiteral "

// prepareSwift turns macros, which the grammar lacks, into calls: "#expect(a)" becomes "_expect(a)".
func prepareSwift(source string) string {
	text := []byte(source)
	for at, word := range code.Words(source) {
		isMacro := at > 0 && source[at-1] == '#' && !strings.HasSuffix(source[:at-1], `"`) && !strings.HasSuffix(source[:at-1], `\`)
		if isMacro && !strings.Contains(hashWords, " "+word+" ") {
			text[at-1] = '_'
		}
	}
	return string(text)
}
