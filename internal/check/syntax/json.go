package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"strings"
)

func parseJSON(src *source) (*problem, error) {
	if src.dialect == ".jsonl" || src.dialect == ".ndjson" {
		return parseData(src, jsonLinesProblem), nil
	}
	if json.Valid(src.text) {
		return nil, nil
	}
	if allowsComments(src) {
		return parseData(src, jsoncProblem), nil
	}
	found := parseData(src, func(src *source) *problem { return jsonProblem(src, src.text, 0) })
	if name := path.Base(src.Path); found == nil || name == "package.json" || name == "composer.json" {
		return found, nil
	}
	if jsonLinesProblem(src) == nil {
		return nil, nil // an empty placeholder, or JSON Lines under the shorter name
	}
	if matches(`(?i)(rc|[.-]config)\.json$`, []byte(src.Path)) && jsoncProblem(src) == nil {
		found.markUncertain("many tools accept comments and trailing commas in their settings")
	}
	if matches(`[:,\[]\s*(NaN|-?Infinity)\b|^\s*(NaN|-?Infinity)\b`, withoutStrings(src.near(found))) {
		found.markUncertain("some readers accept NaN and Infinity")
	}
	return found, nil
}

// allowsComments reports whether the file's reader accepts comments and trailing commas.
func allowsComments(src *source) bool {
	if src.dialect == ".jsonc" || strings.HasPrefix(src.dialect, ".code-") {
		return true
	}
	const (
		folders = `\.(vscode|vscode-server|devcontainer|zed|cursor|theia|template\.config)|tsconfigs?` +
			`|typescript-config|vscode|zed|code/user|snippets|common/config/rush`
		starts = `[tj]sconfig|appsettings|\.?eslintrc|\.?devcontainer|api-extractor|\.?cspell|\.markdownlint|ocelot|rush`
		wholes = `launchsettings|global|host|local\.settings|secrets|omnisharp|bicepconfig` +
			`|deno|turbo|nx|project|angular|biome|\.oxlintrc|tslint|tsdoc|typedoc|` +
			`pyrightconfig|\.?renovate(rc)?|\.babelrc|babel\.config|\.mocharc|\.?dprint|wrangler` +
			`|jest\.config|opencode|lerna|firebase|keybindings|knip|heft|azuredeploy(\.parameters)?`
		ends = `[._-][tj]sconfig|language-configuration|color-theme|icon-theme`
	)
	return matches(`(?i)(^|/)(`+folders+`)/|(^|/)((`+starts+`)([._-][^/]*)?|`+wholes+`)\.json$|(`+ends+`)\.json$`, []byte(src.Path)) ||
		(containsAny(src.text, `"compilerOptions":`, `"manifest_version":`, "schema.management.azure.com") &&
			path.Base(src.Path) != "package.json")
}

// jsonProblem checks text, which starts at that offset of the source.
func jsonProblem(src *source, text []byte, start int) *problem {
	var failure *json.SyntaxError
	if json.Valid(text) || !errors.As(json.Unmarshal(text, new(json.RawMessage)), &failure) {
		return nil
	}
	offset := int(failure.Offset) - 1
	message := failure.Error()
	if strings.HasPrefix(message, "unexpected end") {
		return src.problemAt(start+len(bytes.TrimRight(text, " \t\n")), message)
	}
	before := bytes.TrimRight(text[:offset], " \t\n")
	switch rest := text[offset:]; {
	case (rest[0] == '}' || rest[0] == ']') && bytes.HasSuffix(before, []byte(",")):
		offset = len(before) - 1
		message = "JSON allows no trailing comma"
	case bytes.HasPrefix(rest, []byte("//")) || bytes.HasPrefix(rest, []byte("/*")):
		message = "this kind of JSON file allows no comments"
	}
	return src.problemAt(start+offset, message)
}

func jsonLinesProblem(src *source) *problem {
	start := 0
	for line := range bytes.Lines(src.text) {
		if len(bytes.TrimSpace(line)) > 0 {
			if found := jsonProblem(src, bytes.TrimSuffix(line, []byte("\n")), start); found != nil {
				return found
			}
		}
		start += len(line)
	}
	return nil
}

func jsoncProblem(src *source) *problem {
	text, unclosed := plainJSON(src.text)
	if unclosed >= 0 {
		return src.problemAt(unclosed, "the comment is never closed")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	found := jsonProblem(src, text, 0)
	if found != nil && matches(`(?i)(renovate(rc)?|babelrc|babel\.config)\.json$`, []byte(src.Path)) {
		found.markUncertain("the file may be read as JSON5")
	}
	return found
}

// plainJSON blanks comments and trailing commas. It also returns the offset of a comment with no end, or -1.
func plainJSON(original []byte) (text []byte, unclosed int) {
	text = bytes.Clone(original)
	comma, previous := -1, byte(0)
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] <= ' ':
			continue
		case bytes.HasPrefix(rest, []byte("//")):
			line, _, _ := bytes.Cut(rest, []byte("\n"))
			blank(line)
			continue
		case bytes.HasPrefix(rest, []byte("/*")):
			end := bytes.Index(rest[2:], []byte("*/"))
			if end < 0 {
				return nil, i
			}
			blank(rest[:end+4])
			continue
		case rest[0] == ',' && previous != '{' && previous != '[':
			comma, previous = i, ','
			continue
		case (rest[0] == '}' || rest[0] == ']') && comma >= 0:
			text[comma] = ' '
		case rest[0] == '"':
			i += stringLength(rest) - 1
		}
		comma, previous = -1, text[i]
	}
	return text, -1
}

// stringLength measures the quoted string that opens text, or all of text if it has no end.
func stringLength(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}
