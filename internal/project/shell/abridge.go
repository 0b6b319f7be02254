package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
)

// A password can be any word of a command, so no command line is stored as it was typed unless all of
// it is known to be harmless. What is stored is built from the parts that a feature needs.

const leftOut = "…"

// A detail says how much of a step is kept.
type detail int

const (
	nothing    detail = iota
	names             // the program, its subcommands, the names of options, and files
	plainWords        // also lower-case words and small numbers
	allArgs
)

// An Abridged is what may be stored of a command line.
type Abridged struct {
	Text string

	// Withheld is the words that were left out and may be secrets. The command's output may repeat them.
	Withheld redact.Known
}

// Name keeps what identifies a call: its programs, subcommands, option names and files. The script must be line's.
func (s Script) Name(line string) Abridged {
	return s.abridge(line, func(Step) detail { return names })
}

// Outline keeps what a log needs: also the plain words, unless the line has to do with secrets.
func (s Script) Outline(line string) Abridged {
	return s.abridge(line, func(Step) detail { return plainWords })
}

// Only keeps the wanted steps whole, and outlines the steps that only read or change the folder.
// It outlines all steps if none is wanted.
func (s Script) Only(line string, wanted func(Step) bool) Abridged {
	if !slices.ContainsFunc(s.Steps, wanted) {
		return s.Outline(line)
	}
	return s.abridge(line, func(step Step) detail {
		switch {
		case wanted(step):
			return allArgs
		case step.Effect == ReadOnly && !step.feedsInput(), step.Program() == "cd":
			return plainWords
		}
		return nothing
	})
}

// An abridger collects what is kept of a line, and what is not.
type abridger struct {
	sensitive bool // the line mentions a secret or a login
	kept      map[string]bool
	withheld  []string
}

func (s Script) abridge(line string, detailOf func(Step) detail) Abridged {
	a := abridger{sensitive: mentionsSecret(line), kept: map[string]bool{"sudo": true, "time": true, leftOut: true}}
	var text strings.Builder
	separator := ""
	for _, step := range s.Steps {
		level := detailOf(step)
		shown := a.step(step, level)
		if level == nothing || len(shown) == 0 {
			continue
		}
		for _, word := range tokens(strings.Join(shown, " ")) {
			a.kept[word] = true
		}
		text.WriteString(separator + strings.Join(shown, " "))
		if separator = " && "; step.Piped {
			separator = " | "
		} else if !step.ProvenBySuccess {
			separator = "; "
		}
	}
	isLeftOut := func(word string) bool { return !a.kept[word] && !isSmallNumber(word) && word != "/dev/null" }
	if !slices.ContainsFunc(tokens(line), isLeftOut) {
		return Abridged{Text: strings.TrimSpace(line)}
	}
	// The steps do not show a here-document, a comment, or the options of a wrapper such as sudo.
	for _, word := range tokens(line) {
		if isLeftOut(word) && a.sensitive && redact.Unusual(word) {
			a.withheld = append(a.withheld, word[strings.IndexByte(word, '=')+1:])
		}
	}
	abridged := Abridged{Text: text.String(), Withheld: redact.Distinct(a.withheld)}
	if abridged.Text == "" {
		abridged.Text = leftOut
	}
	return abridged
}

