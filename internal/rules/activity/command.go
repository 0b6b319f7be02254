package activity

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"chainguard/internal/project/shell"
)

// addCommand reads a command line in three ways: whole, pipeline by pipeline as
// written, and step by step without quotes, wrappers, launchers and global options.
func (v *View) addCommand(tool, line string) {
	v.name("Bash")                                // a rule for commands applies in either shell
	steps := shell.ParseFor(tool, line, "").Steps // with no folder, globs stay as they are written
	if len(steps) == 0 || (len(steps) == 1 && steps[0].Args == nil && steps[0].Effect == shell.Unknown) {
		v.addText(Text{Body: line}) // also what is nested too deeply to be parsed safely
		return
	}
	if tool == "PowerShell" {
		v.addPowerShellSource(line, steps)
	} else {
		v.addSource(line)
	}
	for _, step := range steps {
		for _, arg := range step.Args {
			if step.Effect != shell.ReadOnly && !strings.ContainsAny(arg, " \n") {
				v.name(fileCategory(arg))
			}
		}
		for layer := range step.Layers(false) {
			if len(layer.Args) > 0 {
				v.addStep(layer)
			}
		}
	}
}

func (v *View) addText(text Text) {
	same := func(known Text) bool { return known.Body == text.Body && slices.Equal(known.mentions, text.mentions) }
	if !slices.ContainsFunc(v.Texts, same) {
		v.Texts = append(v.Texts, text)
	}
}

// Program is the bare name of what a command's first word runs.
func Program(word string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe"), ".cmd")
}

func (v *View) addStep(step shell.Step) {
	program := Program(step.Args[0])
	rest := step.Subcommand()
	v.addText(spell(step.Args, step.Piped))
	v.name("bash:" + program)
	if len(rest) == 0 || strings.ContainsAny(rest[0], " \n/") {
		v.name(programCategory(program))
		return
	}
	v.name(program + ":" + rest[0])
	v.name(programCategory(program) + ":" + rest[0])
	// Only where options are known to be global does the command mean the same without them.
	if slices.Contains(strings.Fields("git docker podman docker-compose kubectl helm npm pnpm yarn terraform tofu"), program) {
		v.addText(spell(append([]string{program}, rest...), step.Piped))
	}
}

func spell(args []string, piped bool) Text {
	args = append([]string{Program(args[0])}, args[1:]...)
	text := Text{Body: strings.Join(args, " ")}
	at := 0
	for i, arg := range args {
		if isMention(args, i, piped) {
			text.mentions = append(text.mentions, [2]int{at, at + len(arg)})
		}
		at += len(arg) + 1
	}
	text.mentions = joinNeighbours(text.mentions)
	return text
}

// joinNeighbours merges adjacent words into one mention, as in `echo do not push`.
func joinNeighbours(spans [][2]int) (joined [][2]int) {
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span[0] == joined[last][1]+1 {
			joined[last][1] = span[1]
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// isMention reports whether a command's word is a message or a search term.
func isMention(args []string, i int, piped bool) bool {
	if i == 0 {
		return false
	}
	switch Program(args[0]) {
	case "echo", "printf":
		return !piped
	case "sed", "gsed", "awk", "gawk", "perl":
		return !piped && onlyEdits(Program(args[0]), args[i])
	case "chainguard":
		return true
	case "grep", "egrep", "fgrep", "rg", "ag":
		return args[i-1] == "-e" || i == 1+slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }) ||
			strings.Contains(args[i], " ")
	case "git", "gh", "glab":
		options := strings.Fields("-m -am -nm -qm -sm --message --grep -S -G --title --body --notes --description")
		if Program(args[0]) != "git" { // in git these name branches
			options = append(options, "-t", "-b")
		}
		betweenMessages := i > 2 && slices.Contains(options, args[i]) && slices.Contains(options, args[i-2])
		option, _, attached := strings.Cut(args[i], "=")
		return slices.Contains(options, args[i-1]) || (attached && slices.Contains(options, option)) ||
			(strings.HasPrefix(args[i], "-m") && args[i] != "-m") || betweenMessages || slices.Contains(args[1:i], "grep")
	}
	return false
}

// addSource adds the line as it was written, and each of its pipelines.
func (v *View) addSource(line string) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil {
		v.addText(Text{Body: line})
		return
	}
	source := sourceMap{line: line, piped: map[*syntax.Stmt]bool{}}
	syntax.Walk(file, source.visit)
	for _, file := range source.written {
		v.name(fileCategory(file))
	}
	mentions := joinNeighbours(source.mentions)
	for _, span := range source.pipelines {
		text := Text{Body: line[span[0]:min(span[1], len(line))]}
		for _, m := range mentions {
			if m[0] < span[1] && m[1] > span[0] {
				text.mentions = append(text.mentions, [2]int{m[0] - span[0], m[1] - span[0]})
			}
		}
		v.addText(text)
	}
	v.addText(Text{Body: line, Chain: true, mentions: mentions})
}

// A sourceMap holds byte ranges of a command line, and the files that it redirects to.
type sourceMap struct {
	line                string
	pipelines, mentions [][2]int
	written             []string
	piped               map[*syntax.Stmt]bool
}

func spanOf(node syntax.Node) [2]int {
	return [2]int{int(node.Pos().Offset()), int(node.End().Offset())}
}

func (m *sourceMap) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Comment:
		m.mentions = append(m.mentions, spanOf(node))
	case *syntax.Stmt:
		switch command := node.Cmd.(type) {
		case *syntax.BinaryCmd:
			if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
				m.piped[command.X] = true
				m.piped[command.Y] = m.piped[node]
				m.pipelines = append(m.pipelines, spanOf(node))
			}
		case *syntax.CallExpr:
			m.pipelines = append(m.pipelines, spanOf(node))
			m.call(node, command)
		case *syntax.DeclClause:
			m.pipelines = append(m.pipelines, spanOf(node))
		}
	}
	return true
}

// quoted is put before a word that is not plain text, so that it cannot be mistaken for an option or a program.
const quoted = "quoted text "

// call notes a command's mentions. What a substitution in one runs is a step of its own.
func (m *sourceMap) call(statement *syntax.Stmt, call *syntax.CallExpr) {
	args := make([]string, len(call.Args))
	for i, word := range call.Args {
		span := spanOf(word)
		args[i] = quoted + m.line[min(span[0], len(m.line)):min(span[1], len(m.line))]
		if first, ok := word.Parts[0].(*syntax.Lit); ok {
			args[i] = first.Value + strings.Repeat("_", len(word.Parts)-1) // -m"text" is not the bare option
		}
	}
	for i, word := range call.Args {
		if isMention(args, i, m.piped[statement]) {
			m.mentions = append(m.mentions, spanOf(word))
		}
	}
	keepsInput := len(args) > 0 && slices.Contains([]string{"cat", "tee", "git", "gh", "glab"}, Program(args[0]))
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut {
			m.written = append(m.written, redirect.Word.Lit())
		}
		if redirect.Hdoc != nil && keepsInput && !m.piped[statement] {
			m.mentions = append(m.mentions, spanOf(redirect.Hdoc))
		}
	}
}
