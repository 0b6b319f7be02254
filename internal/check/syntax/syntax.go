// Package syntax finds the first syntax error in a file. A finding is certain
// only if it comes from an exact parser whose version and dialect fit the
// project. Nothing here runs the project's code or a program that it ships.
package syntax

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/nesting"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/project/workspace"
)

const checkName = "syntax"

// Check reports at most one finding a file, since later errors are mostly echoes of the first.
var Check = check.Check{
	Name:    checkName,
	Doc:     "The file parses, in the language version and dialect of the project.",
	Local:   true,
	Applies: applies,
	Run:     run,
}

// A language is a parser with the largest file that it can take within a hook's memory.
type language struct {
	// parse returns nil for "fine" and for "cannot tell".
	parse func(*source) (*fault, error)
	limit int
}

// languageFor is the table of languages. It has a nil parse for any other extension.
func languageFor(extension string) language {
	switch extension {
	case ".go":
		return language{parseGo, 1 << 20}
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return language{parseScript, 256 << 10}
	case ".py", ".pyi", ".pyw":
		return language{parsePython, workspace.MaxFileSize}
	case ".php", ".phtml":
		return language{parsePHP, workspace.MaxFileSize}
	case ".rs":
		return language{parseRust, workspace.MaxFileSize}
	case ".cs":
		return language{parseCSharp, hintLimit}
	case ".sh", ".bash", ".zsh", ".ksh", ".bats":
		return language{parseShell, 256 << 10}
	case ".json", ".jsonc", ".jsonl", ".ndjson", ".ipynb", ".webmanifest", ".geojson", ".code-workspace", ".code-snippets":
		return language{parseJSON, workspace.MaxFileSize}
	case ".yaml", ".yml":
		return language{parseYAML, 256 << 10}
	case ".toml":
		return language{parseTOML, workspace.MaxFileSize}
	}
	return language{}
}

// extensionOf returns the extension that decides a file's language, which for
// some well-known names is not the one they have.
func extensionOf(file string) string {
	switch name := strings.ToLower(path.Base(file)); name {
	case "composer.lock", "pipfile.lock", "flake.lock":
		return ".json"
	case ".swcrc", ".jshintrc":
		return ".jsonc"
	case "cargo.lock", "poetry.lock", "uv.lock", "pipfile":
		return ".toml"
	case ".eslintrc", ".prettierrc":
		return eitherJSONOrYAML
	case ".bashrc", ".bash_profile", ".bash_aliases", ".profile", ".envrc":
		return ".bash"
	case ".zshrc", ".zshenv", ".zprofile":
		return ".zsh"
	default:
		return path.Ext(name)
	}
}

const eitherJSONOrYAML = ".rc"

// applies takes every file without an extension too, as its first line may name a language.
func applies(file string) bool {
	extension := extensionOf(file)
	return extension == "" || extension == eitherJSONOrYAML || languageFor(extension).parse != nil
}

// dialectOf lets the content settle what the name leaves open.
func dialectOf(file string, text []byte) string {
	switch extension := extensionOf(file); extension {
	case eitherJSONOrYAML:
		if start := bytes.TrimSpace(text); len(start) > 0 && (start[0] == '{' || start[0] == '/') {
			return ".jsonc"
		}
		return ".yaml"
	case "", ".sh":
		if bytes.HasPrefix(text, []byte("#compdef")) || bytes.HasPrefix(text, []byte("#autoload")) {
			return ".zsh"
		}
		if program := interpreterOf(text); program != "" {
			return extensionRunBy(program)
		}
		return extension
	default:
		return extension
	}
}

// interpreterOf returns the program that a "#!" line names, looking through env.
func interpreterOf(text []byte) string {
	rest, found := bytes.CutPrefix(text, []byte("#!"))
	if !found {
		return ""
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	for word := range strings.FieldsSeq(string(line)) {
		if name := path.Base(word); name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return name
		}
	}
	return ""
}

func extensionRunBy(program string) string {
	switch strings.TrimRight(program, "0123456789.") {
	case "sh", "dash", "ash", "bash":
		return ".bash"
	case "zsh":
		return ".zsh"
	case "ksh", "mksh":
		return ".ksh"
	case "bats":
		return ".bats"
	case "python":
		return ".py"
	case "php":
		return ".php"
	case "node":
		return ".js"
	}
	return ""
}

// PastLimits reports whether a file is too large or too deeply nested for its syntax to be checked.
func PastLimits(path string, content []byte) bool {
	text := textfile.Decode(content)
	lang := languageFor(dialectOf(path, text))
	return lang.parse != nil && lang.exceededBy(text)
}

func (l language) exceededBy(text []byte) bool { return len(text) > l.limit || nestsTooDeeply(text) }

func run(pass *check.Pass) ([]diagnostic.Finding, error) {
	src := &source{Pass: pass, text: textfile.Decode(pass.Content)}
	src.dialect = dialectOf(pass.Path, src.text)
	lang := languageFor(src.dialect)
	if lang.parse == nil || lang.exceededBy(src.text) {
		return nil, nil
	}
	found, err := lang.parse(src)
	if err != nil {
		return nil, fmt.Errorf("checking the syntax of %s: %w", pass.Path, err)
	}
	if found == nil || isTemplate(src, found) {
		return nil, nil
	}
	found.nameWholeCharacter(src)
	if isFixture(pass.Path) {
		found.doubt("test data may be broken on purpose")
	}
	return []diagnostic.Finding{found.finding(src)}, nil
}

// nestsTooDeeply spares the recursive parsers a stack of hundreds of megabytes.
// Brackets in strings count too, which the generous limit allows for.
func nestsTooDeeply(text []byte) bool {
	depth := 0
	for _, c := range text {
		switch c {
		case '(', '[', '{':
			if depth++; depth > nesting.MaxDepth {
				return true
			}
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}
