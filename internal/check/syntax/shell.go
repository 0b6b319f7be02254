package syntax

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	sh "mvdan.cc/sh/v3/syntax"
)

// parseShell asks the library first, which costs no process, and has the real shell confirm a rejection.
func parseShell(src *source) (*problem, error) {
	// A script for sh is read as Bash, since on many systems that is what sh is.
	variant := sh.LangBash
	confirm := []string{"bash", "--noprofile", "--norc", "-O", "extglob", "-n"}
	switch src.dialect {
	case ".zsh":
		variant = sh.LangZsh
		confirm = []string{"zsh", "-f", "-n"}
	case ".ksh":
		variant, confirm = sh.LangMirBSDKorn, nil
	case ".bats":
		variant, confirm = sh.LangBats, nil
	}
	found := shellProblem(src, variant)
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
	found.markUncertain("not confirmed by the shell itself")
	return found, nil
}

func shellProblem(src *source, variant sh.LangVariant) *problem {
	var found *problem
	ended := false
	for statement, err := range sh.NewParser(sh.Variant(variant)).StmtsSeq(bytes.NewReader(src.text)) {
		var parseError sh.ParseError
		var langError sh.LangError
		switch {
		case ended || found != nil:
		case errors.As(err, &parseError):
			found = src.problemAt(int(parseError.Pos.Offset()), parseError.Text)
		case errors.As(err, &langError):
			found = src.problemAt(int(langError.Pos.Offset()), langError.Feature+": not in this shell's language")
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
	return call.Args[0].Lit() == "exit" || (call.Args[0].Lit() == "exec" && len(call.Args) > 1)
}

func confirmShell(src *source, found *problem, shell string, arguments []string) (*problem, error) {
	answer, err := runProgram(src.Workspace, src.text, shell, arguments...)
	if err != nil {
		return nil, err
	}
	output := slices.Concat(answer.stdout, answer.stderr)
	switch {
	case answer.ok && bytes.Contains(output, []byte("here-document")):
		found.markUncertain("the shell only warns of this")
	case !matches(`syntax error|unexpected|parse error|unmatched|expected`, output):
		return nil, nil
	case matches(`(?m)^\s*(shopt -s .*expand_aliases|alias \S+=['"]?(if|while|for|\{|\())`, src.text):
		found.markUncertain("aliases may change the grammar")
	}
	// The library also rejects some valid code, so if the shell names another line, use that.
	const unexpectedToken = "line (\\d+): syntax error near unexpected token"
	if line, _ := strconv.Atoi(submatch(unexpectedToken, output)); line > 0 && line != found.line {
		found.line = line
		found.column = 0
		found.message = submatch(`(syntax error near .*)`, output)
	}
	return found, nil
}
