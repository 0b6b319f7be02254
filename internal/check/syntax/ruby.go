package syntax

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"chainguard/internal/base/textfile"
)

func rubyFeatures() []syntaxFeature {
	return []syntaxFeature{
		{version{2, 7}, `^\s*in\s|\.\.\.\)|[(\[ ]\.\.\.?\w|\*\*nil`},
		{version{3, 0}, `\bdef [\w.]+[?!]?(\(.*\))? += |\s=> [{\[]|\sin [{\[A-Z]`},
		{version{3, 1}, `\w:\s*([,)}]|$)|&\)|\^[(@$]`},
		{version{3, 2}, `[(, ]\*\*?[,)\]]`},
		{version{4, 0}, `^\s*(&&|\|\||and\s|or\s)`},
	}
}

func parseRuby(src *source) (*problem, error) {
	wanted := wantedRuby(src)
	ruby := findRuby(src, wanted)
	if ruby == "" {
		return grammarHint(src)
	}
	// Ruby obeys the options on a "#!" line, which can load code.
	text := bytes.Clone(src.text)
	if bytes.HasPrefix(text, []byte("#!")) {
		blank(text[:len(src.line(1))])
	}
	answer, err := runProgram(src.Workspace, text, ruby, "--disable=gems,rubyopt", "-Ku", "-W0", "-c")
	if err != nil || answer.ok {
		return nil, err
	}
	found := rubyProblem(textfile.Decode(answer.stderr))
	if found == nil {
		return grammarHint(src)
	}
	banner, err := runProgram(src.Workspace, nil, ruby, "--version")
	if err != nil {
		return nil, err
	}
	return allowForVersion(src, found, "Ruby", rubyFeatures(), versionIn(string(banner.stdout)), wanted), nil
}

// rubyProblem reads "-:3: message". Since Ruby 3.4 the message is under an excerpt, after a "^".
func rubyProblem(output []byte) *problem {
	parts := regexp.MustCompile(`(?m)(?:^|\s)-:(\d+): (.*?)(?: \(SyntaxError\))?$`).FindSubmatch(output)
	if parts == nil {
		return nil
	}
	if marked := regexp.MustCompile(`(?m)^> +(\d+) \|.*\n +\| *\^~* (.*)`).FindSubmatch(output); marked != nil {
		parts = marked
	}
	line, _ := strconv.Atoi(string(parts[1]))
	return &problem{line: line, message: string(parts[2])}
}

func wantedRuby(src *source) version {
	for _, pin := range []struct{ file, pattern string }{
		{".ruby-version", `^(?:ruby-)?(\d.*)`},
		{".tool-versions", `(?m)^ruby\s+(\d.*)`},
		{"Gemfile", `(?m)^ruby[ (]+["']([~>= ]*\d.*)`},
	} {
		if text := src.nearest(pin.file); text != nil && matches(pin.pattern, text) {
			return versionIn(submatch(pin.pattern, text))
		}
	}
	return version{}
}

// findRuby prefers a version manager's copy of the wanted version, then its newest, since the Ruby of macOS is very old.
func findRuby(src *source, wanted version) string {
	best, newest := "", version{}
	for _, install := range managedInstalls("ruby", ".rbenv/versions", ".rubies", ".rvm/rubies") {
		name := filepath.Base(install)
		ruby, has := programIn(src.Workspace, filepath.Join(install, "bin"), "ruby"), versionIn(name)
		switch {
		case ruby == "" || (name[0] > '9' && !strings.HasPrefix(name, "ruby-")): // JRuby and others start slowly
		case has == wanted:
			return ruby
		case newest.before(has):
			best, newest = ruby, has
		}
	}
	if best == "" || newest.before(wanted) {
		if ruby := findProgram(src.Workspace, "ruby"); ruby != "" {
			return ruby
		}
	}
	return best
}
