// Package syntax finds the first syntax error in a file. A finding is certain
// only if it comes from an exact parser whose version and dialect fit the
// project. Nothing here runs the project's code or a program that it ships.
package syntax

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/nesting"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
)

const checkName = "syntax"

// Check reports the first error in a file, since later ones usually follow from it, and an encoding that the file's tools reject.
var Check = check.Check{
	Name:    checkName,
	Doc:     "The file parses, in the language version and dialect of the project.",
	Local:   true,
	Applies: applies,
	Run:     run,
}

// A checker is a parse function and the largest file that it can handle within a hook's memory.
type checker struct {
	// parse returns nil both for "fine" and for "cannot tell".
	parse   func(*source) (*problem, error)
	maxSize int
}

// checkerFor returns the checker for an extension. Its parse is nil if there is none.
// A language that has a grammar but no case here gets hints from tree-sitter.
func checkerFor(extension string) checker {
	switch languages.For(extension) {
	case &languages.Go:
		return checker{parseGo, 1 << 20}
	case &languages.JavaScript:
		return checker{parseScript, 256 << 10}
	case &languages.Python:
		return checker{parsePython, workspace.MaxFileSize}
	case &languages.PHP:
		return checker{parsePHP, workspace.MaxFileSize}
	case &languages.Rust:
		return checker{parseRust, workspace.MaxFileSize}
	case &languages.CSharp:
		return checker{parseCSharp, maxHintSize}
	case &languages.Shell:
		return checker{parseShell, 256 << 10}
	case &languages.Vue, &languages.Svelte:
		return checker{parseComponent, 256 << 10}
	case &languages.Ruby:
		return checker{parseRuby, workspace.MaxFileSize}
	case &languages.Java:
		return checker{parseJava, maxHintSize}
	case &languages.Kotlin, &languages.Swift, &languages.C, &languages.CPP:
		return checker{grammarHint, workspace.MaxFileSize}
	}
	if parsers.ExtractorFor(extension) != nil {
		return checker{func(src *source) (*problem, error) { return hint(src, src.text, nil) }, maxHintSize}
	}
	switch extension {
	case ".json", ".jsonc", ".jsonl", ".ndjson", ".ipynb", ".webmanifest", ".geojson", ".code-workspace", ".code-snippets":
		return checker{parseJSON, workspace.MaxFileSize}
	case ".yaml", ".yml":
		return checker{parseYAML, 256 << 10}
	case ".toml":
		return checker{parseTOML, workspace.MaxFileSize}
	case ".xml", ".csproj", ".fsproj", ".vbproj", ".vcxproj", ".props", ".targets", ".slnx", ".nuspec", ".config", ".resx",
		".xaml", ".axaml", ".xsd", ".xsl", ".xslt", ".wsdl", ".plist", ".entitlements", ".storyboard", ".xib":
		return checker{parseXML, workspace.MaxFileSize}
	case ".css":
		return checker{parseCSS, 256 << 10}
	case ".tf", ".hcl":
		return checker{parseHCL, 256 << 10}
	}
	return checker{}
}

// extensionOf returns the extension that decides a file's language, which for
// some well-known names is not the one they have.
func extensionOf(file string) string {
	switch strings.ToLower(path.Base(file)) {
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
	case "gemfile", "rakefile", "podfile", "vagrantfile":
		return ".rb"
	}
	switch extension := strings.ToLower(path.Ext(file)); extension {
	case ".rake", ".gemspec", ".ru":
		return ".rb"
	case ".kts":
		return ".kt"
	case ".tfvars", ".tofu":
		return ".tf"
	default:
		return extension
	}
}

const eitherJSONOrYAML = ".rc"

// applies also accepts files without an extension, since their first line may name a language.
func applies(file string) bool {
	extension := extensionOf(file)
	return extension == "" || extension == eitherJSONOrYAML || checkerFor(extension).parse != nil
}

// dialectOf returns the extension that decides the parser. It reads the content when the name is ambiguous.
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
	program = strings.TrimRight(program, "0123456789.")
	switch program {
	case "sh", "dash", "ash", "bash":
		return ".bash"
	case "zsh":
		return ".zsh"
	case "ksh", "mksh":
		return ".ksh"
	case "bats":
		return ".bats"
	}
	for _, language := range languages.All {
		if slices.Contains(language.Interpreters, program) {
			return language.Extensions[0]
		}
	}
	return ""
}

// Reads reports whether there is a parser for a file. Unlike Check.Applies, it looks at the first line where the name does not tell.
func Reads(path string, content []byte) bool {
	return checkerFor(dialectOf(path, textfile.Decode(content[:min(len(content), 512)]))).parse != nil
}

// PastLimits reports whether a file is too large or too deeply nested for its syntax to be checked.
func PastLimits(path string, content []byte) bool {
	text := textfile.Decode(content)
	c := checkerFor(dialectOf(path, text))
	return c.parse != nil && c.tooLarge(text)
}

func (c checker) tooLarge(text []byte) bool { return len(text) > c.maxSize || nestsTooDeeply(text) }

func run(pass *check.Pass) ([]diagnostic.Finding, error) {
	src := &source{Pass: pass, text: textfile.Decode(pass.Content)}
	src.dialect = dialectOf(pass.Path, src.text)
	c := checkerFor(src.dialect)
	if c.parse == nil || c.tooLarge(src.text) {
		return nil, nil
	}
	found, err := c.parse(src)
	if err != nil {
		return nil, fmt.Errorf("checking the syntax of %s: %w", pass.Path, err)
	}
	var findings []diagnostic.Finding
	for _, p := range []*problem{savedWrongly(src), found} {
		if p == nil || isTemplate(src, p) {
			continue
		}
		p.nameWholeCharacter(src)
		if filekind.IsFixture(pass.Path) {
			p.markUncertain("test data may be broken on purpose")
		}
		findings = append(findings, p.finding(src))
	}
	return findings, nil
}

// nestsTooDeeply protects the recursive parsers, which could need hundreds of megabytes of stack.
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
