package code_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/python"
	"chainguard/internal/lang/rust"
)

const sample = "\xef\xbb\xbfimport os.path as p\r\nclass Repo(a.Base, f()):\r\n    '''Stores.'''\r\n" +
	"    def find(self, key) -> Row:\r\n        local = 1\r\nclass Repo: pass\r\ncafé = Repo()\r\n"

func describe(file *code.File) []string {
	var lines []string
	for def := range file.Definitions() {
		lines = append(lines, fmt.Sprint(def.QualifiedName(), " ", def.Kind, def.Line, def.EndLine, def.Type, def.Value, def.Bases))
	}
	slices.Sort(lines)
	return lines
}

func TestOutlineKeepsWhatOtherFilesSee(t *testing.T) {
	file, err := python.Language.Parse(t.Context(), "a.py", []byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	repo := file.Root.Lookup("Repo")[0]
	if find := repo.Lookup("find")[0]; repo.Doc != "Stores." || find.Signature != "def find(self, key) -> Row" {
		t.Errorf("doc %q, signature %q", repo.Doc, find.Signature)
	}
	want := []string{
		"Repo class2 5 ? ? [$a .Base ?]", "Repo class6 6 ? ? []", "Repo.find method4 5 $Row !|type ? []",
		"café variable7 7 ? $Repo ( []", "p import1 1 ? @os.path []",
	}
	for name, file := range map[string]*code.File{"parsed": file, "outline": code.FromTable("a.py", file.Table(), false)} {
		if got := describe(file); !slices.Equal(got, want) || file.Broken {
			t.Errorf("%s: broken %t, definitions %q", name, file.Broken, got)
		}
	}
}

func TestOutlineKeepsOddNamesAndFoldsCase(t *testing.T) {
	value := &code.Expr{Op: code.OpApply, Tag: "a|b", X: code.ModuleNamed("./my 100%\tfile"), Args: []*code.Expr{nil, code.Name("T").Member("U")}}
	extractor := code.Extractor{Grammar: rust.Language.Grammar, FoldCase: true, Extract: func(b *code.Builder, root tree.Node) {
		def := b.Define(code.Alias, "Odd Name", root.Child(0))
		def.Value, def.Doc = value, code.CommentAbove(root.Child(0))
	}}
	file, err := extractor.Parse(t.Context(), "a.rs", []byte("// apart\n\n/// one\n/// two\nfn a() {}\nfn ("))
	if err != nil {
		t.Fatal(err)
	}
	if doc := file.Root.Members()[0].Doc; doc != "/// one\n/// two" {
		t.Errorf("doc %q", doc)
	}
	outline := code.FromTable("a.rs", file.Table(), true)
	defs := outline.Root.Lookup("ODD name")
	if len(defs) != 1 || defs[0].Name != "Odd Name" || !reflect.DeepEqual(defs[0].Value, value) || !outline.Broken {
		t.Errorf("got %+v from %q", defs, file.Table())
	}
}
