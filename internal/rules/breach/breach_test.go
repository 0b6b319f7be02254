package breach

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func created(path, text string) File {
	return File{Path: path, Judged: true, Read: func() Content { return Content{After: []byte(text), Created: true} }}
}

func deleted(path, text string) File {
	return File{Path: path, Judged: true, Read: func() Content { return Content{Before: []byte(text), Deleted: true} }}
}

func places(t *testing.T, spec Spec, files ...File) string {
	t.Helper()
	lines, err := spec.AddedLines(t.Context(), files, strings.NewReplacer("hunter2", "[redacted]").Replace)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, line := range lines {
		found = append(found, fmt.Sprintf("%s:%d", line.Path, line.Number))
	}
	return strings.Join(found, " ")
}

func TestOnlyNewMatchesAreBlamed(t *testing.T) {
	const old = "func a() {\n\tfmt.Println(\"a\", x)\n}\n\nfunc b() {\n\treturn\n}\n"
	edit := func(from, to string) File { return Edit("a.go", old, strings.Replace(old, from, to, 1)) }
	without := edit("\tfmt.Println(\"a\", x)\n", "")
	for name, c := range map[string]struct {
		files []File
		want  string
	}{
		"added":             {[]File{edit("return", "fmt.Print(1)")}, "a.go:6"},
		"copied":            {[]File{edit("return", `fmt.Println("a", x)`)}, "a.go:6"},
		"second on a line":  {[]File{edit("x)", "x); fmt.Print(1)")}, "a.go:2"},
		"uncommented":       {[]File{Edit("a.go", "// fmt.Print(1)\n", "fmt.Print(1)\n")}, "a.go:1"},
		"swapped elsewhere": {[]File{without, created("b.go", "fmt.Println(\"debug\")\n")}, "b.go:1"},
		"moved and copied":  {[]File{without, created("b.go", strings.Repeat("fmt.Println(\"a\", x)\n", 2))}, "b.go:2"},
		"in a string":       {[]File{created("b.go", "s := \"http://x\" + fmt.Print(1)\n")}, "b.go:1"},
		"UTF-16":            {[]File{created("b.go", "\xff\xfe"+strings.Join(strings.Split("\nfmt.Print", ""), "\x00")+"\x00")}, "b.go:2"},

		"edited":             {[]File{edit(`"a", x`, `"b", y`)}, ""},
		"wrapped":            {[]File{edit(`("a", x)`, "(\n\"a\",\nx,\n)")}, ""},
		"other line ends":    {[]File{Edit("a.go", old, strings.ReplaceAll(old, "\n", "\r\n"))}, ""},
		"moved":              {[]File{without, created("b.go", "  fmt.Println(\"a\", x)\n")}, ""},
		"moved and renamed":  {[]File{without, created("b.go", "fmt.Println(\"a\", other)\n")}, ""},
		"renamed and edited": {[]File{deleted("a.go", old), created("b.go", strings.Replace(old, `"a"`, `"b"`, 1))}, ""},
		"moved from cmd":     {[]File{deleted("cmd/a.go", old), created("b.go", old)}, ""},
		"redacted baseline":  {[]File{Edit("a.go", "f([redacted], fmt.Sprint)\nfmt.Print([redacted])\n", "x\nfmt.Print(hunter2)\n")}, ""},
		"other case":         {[]File{created("b.go", "FMT.PRINT(1)\n")}, ""},
		"excepted":           {[]File{created("cmd/x/b.go", old)}, ""},
		"someone else's":     {[]File{{Path: "b.go", Read: created("b.go", old).Read}}, ""},
		"comments":           {[]File{created("b.go", "x();// fmt.Print(\"a=b\")\n/*\nfmt.Print(1)\n*/\n//不要用fmt.Print\n")}, ""},
		"after a comment":    {[]File{created("b.go", "/*\nno\n*/ fmt.Print(1)\n")}, "b.go:3"},
		"a document":         {[]File{created("README.md", old), created(".chainguard/a.instincts.yaml", old)}, ""},
	} {
		if got := places(t, Spec{Forbid: []string{`fmt\.Print`}, Except: []string{"cmd"}}, c.files...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatCountsAsAMention(t *testing.T) {
	for _, c := range []struct {
		spec       Spec
		path, text string
		fires      bool
	}{
		{Spec{Forbid: []string{`^\s*print\(`}}, "a.py", "def f():\n    '''Use:\n    print(f())\n    '''\n", false},
		{Spec{Forbid: []string{`SELECT \*`}}, "a.py", "query = (\n    '''\n    SELECT * FROM t\n    ''')\n", true},
		{Spec{Forbid: []string{`\.unwrap\(\)`}}, "a.rs", "fn f(x: &'static str) {} // no .unwrap() here\n", false},
		{Spec{Forbid: []string{`console\.log`}}, "a.tsx", "<p>{/* console.log(x) */}</p>\n", false},
		{Spec{Forbid: []string{`@ts-ignore`}}, "a.ts", "// @ts-ignore\n", true},
		{Spec{Forbid: []string{`TODO`}}, "a.go", "// TODO(ann): later\n", true},
		{Spec{Forbid: []string{`(?i)legacy`}, InComments: true}, "a.go", "// the Legacy way\n", true},
		{Spec{Forbid: []string{`simply`}, Paths: []string{"docs"}}, "docs/a.md", "simply\n", true},
		{Spec{Forbid: []string{`simply`}, Paths: []string{"*.{md,go}"}}, "a.md", "simply\n", true},
		{Spec{Forbid: []string{`simply`}, Paths: []string{"src"}}, "src/a.md", "simply\n", false},
		{Spec{Forbid: []string{`>=`}}, "requirements.txt", "flask>=3\n", true},
		{Spec{Forbid: []string{`print(`}}, "a.py", "print(1)\n", true},
	} {
		if got := places(t, c.spec, created(c.path, c.text)); (got != "") != c.fires {
			t.Errorf("%v on %q: got %q", c.spec, c.text, got)
		}
	}
}

func TestWhatCannotBeJudgedIsNamedAndNotBlamed(t *testing.T) {
	noBaseline := File{Path: "a.go", Judged: true, Read: func() Content { return Content{After: []byte("bad\n")} }}
	for pattern, file := range map[string]File{"bad": noBaseline, `^(\w+\s?)+$`: created("a.go", strings.Repeat("a", 60)+"!\n")} {
		lines, err := Spec{Forbid: []string{pattern}}.AddedLines(t.Context(), []File{file}, strings.Clone)
		if len(lines) > 0 || err == nil {
			t.Errorf("%s: %v, %v", pattern, lines, err)
		}
	}
}

func TestUnaccompanied(t *testing.T) {
	spec := Spec{Paths: []string{"src"}, Except: []string{"*_test.go"}, NeedsChange: []string{"changelog.d", "NEWS"}}
	source := Edit("src/a.go", "a", "b")
	for name, c := range map[string]struct {
		files []File
		want  []string
	}{
		"alone":            {[]File{source}, []string{"src/a.go"}},
		"deleted":          {[]File{deleted("src/a.go", "a")}, []string{"src/a.go"}},
		"entry deleted":    {[]File{source, deleted("changelog.d/1.md", "x")}, []string{"src/a.go"}},
		"either will do":   {[]File{source, Edit("NEWS", "", "x")}, nil},
		"only a test":      {[]File{Edit("src/a_test.go", "a", "b")}, nil},
		"moved":            {[]File{deleted("src/a.go", "a"), created("src/b.go", "a")}, nil},
		"moved and edited": {[]File{deleted("lib/a.go", "a"), created("src/b.go", "b")}, []string{"src/b.go"}},
	} {
		if got := spec.Unaccompanied(c.files); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// Whatever the texts, a blamed line is in the new file at its number, and a file that only moves is never blamed.
func FuzzAddedLines(f *testing.F) {
	testenv.Seed(f, "a\nbad\n\x00bad\na\nbad", "\x00/* bad\n*/ bad // bad\r\n", "def f():\n  '''bad\n'''\x00x = 'bad' # bad\n\n")
	spec := Spec{Forbid: []string{`bad`}}
	f.Fuzz(func(t *testing.T, text string) {
		before, after, _ := strings.Cut(text, "\x00")
		for _, path := range []string{"a.py", "a.go"} {
			lines, _ := spec.AddedLines(t.Context(), []File{Edit(path, before, after)}, strings.Clone)
			for _, line := range lines {
				if got := strings.Split(decode([]byte(after)), "\n")[line.Number-1]; strings.TrimSpace(got) != line.Text {
					t.Fatalf("line %d is %q, not %q", line.Number, got, line.Text)
				}
			}
			moved := []File{deleted(path, after), created("new/"+path, after)}
			if lines, _ := spec.AddedLines(t.Context(), moved, strings.Clone); len(lines) > 0 {
				t.Fatalf("a move is blamed: %v", lines)
			}
		}
	})
}
