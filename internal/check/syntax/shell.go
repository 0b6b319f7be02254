package syntax

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	sh "mvdan.cc/sh/v3/syntax"
)

// parseShell asks the library first, which costs no process, and has the real shell confirm a rejection.
func parseShell(src *source) (*fault, error) {
	// A script for sh is read as Bash, since on many systems that is what sh is.
	variant, confirm := sh.LangBash, []string{"bash", "--noprofile", "--norc", "-O", "extglob", "-n"}
	switch src.dialect {
	case ".zsh":
		variant, confirm = sh.LangZsh, []string{"zsh", "-f", "-n"}
	case ".ksh":
		variant, confirm = sh.LangMirBSDKorn, nil
	case ".bats":
		variant, confirm = sh.LangBats, nil
	}
	found := shellFault(src, variant)
	if found == nil {
		return nil, nil
	}
	if confirm != nil {
		if shell := findProgram(src.Workspace, confirm[0]); shell != "" {
			return confirmShell(src, found, shell, confirm[1:])
		}
	}
	if variant == sh.LangZsh {
		return nil, nil // the library knows too little of Zsh for a hint
	}
	found.doubt("not confirmed by the shell itself")
	return found, nil
}

func shellFault(src *source, variant sh.LangVariant) *fault {
	var found *fault
	ended := false
	for statement, err := range sh.NewParser(sh.Variant(variant)).StmtsSeq(bytes.NewReader(src.text)) {
		var parseError sh.ParseError
		var langError sh.LangError
		switch {
		case ended || found != nil:
		case errors.As(err, &parseError):
			found = src.faultAt(int(parseError.Pos.Offset()), parseError.Text)
		case errors.As(err, &langError):
			found = src.faultAt(int(langError.Pos.Offset()), langError.Feature+": not in this shell's language")
		case err == nil:
			ended = endsScript(statement)
		}
	}
	return found
}

// endsScript reports whether the shell stops reading here. What follows may be an archive or another language.
func endsScript(statement *sh.Stmt) bool {
	call, ok := statement.Cmd.(*sh.CallExpr)
	if !ok || len(call.Args) == 0 || statement.Background {
		return false
	}
	return call.Args[0].Lit() == "exit" || call.Args[0].Lit() == "exec" && len(call.Args) > 1
}

func confirmShell(src *source, found *fault, shell string, arguments []string) (*fault, error) {
	answer, err := runProgram(src.Workspace, src.text, shell, arguments...)
	if err != nil {
		return nil, err
	}
	complaint := slices.Concat(answer.stdout, answer.stderr)
	switch {
	case answer.ok && bytes.Contains(complaint, []byte("here-document")):
		found.doubt("the shell only warns of this")
	case !matches(`syntax error|unexpected|parse error|unmatched|expected`, complaint):
		return nil, nil
	case matches(`(?m)^\s*(shopt -s .*expand_aliases|alias \S+=['"]?(if|while|for|\{|\())`, src.text):
		found.doubt("aliases may change the grammar")
	}
	// The library also rejects some valid code, so a shell that names another place is believed.
	const unexpectedToken = "line (\\d+): syntax error near unexpected token"
	if line, _ := strconv.Atoi(submatch(unexpectedToken, complaint)); line > 0 && line != found.line {
		found.line, found.column, found.message = line, 0, submatch(`(syntax error near .*)`, complaint)
	}
	return found, nil
}
