package worktree

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// Any name and content that git reports arrive as they are.
func FuzzGitOutput(f *testing.F) {
	testenv.Seed(f, "a.go", "my file 12", "? a\nb blob 3")
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || strings.ContainsRune(text, 0) {
			return
		}
		got := parseStatus("# branch.oid abc\x001 .M N... 100644 100644 100644 a b " + text + "\x00u UU N... 1 2 3 4 a b c " + text + "\x00")
		if got.head != "abc" || !slices.Equal(got.paths, []string{text, text}) || !slices.Equal(got.conflicts, []string{text}) {
			t.Errorf("got %q", got)
		}
		parseStatus(text)
		name := strings.NewReplacer("\n", "", "\r", "").Replace(text)
		replies := bufio.NewReader(strings.NewReader(fmt.Sprintf("abc:%s missing\nabc blob %d\n%s\nabc tree 1\nx\n", name, len(text), text)))
		var contents []string
		for range 3 {
			if err := readBlob(replies, blob{}, func(_ blob, content []byte) { contents = append(contents, string(content)) }); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(contents, []string{text}) {
			t.Errorf("read %q", contents)
		}
		_ = readBlob(bufio.NewReader(strings.NewReader(text)), blob{}, func(blob, []byte) {})
	})
}
