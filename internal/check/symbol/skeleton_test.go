package symbol_test

import (
	"testing"

	"chainguard/internal/lang/parsers"
)

func TestSkeletonHasTheOutlineOfItsFile(t *testing.T) {
	for path, source := range map[string]string{
		"a.go": "//go:build linux\n\n// Package a.\npackage a\n\nfunc F() struct {\n\tX int\n} {\n\t_ = `\n}\n` + \"}\" // }\n\t_ = '}'\n}\n\n" +
			"func (t T) M(\n\ta int,\n) (b T) {\n\t/* } */ return\n}\n\nfunc Assembly()\n\ntype T struct {\n\tY int\n}\n",
		"a.rs": "/// Doc {\npub fn f<'a>(a: [u8; 2]) -> &'a str {\n    let _ = ('}', '\\'', r#\"}\"#); // }\n    \"}\"\n}\n" +
			"fn g() {\n    impl A { fn hidden() {} }\n}\ntrait T { fn required(); fn given() { 1 } }\n" +
			"m! { fn made() { use a::b; } }\npub struct A { call: fn(u8) -> u8 }\n",
	} {
		language := parsers.For(path)
		whole, err := language.Parse(t.Context(), path, []byte(source))
		if err != nil || whole.Broken {
			t.Fatalf("%s does not parse: %v", path, err)
		}
		if outline, err := language.Outline(t.Context(), path, []byte(source)); err != nil || outline != whole.Table() {
			t.Errorf("%s: %v; got\n%s\nwant\n%s", path, err, outline, whole.Table())
		}
		if skeleton := language.Skeleton(source); len(skeleton) > len(source)-30 {
			t.Errorf("%s: the bodies were kept:\n%s", path, skeleton)
		}
	}
}
