package toon

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
)

func FuzzEncode(f *testing.F) {
	testenv.Seed(f, `{"a":[{"x":1,"y":"b,c"},{"x":-0.0,"y":null}],"b c":[[1e400],[],{},"- d"],"":{"e":"1"}}`, `"true"`, " a: \"b\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		if json.Valid([]byte(text)) {
			encoded, err := Encode(json.RawMessage(text))
			if err != nil || strings.Contains(encoded+"\n", " \n") || strings.Contains(encoded, "\n\n") || strings.Contains(encoded, "\r") {
				t.Errorf("encoded as %q, %v", encoded, err)
			}
		}
		// As a cell, a text stays in its row and column.
		table, err := Encode([]map[string]string{{"a": text, "b": "end"}})
		cell, whole := strings.CutSuffix(strings.TrimPrefix(table, "[1]{a,b}:\n  "), ",end")
		read := cell
		if strings.HasPrefix(cell, `"`) {
			err = json.Unmarshal([]byte(cell), &read)
		} else {
			whole = whole && !strings.ContainsAny(cell, ",\n") && !json.Valid([]byte(cell))
		}
		if err != nil || !whole || read != text {
			t.Errorf("the table is %q, %v", table, err)
		}
	})
}