// tokens splits a line at blanks, quotes and operators.
func tokens(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`'"|&;<>()\`, r) })
}

func mentionsSecret(line string) bool {
	return redact.NamesSecret(line) || words.ContainsAny(strings.ToLower(line), "login", "signin", "unlock", "crypt")
}

// feedsInput reports whether the step's arguments become another command's input or a file's secret content.
func (s Step) feedsInput() bool {
	prints := among(strings.ToLower(s.Program()), "echo printf yes write-output")
	return prints && (s.Piped || slices.ContainsFunc(s.Writes, func(w Write) bool { return redact.SecretFile(filepath.ToSlash(w.Path)) }))
}

// step returns the words to show for a step.
func (a *abridger) step(step Step, level detail) (shown []string) {
	if len(step.Args) == 0 {
		return nil
	}
	if level == plainWords && (a.sensitive || step.feedsInput()) {
		level = names
	}
	for _, assignment := range step.Env {
		shown = append(shown, a.assignment(assignment, level))
	}
	subcommands := step.subcommandIndexes()
	for i, arg := range step.Args {
		secretPlace := step.feedsInput() || (i > 0 && takesSecret(step.Args[i-1]))
		switch {
		case setsVariable(arg):
			arg = a.assignment(arg, level)
		case level == allArgs, i == 0 && !redact.Unusual(step.Program()), step.namesFile(arg):
			arg = words.ShellWord(arg)
		case i > 0 && strings.HasPrefix(arg, "-") && !step.feedsInput():
			arg = a.option(arg, level)
		case !secretPlace && isPlain(arg) && (level == plainWords || slices.Contains(subcommands, i)):
			arg = words.ShellWord(arg)
		default:
			arg = a.leaveOut(arg, secretPlace)
		}
		if arg != leftOut || len(shown) == 0 || shown[len(shown)-1] != leftOut {
			shown = append(shown, arg)
		}
	}
	if step.Redirected && len(step.Writes) > 0 {
		shown = append(shown, ">", words.ShellWord(step.relative(step.Writes[0].Path)))
	}
	return shown
}

func (a *abridger) leaveOut(value string, secretPlace bool) string {
	if secretPlace {
		a.withheld = append(a.withheld, strings.TrimSuffix(value, `\n`))
	}
	for _, word := range tokens(value) {
		if redact.Unusual(word) {
			a.withheld = append(a.withheld, word)
		}
	}
	return leftOut
}

func setsVariable(arg string) bool {
	name, _, assigns := strings.Cut(arg, "=")
	return assigns && name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" && unicode.IsLetter(rune(name[0]))
}

// assignment shows NAME=value or --name=value.
func (a *abridger) assignment(arg string, level detail) string {
	name, value, _ := strings.Cut(arg, "=")
	if isSecret := redact.NamesSecret(name); isSecret || level < plainWords || !isPlain(value) {
		return name + "=" + a.leaveOut(value, isSecret)
	}
	return name + "=" + words.ShellWord(value)
}

func (a *abridger) option(arg string, level detail) string {
	const maxCluster = len("-xzvf")
	name, _, assigns := strings.Cut(arg, "=")
	isLong := strings.HasPrefix(arg, "--")
	switch {
	case redact.Unusual(strings.TrimLeft(name, "-")) || strings.ContainsFunc(name, unicode.IsSpace):
	case assigns:
		return a.assignment(arg, level)
	case isLong, len(arg) <= maxCluster, level == plainWords && isPlain(arg) && !takesSecret(arg[:2]):
		return arg
	}
	if isLong || !isLetters(arg[1:2]) {
		return a.leaveOut(arg, false)
	}
	return arg[:2] + a.leaveOut(arg[2:], takesSecret(arg[:2])) // as in -pPASSWORD
}

// takesSecret reports whether an option is one that programs use for a password.
func takesSecret(option string) bool {
	return among(option, "-p -P -w -a -k") || (strings.HasPrefix(option, "-") && !strings.Contains(option, "=") && redact.NamesSecret(option))
}

// subcommandIndexes returns where a well-known program has its subcommands. The first argument of any other may be a password.
func (s Step) subcommandIndexes() []int {
	const programs = "git gh glab npm npx pnpm yarn bun deno go cargo pip uv poetry composer bundle rails rake dotnet mvn gradle gradlew " +
		"make just docker podman kubectl helm terraform aws az gcloud systemctl service apt apt-get brew python php chainguard"
	if !among(s.Program(), programs) {
		return nil
	}
	first := len(s.Args) - len(s.Subcommand())
	if first+1 < len(s.Args) && !strings.HasPrefix(s.Args[first], "-") && !s.namesFile(s.Args[first]) {
		return []int{first, first + 1}
	}
	return []int{first}
}

func (s Step) namesFile(arg string) bool {
	if arg == "" || (s.Dir == "" && !filepath.IsAbs(arg)) {
		return false
	}
	path := filepath.Clean(arg)
	if !filepath.IsAbs(arg) {
		path = filepath.Join(s.Dir, arg)
	}
	_, err := os.Lstat(path)
	return err == nil || slices.ContainsFunc(s.Writes, func(w Write) bool { return w.Path == path })
}

func (s Step) relative(path string) string {
	if relative, err := filepath.Rel(s.Dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// isPlain accepts names, versions, ports and URLs, which are made of lower-case words, short codes such as k8s, and small numbers.
func isPlain(arg string) bool {
	const maxCode, maxWord = 4, 16
	for part := range strings.FieldsFuncSeq(arg, func(r rune) bool { return strings.ContainsRune(" ./:@=,*~+"+leftOut, r) }) {
		pieces := strings.FieldsFunc(part, func(r rune) bool { return r == '-' || r == '_' })
		for _, piece := range pieces {
			lower := piece == strings.ToLower(piece)
			switch {
			case isSmallNumber(piece):
				if len(pieces) > 1 && len(piece) > 2 { // as in winter-2024
					return false
				}
			case isLetters(piece) && lower && len(piece) <= maxWord:
			case len(piece) <= maxCode && (lower || piece == strings.ToUpper(piece)) && !strings.ContainsFunc(piece, words.Separates):
			default:
				return false
			}
		}
	}
	return true
}

func isLetters(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
}

func isSmallNumber(text string) bool { return len(text) <= 5 && strings.Trim(text, "0123456789") == "" }
