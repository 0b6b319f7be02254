package shell

import (
	"slices"
	"strings"
)

func sed(args []word, dir string) verdict {
	// BSD's -i takes its suffix as the next word.
	if i := slices.IndexFunc(args, func(arg word) bool { return among(arg.text, "-i -Ei -ri -ni") }); i >= 0 && i+2 < len(args) {
		if suffix := args[i+1]; suffix.known && (suffix.text == "" || among(suffix.text, ".bak .orig .old .tmp .backup")) {
			args = slices.Concat(args[:i], []word{literal(args[i].text + suffix.text)}, args[i+2:])
		}
	}
	opts, ok := parseOptions(args, `-n -E -r -s -u -z -e= -i? --in-place? --expression= --quiet --silent --regexp-extended
		--null-data --posix`)
	scripts := opts.values("-e --expression")
	files := opts.operands
	if len(scripts) == 0 && len(files) > 0 {
		scripts = files[:1]
		files = files[1:]
	}
	if !ok {
		return verdict{}
	}
	v := inPlace(opts.values("-i --in-place"), files, dir)
	v.incompleteIf(!allKnown(scripts) || !sedScriptReads(strings.Join(texts(scripts), "\n")))
	return v
}

// inPlace lists the edited files and their backups, if a suffix (perhaps empty) was given.
func inPlace(suffixes, files []word, dir string) verdict {
	if len(suffixes) == 0 {
		return reads()
	}
	v := writesAll(dir, files, Write{})
	if suffix := suffixes[len(suffixes)-1].text; suffix != "" {
		for _, file := range files {
			file.text += suffix
			file.known = file.known && !strings.ContainsAny(suffix, "*/")
			v.write(dir, file, Write{})
		}
	}
	return v
}

// sedScriptReads reports whether a script certainly has no command or flag that writes or runs something.
func sedScriptReads(script string) bool {
	for ok := true; script != ""; {
		command := script[0]
		script = script[1:]
		switch {
		case strings.IndexByte(" \t\n;{}!,$~+0123456789IMpPdDnNgGhHxlqQzF=", command) >= 0:
		case command == '/':
			script, ok = skipDelimited(script, '/', true)
		case command == 's' || command == 'y':
			script, ok = skipSubstitution(script, command == 's')
		case strings.IndexByte("aicr#", command) >= 0:
			_, script, _ = strings.Cut(script, "\n")
		case strings.IndexByte(":btT", command) >= 0:
			script = strings.TrimLeft(script, " ")
			script = script[strings.IndexAny(script+"\n", "; \t\n}"):]
		default:
			return false
		}
		if !ok {
			return false
		}
	}
	return true
}

func skipSubstitution(script string, regex bool) (string, bool) {
	if script == "" {
		return "", false
	}
	rest, ok := skipDelimited(script[1:], script[0], regex)
	if !ok {
		return "", false
	}
	rest, ok = skipDelimited(rest, script[0], false)
	return strings.TrimLeft(rest, "gpiImM0123456789 \t"), ok
}

// skipDelimited returns what follows the closing delimiter. It gives up on a
// delimiter inside brackets, where versions of sed disagree.
func skipDelimited(s string, delimiter byte, regex bool) (string, bool) {
	bracket := -1
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == delimiter:
			return s[i+1:], bracket < 0
		case bracket >= 0:
			if c == ']' && i > bracket+1 && s[bracket:i] != "[^" && (s[i-1] != ':' || !strings.Contains(s[bracket+1:i], "[:")) {
				bracket = -1
			}
		case c == '\\':
			i++
		case c == '[' && regex:
			bracket = i
		}
	}
	return "", false
}

// perl lists the files of `perl -pi -e`. The program itself may do anything.
func perl(args []word, dir string) verdict {
	opts, ok := leadingOptions(args, "-p -n -l -a -w -0 -7 -i? -e= -E=")
	if !ok || !opts.has("-e -E") || !opts.has("-p -n") {
		return verdict{}
	}
	return verdict{writes: inPlace(opts.values("-i"), opts.operands, dir).writes}
}
