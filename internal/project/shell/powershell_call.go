package shell

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/project/shell/pwsh"
)

// element follows one stage of a pipeline.
func (w *psWalker) element(e pwsh.Element, in outcome, sc scope) flow {
	if !w.spend(1+len(e.Words)) || e.Kind == pwsh.Keyword {
		w.gaveUp = true
		return regardless(in)
	}
	files := reads()
	falseOnSuccess := false
	for _, redirect := range e.Redirects {
		falseOnSuccess = falseOnSuccess || redirect.Stream != '1'
		if redirect.File == nil {
			continue
		}
		in = w.nested(*redirect.File, in, sc)
		if redirect.Stream == '1' || redirect.Stream == '*' {
			sc.redirected = true
			sc.piped = false
		}
		if !strings.EqualFold(redirect.File.Source, "$null") {
			at := in.either()
			targets := w.paths([]word{w.value(*redirect.File, at)}, true, at)
			files = files.and(writesAll(at.dir, targets, Write{Replace: !redirect.Append}))
		}
	}
	for _, word := range e.Words {
		in = w.nested(word, in, sc)
	}
	if e.Kind == pwsh.Expression {
		return regardless(w.expression(e.Words, files, in, sc))
	}
	name := w.value(e.Words[0], in.either())
	switch cmdlet := w.cmdletName(name.text); {
	case among(cmdlet, "exit return throw break continue"):
		return regardless(w.exitOrThrow(cmdlet, w.arguments(e.Words[1:], in.either()), in))
	case !name.known || cmdlet == "." || strings.HasSuffix(cmdlet, ".ps1"):
		return regardless(w.scriptFile(e.Words, files, in, sc))
	case isCmdlet(cmdlet):
		return w.cmdlet(cmdlet, e.Words[1:], files, in, sc)
	}
	result := w.native(w.arguments(e.Words, in.either()), files, in.either(), sc)
	result.falseOnSuccess = falseOnSuccess
	return result
}

// nested follows the code within a word.
func (w *psWalker) nested(word pwsh.Word, in outcome, sc scope) outcome {
	sc.piped = false
	sc.redirected = true
	for i, part := range word.Parts {
		switch {
		case part.Form == pwsh.Group && i > 0 && callsMethod(word.Parts[i-1]):
			in = w.opaque(w.statements(part.Body, in, sc).all(), sc)
		case part.Form == pwsh.Group:
			in = w.statements(part.Body, in, sc).all()
		}
	}
	return in
}

// callsMethod reports whether a group after this part calls a method that may do more than compute.
func callsMethod(part pwsh.Part) bool {
	if part.Form != pwsh.Member && (part.Form != pwsh.Bare || !strings.Contains(part.Text, "::")) {
		return false
	}
	name := strings.ToLower(part.Text[strings.LastIndexAny(part.Text, ".:")+1:])
	return !among(name, `trim trimstart trimend tostring tolower toupper split substring contains startswith endswith padleft
		padright round`)
}

// expression follows values and operators, whose result is printed.
func (w *psWalker) expression(words []pwsh.Word, files verdict, in outcome, sc scope) outcome {
	if slices.ContainsFunc(words, actsInExpression) {
		w.addBare(files, in.either(), sc)
		return w.opaque(in, sc)
	}
	if args := w.arguments(words, in.either()); !sc.redirected || files.effect() != ReadOnly {
		w.add(Step{Args: append([]string{"echo"}, texts(args)...), Dynamic: !allKnown(args)}, files, in.either(), sc)
	}
	return in
}

// actsInExpression detects an assignment, a command, a block and a cast, such as one that opens a file.
func actsInExpression(word pwsh.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part pwsh.Part) bool {
		text := strings.ToLower(part.Text)
		return part.Form == pwsh.Block || (part.Form == pwsh.Bare && !hasPrefix(text, "[math]::", "[string]", "[int]") &&
			(strings.ContainsAny(text, "=[") || !strings.ContainsAny(text[:1], "-+*/%!.0123456789")))
	})
}

