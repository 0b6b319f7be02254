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
