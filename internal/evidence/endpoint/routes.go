package endpoint

import (
	"bytes"
	"regexp"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// A classifier recognises route and controller files. It compiles a
// language's pattern when it first meets that language.
type classifier map[string]*regexp.Regexp

// serves reports whether a file declares routes or handles requests.
func (c classifier) serves(file string, content []byte) bool {
	if filekind.IsTest(file) || languages.InDependencyDir(file) || strings.HasSuffix(file, ".d.ts") {
		return false
	}
	place := []byte("/" + file)
	language := languages.For(file)
	if language == nil {
		return strings.Contains(file, "config/routes") && c.matches(routeConfig, place)
	}
	// Rust keeps a file's tests at its end.
	code, _, _ := bytes.Cut(textfile.Decode(content), []byte("\n#[cfg(test)]\nmod tests {"))
	return c.matches(language.RoutePaths, place) || c.matches(language.Routes, withoutCommentLines(code))
}

// routeConfig matches the files in which Symfony declares routes.
const routeConfig = `/config/routes(/.*)?\.(ya?ml|xml)$`

// matches is false for an empty pattern.
func (c classifier) matches(pattern string, text []byte) bool {
	if pattern == "" {
		return false
	}
	if c[pattern] == nil {
		c[pattern] = regexp.MustCompile(pattern)
	}
	return c[pattern].Match(text)
}

func withoutCommentLines(content []byte) []byte {
	var code []byte
	for line := range bytes.Lines(content) {
		text := string(bytes.TrimSpace(line))
		comment := strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "* ") ||
			(strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "#["))
		if !comment {
			code = append(code, line...)
		}
	}
	return code
}
