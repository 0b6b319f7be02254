package syntax

import (
	"bytes"
	"path"
	"runtime"
	"unicode/utf8"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
)

// savedWrongly finds an encoding or a line end that the file's real reader rejects, and that decoding hid from the parser.
func savedWrongly(src *source) *problem {
	var found *problem
	switch {
	case bytes.HasPrefix(src.Content, []byte("\xff\xfe")), bytes.HasPrefix(src.Content, []byte("\xfe\xff")):
		found = inUTF16(src)
	case bytes.HasPrefix(src.Content, []byte(textfile.UTF8Mark)) && rejectsMark(src):
		found = &problem{message: "the file starts with a byte order mark, which its tools reject; save it as UTF-8 without one"}
	case needsUTF8(src.dialect) && !utf8.Valid(src.Content):
		found = src.problemAt(bytes.IndexRune(src.text, utf8.RuneError), "this is not valid UTF-8; save the file as UTF-8")
	case runtime.GOOS != "windows" && bytes.Contains(src.Content, []byte("\r\n")): // the shells of Windows allow it
		found = withCRLF(src)
	}
	if found != nil {
		found.name = "encoding"
	}
	return found
}

func inUTF16(src *source) *problem {
	found := &problem{message: "the file is saved as UTF-16, which its tools reject; save it as UTF-8"}
	switch languages.For(src.dialect) {
	case &languages.CSharp:
		return nil
	case &languages.C, &languages.CPP:
		found.markUncertain("Microsoft's compiler reads it")
	case &languages.JavaScript:
		if languages.IsTypeScript(src.dialect) {
			found.markUncertain("tsc reads it, but bundlers do not")
		}
	case nil:
		if name := path.Base(src.Path); name != "package.json" && name != "composer.json" && !needsUTF8(src.dialect) {
			return nil // some readers of JSON, and those of YAML, XML and CSS, follow the mark
		}
	}
	return found
}

func needsUTF8(dialect string) bool { return isOneOf(" .go .rs .toml .tf .hcl ", dialect) }

func rejectsMark(src *source) bool {
	switch language := languages.For(src.dialect); {
	case language == &languages.Java, isOneOf(" pyproject.toml composer.json ", path.Base(src.Path)):
		return true
	case language == &languages.PHP:
		return matches(`(?m)^(<\?php\s+)?(namespace\s+[\w\\]+\s*[;{]|declare\s*\(\s*strict_types)`, src.text) // they must come first
	default:
		return language == &languages.Shell || isRunByFirstLine(src)
	}
}

// isRunByFirstLine reports whether only its "#!" line says how to run a file.
func isRunByFirstLine(src *source) bool {
	return path.Ext(src.Path) == "" && bytes.HasPrefix(src.text, []byte("#!"))
}

// withCRLF finds the first line on which the carriage return becomes part of a word.
func withCRLF(src *source) *problem {
	isShell := languages.Shell.Owns(src.dialect)
	if !isShell && !isRunByFirstLine(src) {
		return nil
	}
	number := 0
	for line := range bytes.Lines(src.Content) {
		number++
		isRead := (number == 1 && bytes.HasPrefix(line, []byte("#!"))) || (isShell && !bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")))
		if !isRead {
			continue
		}
		// Further down, a lone CRLF may be data in a here-document or an archive.
		if number > 1 && textfile.LineEnd(src.Content) != "\r\n" {
			return nil
		}
		if bytes.HasSuffix(line, []byte("\r\n")) {
			return &problem{line: number, message: "the line ends in CRLF, which breaks a script on Linux and macOS; save the file with LF"}
		}
	}
	return nil
}
