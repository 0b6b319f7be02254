package yamlfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/testenv"
)

func fileWith(t *testing.T, text string) File {
	path := filepath.Join(testenv.Tree(t, map[string]string{"a.yaml": text}), "a.yaml")
	return File{Path: path, Lock: path + ".lock", Limit: 4096, Mode: 0o600}
}

func textOf(t *testing.T, f File) string {
	t.Helper()
	text, err := os.ReadFile(f.Path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEditKeepsWhatItDoesNotChange(t *testing.T) {
	edit := func(top *yaml.Node) error { return errors.Join(Set(top, "n", 2), Append(top, "log", "x")) }
	for before, want := range map[string]string{
		"# head\nz: 'yes' # why\nn: 1 # count\nlog: [a]\n# foot\n": "# head\nz: 'yes' # why\nn: 2 # count\nlog: [a, x]\n# foot\n",
		"\xef\xbb\xbfn: 1\r\nlog: [] # none\r\n":                   "n: 2\r\nlog:\r\n  # none\r\n  - x\r\n",
		"# only a note\n":                                          "# only a note\n\nn: 2\nlog:\n  - x\n",
		"a: &a {b: 1}\nc:\n  <<: *a\nl: &l [k]\nlog: *l\n":         "a: &a {b: 1}\nc:\n  <<: *a\nl: &l [k]\nlog:\n  - k\n  - x\nn: 2\n",
	} {
		f := fileWith(t, before)
		if err := f.Edit(edit); err != nil || textOf(t, f) != want {
			t.Errorf("%q became %q, %v", before, textOf(t, f), err)
		}
	}
}

func TestFileIsLeftAloneOnAnyDoubt(t *testing.T) {
	for before, want := range map[string]string{
		"a: [1\n":                   "line 1",
		"b: 1\n---\nc: 2\n":         "second document",
		"a: 1\nb: \xcf\xf0\xe8\n":   "line 2: the text is not valid UTF-8",
		"a:\u00a01\nb: 2\n":         "no-break space",
		"```yaml\na: 1\n```\n":      "code fence",
		"a: &x 1\nb: *x\n":          "would break it",
		strings.Repeat("#\n", 3000): "too large",
	} {
		f := fileWith(t, before)
		err := f.Edit(func(top *yaml.Node) error { Delete(top, "a"); return nil })
		if err == nil || !strings.Contains(err.Error(), want) || textOf(t, f) != before {
			t.Errorf("%.20q: %v", before, err)
		}
	}
}

func TestParallelWritersLoseNothing(t *testing.T) {
	const writers = 30
	f := fileWith(t, "")
	var running sync.WaitGroup
	for n := range writers {
		running.Go(func() {
			if err := f.Edit(func(top *yaml.Node) error { return Set(top, fmt.Sprint("k", n), n) }); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	if lines := strings.Count(textOf(t, f), "\n"); lines != writers {
		t.Errorf("%d of %d writes survived", lines, writers)
	}
}

func TestLinkStaysALink(t *testing.T) {
	target := fileWith(t, "a: 1\n")
	link := target
	link.Path += ".link"
	if err := os.Symlink(target.Path, link.Path); err != nil {
		t.Skip(err)
	}
	if err := link.Edit(func(top *yaml.Node) error { return Set(top, "a", 2) }); err != nil || textOf(t, target) != "a: 2\n" {
		t.Errorf("the target holds %q, %v", textOf(t, target), err)
	}
}
