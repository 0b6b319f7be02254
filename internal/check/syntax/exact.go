package syntax

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/check"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
)

// A Parser says how reliably one of a project's languages is checked on this machine.
type Parser struct {
	Language string

	// Needs names the outside program, if the parser is not built in.
	Needs string

	// Doubt is why findings are only hints, or "" if they are certain.
	Doubt string
}

// GivesOnlyHints reports whether a language has a syntax check, but never an exact parser.
func GivesOnlyHints(language *languages.Language) bool {
	switch language {
	case &languages.CSharp, &languages.Kotlin, &languages.Swift, &languages.C, &languages.CPP:
		return true
	}
	return false
}

// Parsers tries the parser of each language among files on a broken sample, as if it were
// next to the topmost such file. Languages that never have an exact parser are left out.
func Parsers(w *workspace.Workspace, files []string) ([]Parser, error) {
	isJavaScript := func(file string) bool { return languages.JavaScript.Owns(file) && !languages.IsTypeScript(file) }
	isBash := func(file string) bool { return path.Ext(file) == ".sh" || path.Ext(file) == ".bash" }
	isZsh := func(file string) bool { return path.Ext(file) == ".zsh" }
	isTerraform := func(file string) bool { return extensionOf(file) == ".tf" }
	const brokenComponent = "<script>let a = = 1</script>\n"
	trials := []struct {
		Parser
		owns              func(file string) bool
		extension, broken string
	}{
		{Parser{Language: "Go"}, languages.Go.Owns, ".go", "package p\nfunc {\n"},
		{Parser{Language: "JavaScript"}, isJavaScript, ".js", "let a = = 1;\n"},
		{Parser{Language: "TypeScript"}, languages.IsTypeScript, ".ts", "let a = = 1;\n"},
		{Parser{Language: "Python", Needs: "python3"}, languages.Python.Owns, ".py", "def (\n"},
		{Parser{Language: "PHP", Needs: "php"}, languages.PHP.Owns, ".php", "<?php\n$a = = 1;\n"},
		{Parser{Language: "Rust", Needs: "rustfmt"}, languages.Rust.Owns, ".rs", "fn f() { let a = = 1; }\n"},
		{Parser{Language: "Java", Needs: "javac"}, languages.Java.Owns, ".java", "class A { int a = = 1; }\n"},
		{Parser{Language: "Ruby", Needs: "ruby"}, languages.Ruby.Owns, ".rb", "def f(\n"},
		{Parser{Language: "Vue"}, languages.Vue.Owns, ".vue", brokenComponent},
		{Parser{Language: "Svelte"}, languages.Svelte.Owns, ".svelte", brokenComponent},
		{Parser{Language: "Terraform", Needs: "terraform"}, isTerraform, ".tf", "locals {\n"},
		{Parser{Language: "Shell", Needs: "bash"}, isBash, ".sh", "if true; then\n"},
		{Parser{Language: "Zsh", Needs: "zsh"}, isZsh, ".zsh", "if true; then\n"},
	}
	files = slices.DeleteFunc(slices.Clone(files), filekind.IsFixture)
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var parsers []Parser
	for _, trial := range trials {
		index := slices.IndexFunc(files, trial.owns)
		if index < 0 {
			continue
		}
		src := &source{text: []byte(trial.broken), dialect: trial.extension}
		src.Pass = &check.Pass{Workspace: w, Path: path.Join(path.Dir(files[index]), "trial"+src.dialect), Content: src.text}
		found, err := checkerFor(src.dialect).parse(src)
		switch {
		case err != nil:
			return parsers, err
		case found == nil:
			trial.Doubt = "no parser fits the project's version or dialect"
		default:
			trial.Doubt = found.caveat
		}
		parsers = append(parsers, trial.Parser)
	}
	return parsers, nil
}