// scriptFile follows a .ps1 file or a command whose name is not known. Either may move to another folder.
func (w *psWalker) scriptFile(words []pwsh.Word, files verdict, in outcome, sc scope) outcome {
	args := w.arguments(words, in.either())
	if len(args) > 1 && args[0].text == "." {
		args = args[1:]
	}
	args[0].text = strings.ReplaceAll(args[0].text, `\`, "/")
	if strings.EqualFold(path.Base(args[0].text), "activate.ps1") {
		w.add(Step{Args: []string{"source", args[0].text}}, files.and(verdict{}), in.either(), sc)
		return in
	}
	w.add(Step{Args: texts(args), Dynamic: !allKnown(args), Env: in.either().environment()}, files.and(verdict{}), in.either(), sc)
	w.statusHidden = true
	return in.each(func(s state) state {
		s.dir = ""
		s.pushed = nil
		return s.forgetAll()
	})
}

// native follows a program, which sets $LASTEXITCODE.
func (w *psWalker) native(args []word, files verdict, in state, sc scope) flow {
	args[0].text = strings.ReplaceAll(args[0].text, `\`, "/")
	if dir, name := path.Split(args[0].text); w.windows {
		if extension := path.Ext(name); among(strings.ToLower(extension), ".exe .cmd") {
			name = strings.TrimSuffix(name, extension)
		}
		if dir == "" {
			args[0].text = strings.ToLower(name)
		}
	}
	name := programName(args[0])
	v := verdict{}
	switch {
	case in.altersPrograms():
	case w.windows && among(name, "findstr where tasklist"):
		v = reads()
	case w.windows && among(name, "expand sort"), isBuiltin(name): // not the programs that sh knows by these names
	default:
		v = w.judge(name, args[1:], in.dir)
	}
	i := w.add(Step{Args: texts(args), Dynamic: !allKnown(args), Env: in.environment()}, files.and(v), in, sc)
	passed := in
	passed.passed = in.passed.or(only(i))
	return flow{yes: succeeds(passed), no: outcome{ok: in.unreachable(), bad: in, blame: only(i)}}
}

// arguments returns words as a program receives them.
func (w *psWalker) arguments(words []pwsh.Word, in state) (args []word) {
	for i, raw := range words {
		arg := w.value(raw, in)
		if arg.known && hasPrefix(arg.text, `.\`, `..\`) {
			arg.text = strings.ReplaceAll(arg.text, `\`, "/")
		}
		// Whether wildcards and ~ are expanded depends on the system and the version.
		arg.unmatched = arg.known && (strings.ContainsAny(arg.text, "*?[") || hasPrefix(arg.text, "~"))
		if last := len(args) - 1; i > 0 && words[i-1].Continued {
			args[last] = word{text: args[last].text + "," + arg.text} // one word or two, by the spaces
			continue
		}
		args = append(args, arg)
	}
	return args
}

func (w *psWalker) value(raw pwsh.Word, in state) word {
	if text, ok := w.text(raw, in); ok {
		return literal(text)
	}
	return word{text: raw.Source}
}

func (w *psWalker) text(raw pwsh.Word, in state) (string, bool) {
	var text strings.Builder
	for _, part := range raw.Parts {
		piece := part.Text
		ok := part.Form == pwsh.Bare || part.Form == pwsh.Quoted
		if part.Form == pwsh.Variable {
			piece, ok = w.lookup(part.Text, in)
		}
		if !ok || text.Len() > maxSource {
			return "", false
		}
		text.WriteString(piece)
	}
	return text.String(), true
}

// variableKey is "NAME" for $env:NAME, and "$name" for PowerShell's own.
func (w *psWalker) variableKey(name string) string {
	switch lower := strings.ToLower(name); {
	case !strings.HasPrefix(lower, "env:"):
		return "$" + lower
	case w.windows:
		return strings.ToUpper(name[len("env:"):])
	}
	return name[len("env:"):]
}

func (w *psWalker) lookup(name string, in state) (string, bool) {
	key := w.variableKey(name)
	if v, ok := in.vars[key]; ok || in.customExpansion {
		return v.text, v.known && !in.customExpansion
	}
	value := ""
	switch key {
	case "$pwd":
		value = in.dir
	case "$home":
		value, _ = os.UserHomeDir()
	case "TEMP", "TMP", "TMPDIR", "USERPROFILE", "HOME":
		value = os.Getenv(key)
	}
	return value, value != ""
}

// paths reads a cmdlet's words as files. Wildcards are matched as in Bash, which finds a subset: PowerShell ignores case.
func (w *psWalker) paths(words []word, wildcards bool, in state) (files []word) {
	for _, file := range words {
		file.text = strings.ReplaceAll(file.text, `\`, "/")
		if rest, ok := strings.CutPrefix(file.text+"/", "~/"); ok {
			home, known := w.lookup("home", in)
			file = word{text: path.Join(filepath.ToSlash(home), rest), known: known && file.known}
		}
		// Env:, HKCU: and the like are drives too.
		file.known = file.known && !strings.Contains(file.text[len(filepath.VolumeName(file.text)):], ":")
		if !wildcards || !file.known || !strings.ContainsAny(file.text, "*?[`") {
			files = append(files, file)
			continue
		}
		if !strings.ContainsAny(file.text, "[`") {
			matches, _ := w.glob(in.dir, file.text)
			for _, match := range matches {
				files = append(files, literal(match))
			}
		}
		files = append(files, word{text: file.text})
	}
	return files
}
