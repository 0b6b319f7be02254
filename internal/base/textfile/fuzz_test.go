package textfile

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
)

func FuzzDecode(f *testing.F) {
	testenv.Seed(f, "a\nb é 🚲\n", "\xef\xbb\xbfa\r\n", "\xff\xfea\x00\x00\xd8", "caf\xe9\r")
	f.Fuzz(func(t *testing.T, raw string) {
		text := string(Decode([]byte(raw)))
		if !utf8.ValidString(text) {
			t.Fatalf("decoded as %q", text)
		}
		if strings.ContainsAny(text, "\r\ufeff") {
			return
		}
		wide := []byte("\xfe\xff")
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = binary.BigEndian.AppendUint16(wide, unit)
		}
		for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), string(wide)} {
			if got := Decode([]byte(saved)); !bytes.Equal(got, []byte(text)) {
				t.Errorf("%q reads as %q, not %q", saved, got, text)
			}
		}
	})
}
