package toolcontext

import (
	"io/fs"
	"strings"
	"testing"

	"chainguard/contexts"
)

func TestBuiltInContextsAreSoundAndFitOneEvent(t *testing.T) {
	files, _ := fs.Glob(contexts.Files, "*"+Suffix)
	if len(files) < 7 {
		t.Fatalf("only %v", files)
	}
	for _, file := range files {
		text, _ := contexts.Files.ReadFile(file)
		c, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		_, _, problems := c.Correct("text")
		if size := len(strings.Join(c.Lines(), "\n- ")); size > 900 || len(problems) > 0 || c.Category+Suffix != file {
			t.Errorf("%s: %d bytes, %v", file, size, problems)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	const start = `{"tool_category": "a", "description": "b", "metadata": {"version": 1`
	for text, want := range map[string]string{
		"{\n\n\"a\" 1}": "line 3",
		"[]":            "tool_category is missing",
		start + "}}":    "applies_to_tools is missing",
		start + `, "applies_to_tools": ["a"], "priority": "urgent"}}`: "high, medium or low",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestCorrectionsNeedAutoConvertAndKeepFileOrder(t *testing.T) {
	for convert, want := range map[string]string{"true": "c c", "false": "a A"} {
		c, err := Parse([]byte(`{"tool_category": "a", "description": "b", "metadata": {"version": 1, "applies_to_tools": "a"}, "auto_convert": ` + convert +
			`, "auto_corrections": {"z": {"pattern": "a", "replacement": "b"}, "y": {"pattern": "b", "replacement": "c"}}}`))
		if err != nil {
			t.Fatal(err)
		}
		if got, _, _ := c.Correct("a A"); got != want {
			t.Errorf("auto_convert %s: got %q", convert, got)
		}
	}
}

func TestMarkdownBecomesDokuWikiWithItsCodeUnharmed(t *testing.T) {
	text, _ := contexts.Files.ReadFile("dokuwiki" + Suffix)
	c, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	for markdown, want := range map[string]string{
		"```sh\r\n# x\r\n```\r\n# A\r\n":    "<code sh>\r\n# x\r\n</code>\r\n====== A ======\r\n",
		"```\n- a\n  - b\n```":              "<code>\n- a\n  - b\n</code>",
		"[a](b) `f[0](1)` `__init__`":       "[[b|a]] ''%%f[0](1)%%'' ''%%__init__%%''",
		"- a\n  - b\n    1. c\n  - d\n1. e": "  * a\n    * b\n      - c\n    * d\n  - e",
		"  - already\n    * converted":      "  - already\n    * converted",
	} {
		if got, _, problems := c.Correct(markdown); got != want || len(problems) > 0 {
			t.Errorf("%q: got %q, %v", markdown, got, problems)
		}
	}
}
