package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/nesting"
	"chainguard/internal/base/yamlfile"
)

// parseJSON reads an object, with comments and trailing commas allowed.
func parseJSON(text []byte) (gjson.Result, error) {
	if nesting.TooDeepJSON(text) {
		return gjson.Result{}, fmt.Errorf("it nests more than %d levels deep", nesting.MaxDepth)
	}
	if !gjson.ValidBytes(text) {
		text = pretty.Spec(text)
		var syntax *json.SyntaxError
		if err := json.Unmarshal(text, new(json.RawMessage)); errors.As(err, &syntax) {
			line := 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
			return gjson.Result{}, fmt.Errorf("line %d: %w", line, err)
		}
	}
	document := gjson.ParseBytes(text)
	if !document.IsObject() && !document.IsArray() {
		return gjson.Result{}, errors.New("the file does not contain a JSON object")
	}
	return document, nil
}

// keysOf lists an object's keys in the file's order.
func keysOf(object gjson.Result) []string {
	var keys []string
	if object.IsObject() {
		for key := range object.Keys() {
			keys = append(keys, key.Str)
		}
	}
	return keys
}

// stringsOf reads a value that is one string or a list of them.
func stringsOf(value gjson.Result) []string {
	var list []string
	for _, item := range value.Array() {
		if item.Type == gjson.String {
			list = append(list, item.Str)
		}
	}
	return list
}

func parseYAML(text []byte, into any) error {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	if err := yamlfile.CheckAliases(&document); err != nil {
		return err
	}
	return yamlfile.Decode(&document, into)
}

// A table is a TOML table.
type table map[string]any

// DecodeTOML is toml.Unmarshal for a manifest. The library's search for repeated keys takes quadratic time.
func DecodeTOML(text []byte, into any) error {
	const maxTOMLSize = 512 << 10
	if len(text) > maxTOMLSize {
		return fmt.Errorf("it has %d bytes; the limit is %d", len(text), maxTOMLSize)
	}
	return toml.Unmarshal(text, into)
}

func parseTOML(text []byte) (table, error) {
	document := map[string]any{}
	err := DecodeTOML(text, &document)
	var decode *toml.DecodeError
	if errors.As(err, &decode) {
		line, _ := decode.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	return document, err
}

func asTable(value any) table {
	t, _ := value.(map[string]any)
	return t
}

// at follows a dotted path. A step that is missing gives nil.
func (t table) at(path string) any {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		return asTable(t[key]).at(rest)
	}
	return t[key]
}

func (t table) table(path string) table { return asTable(t.at(path)) }

func (t table) text(path string) string {
	text, _ := t.at(path).(string)
	return text
}

// leaves lists every string in a TOML value, however deeply it is nested.
func leaves(value any) []string {
	var list []string
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			list = append(list, leaves(item)...)
		}
	case map[string]any:
		for _, item := range value {
			list = append(list, leaves(item)...)
		}
	}
	return list
}

var errConflict = errors.New("it contains merge conflict markers")

func hasConflict(text []byte) bool {
	return bytes.HasPrefix(text, []byte("<<<<<<< ")) || bytes.Contains(text, []byte("\n<<<<<<< "))
}

// A lockedPackage is one [[package]] of a TOML lock file.
type lockedPackage struct{ name, version string }

// parseTOMLLock scans lines: these files are written by tools, and decoding a
// large one would take longer than a hook has.
func parseTOMLLock(_ string, text []byte) ([]lockedPackage, error) {
	if hasConflict(text) {
		return nil, errConflict
	}
	packages := []lockedPackage{}
	inPackage := false
	for line := range bytes.Lines(text) {
		if line[0] == '[' {
			if inPackage = bytes.HasPrefix(line, []byte("[[package")) && !bytes.Contains(line, []byte(".")); inPackage {
				packages = append(packages, lockedPackage{})
			}
			continue
		}
		if !inPackage || line[0] == ' ' {
			continue
		}
		key, value, _ := bytes.Cut(line, []byte("="))
		switch last := &packages[len(packages)-1]; string(bytes.TrimSpace(key)) {
		case "name":
			last.name = unquote(string(value))
		case "version":
			last.version = unquote(string(value))
		}
	}
	return packages, nil
}

func unquote(text string) string { return strings.Trim(text, "\"' \t\n") }
