package syntax

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"

	"github.com/smacker/go-tree-sitter/hcl"

	"chainguard/internal/base/textfile"
)

// parseHCL asks tree-sitter, and has Terraform confirm a rejection. HashiCorp's own library would slow the start of every hook.
func parseHCL(src *source) (*problem, error) {
	l := &lexer{lexicon: lexicon{quotes: `"`, hole: "${", special: hclLiteral}, src: src, text: append(bytes.Clone(src.text), '\n')}
	found := l.code(-1)
	if found != nil {
		found.markUncertain(noExactParser)
	}
	if src.dialect == ".hcl" {
		return found, nil // Vault, Nomad and others read an older dialect, so only brackets and quotes count
	}
	if found == nil {
		var err error
		if found, err = hintWith(src, hcl.GetLanguage(), bytes.ReplaceAll(src.text, []byte("::"), []byte("__")), nil); found == nil {
			return nil, err
		}
	}
	program := cmp.Or(findProgram(src.Workspace, "terraform"), findProgram(src.Workspace, "tofu"))
	if program == "" || isVersionManager(program) {
		return found, nil
	}
	answer, err := runProgram(src.Workspace, src.text, program, "fmt", "-no-color", "-")
	if err != nil || answer.ok {
		return nil, err
	}
	parts := regexp.MustCompile(`Error: (.*)\n\s+on <stdin> line (\d+)`).FindSubmatch(textfile.Decode(answer.stderr))
	if parts == nil {
		return found, nil
	}
	line, _ := strconv.Atoi(string(parts[2]))
	exact := &problem{line: line, message: string(parts[1])}
	if bytes.Contains(src.line(line), []byte("provider::")) {
		exact.markUncertain("a newer Terraform may accept this")
	}
	return exact, nil
}

// isVersionManager reports whether a program stands in for Terraform, and may download it when it is run.
func isVersionManager(program string) bool {
	return matches(`(?i)(^|[/\\.])(tf|tofu|t)env([/\\.-]|$)|aqua|mise(\.exe)?$`, []byte(program))
}

// hclLiteral finds a comment after "#", and a here-document.
func hclLiteral(text []byte, at int) (quoting, bool) {
	if text[at] == '#' {
		return quoting{start: "#", end: "\n", spansLines: true}, true
	}
	if !bytes.HasPrefix(text[at:], []byte("<<")) {
		return quoting{}, false
	}
	start, body, _ := bytes.Cut(text[at:], []byte("\n"))
	for line := range bytes.Lines(body) {
		if bytes.Equal(bytes.TrimSpace(line), bytes.Trim(start, "<- ")) {
			return quoting{start: string(start), end: "\n" + string(line), spansLines: true}, true
		}
	}
	return quoting{start: string(start), spansLines: true}, true
}
