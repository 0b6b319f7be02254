// Package toolcontext reads contexts: JSON files with guidance on using a tool, in MCP Context Provider's format.
package toolcontext

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"chainguard/internal/base/words"
	"chainguard/internal/rules/jsregexp"
)

// Suffix ends the name of every context file.
const Suffix = "_context.json"

// MaxFileSize is the largest context file that is read.
const MaxFileSize = 256 << 10

// A Context is one parsed context file.
type Context struct {
	Category, Description string

	// Priority is high, medium or low.
	Priority  string
	AppliesTo []string

	// Document is the whole file, with its keys in order.
	Document gjson.Result
}

// Parse reads a context from decoded text.
func Parse(text []byte) (*Context, error) {
	text = pretty.Spec(text) // blanks out comments and trailing commas
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		if syntaxErr := (*json.SyntaxError)(nil); errors.As(err, &syntaxErr) {
			return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(text[:min(int(syntaxErr.Offset), len(text))], []byte("\n")), err)
		}
		return nil, err
	}
	document := gjson.ParseBytes(text)
	for _, key := range []string{"tool_category", "description", "metadata.version", "metadata.applies_to_tools"} {
		if value := document.Get(key); strings.TrimSpace(value.String()) == "" {
			return nil, fmt.Errorf("%s is missing", key)
		}
	}
	c := &Context{Category: document.Get("tool_category").String(), Description: document.Get("description").String(),
		Priority: strings.ToLower(cmp.Or(document.Get("metadata.priority").String(), "medium")), Document: document}
	for _, entry := range document.Get("metadata.applies_to_tools").Array() {
		c.AppliesTo = append(c.AppliesTo, words.Line(entry.String(), 200))
	}
	if c.Rank() < 0 {
		return nil, errors.New("metadata.priority must be high, medium or low")
	}
	return c, nil
}

// Rank orders contexts by priority, the highest first.
func (c *Context) Rank() int { return slices.Index([]string{"high", "medium", "low"}, c.Priority) }

// Lines returns the context as it is shown to the model, one fact on each line.
func (c *Context) Lines() (lines []string) {
	c.Document.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "tool_category", "description", "metadata", "auto_convert", "auto_corrections",
			"auto_store_triggers", "auto_retrieve_triggers", "session_initialization":
		case "best_practices", "syntax_rules":
			lines = append(lines, flatten("", value, 0)...)
		default:
			lines = append(lines, flatten(key.Str, value, 0)...)
		}
		return true
	})
	return lines
}

func flatten(label string, value gjson.Result, depth int) (lines []string) {
	const maxDepth = 6
	if value.Type != gjson.JSON || depth == maxDepth {
		if label != "" {
			label += ": "
		}
		return []string{words.Line(label+value.String(), 600)}
	}
	value.ForEach(func(key, item gjson.Result) bool {
		lines = append(lines, flatten(strings.Trim(label+"."+key.Str, "."), item, depth+1)...)
		return true
	})
	return lines
}

// Correct applies the auto-corrections in file order, if auto_convert is set. It also returns the names of
// those that changed the text, and a message for each one that could not be used.
func (c *Context) Correct(text string) (corrected string, applied, problems []string) {
	if !c.Document.Get("auto_convert").Bool() {
		return text, nil, nil
	}
	c.Document.Get("auto_corrections").ForEach(func(name, correction gjson.Result) bool {
		switch changed, err := correct(text, correction); {
		case err != nil:
			problems = append(problems, fmt.Sprintf("%s: correction %s is skipped: %v", c.Category, name.String(), err))
		case changed != text:
			text = changed
			applied = append(applied, name.String())
		}
		return true
	})
	return text, applied, problems
}

func correct(text string, correction gjson.Result) (string, error) {
	source := correction.Get("pattern").Str
	replacement := correction.Get("replacement")
	if source == "" || replacement.Type != gjson.String {
		return text, errors.New("it needs a pattern and a replacement")
	}
	compiled, err := jsregexp.CompileByLine(source)
	if err != nil {
		return text, err
	}
	return compiled.ReplaceAll(text, replacement.Str)
}
