package syntax

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"

	"chainguard/internal/base/textfile"
)

// parseHCL asks Terraform, because HashiCorp's library would slow the start of every hook.
func parseHCL(src *source) (*problem, error) {
	found := hclHint(src)
	if src.dialect == ".hcl" {
		return found, nil // Vault, Nomad and others read an older dialect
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
	if found == nil && bytes.Contains(src.line(line), []byte("provider::")) {
		return nil, nil // a provider's function, which needs Terraform 1.8
	}
	return &problem{line: line, message: string(parts[1])}, nil
}

// isVersionManager reports whether a program stands in for Terraform, and may download it when it is run.
func isVersionManager(program string) bool {
	return matches(`(?i)(^|[/\\.])(tf|tofu|t)env([/\\.-]|$)|aqua|mise(\.exe)?$`, []byte(program))
}

func hclHint(src *source) *problem {
	l := &lexer{lexicon: lexicon{quotes: `"`, hole: "${", special: hclLiteral}, src: src, text: append(bytes.Clone(src.text), '\n')}
	found := l.code(-1)
	if found == nil {
		found = firstSlip(src, l.text, `,\s*,|= +=[^=]|^ *[\w-]+ *= *$|= '`)
	}
	if found != nil {
		found.markUncertain(noExactParser)
	}
	return found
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
