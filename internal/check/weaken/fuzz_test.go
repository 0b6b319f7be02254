package weaken

import (
	"path"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// The input is a path, a line end and the file. Only a change weakens, and at a line that the file has.
func FuzzCompare(f *testing.F) {
	for _, file := range testenv.Archived(f, "testdata/*.txtar") {
		testenv.Seed(f, file.Name+"\n"+string(file.Data))
	}
	f.Fuzz(func(t *testing.T, input string) {
		name, text, _ := strings.Cut(input, "\n")
		name = path.Clean(name)
		content := []byte(text)
		if found := compare(t, []File{{name, content, content}}); len(found) > 0 {
			t.Errorf("no change gave %+v", found)
		}
		half := content[:len(content)/2]
		for _, file := range []File{{name, content, half}, {name, half, content}, {name, nil, content}} {
			for _, found := range compare(t, []File{file}) {
				if found.Path != name || len(found.Subjects) == 0 || found.Line < 0 || found.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") {
					t.Errorf("found %+v", found)
				}
			}
		}
	})
}
