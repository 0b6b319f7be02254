package syntax

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"chainguard/internal/base/words"
)

// parseCSS is certain only of what no preprocessor accepts either: a block, string or comment that does not end.
func parseCSS(src *source) (*problem, error) { return parseData(src, cssProblem), nil }

func cssProblem(src *source) *problem {
	result := api.Transform(string(src.text), api.TransformOptions{Loader: api.LoaderCSS, LogLevel: api.LogLevelSilent})
	var slip *problem
	for _, message := range append(result.Errors, result.Warnings...) {
		if message.Location == nil || (message.ID != "" && message.ID != "css-syntax-error") {
			continue
		}
		found := src.problemInLine(message.Location.Line, message.Location.Column, message.Text)
		switch {
		case strings.Contains(message.Text, " to go with "), message.Text == `Unexpected "}"`,
			words.HasAnyPrefix(message.Text, `Expected "*/"`, "Unterminated string"):
			if matches(`(?m)(^|\s)//|[$#]\{|\$\w`, src.text) {
				found.markUncertain("the file may be written for a preprocessor")
			}
			return found
		case slip == nil && strings.HasPrefix(message.Text, `Expected ":"`) && !matches(`[$@%*]|//|--`, src.near(found)):
			slip = found
		}
	}
	if slip = cmp.Or(slip, runOnDeclaration(src)); slip != nil {
		slip.markUncertain("browsers skip only this declaration")
	}
	return slip
}

// runOnDeclaration finds a declaration whose value goes on with the next one, which is valid but never meant.
func runOnDeclaration(src *source) *problem {
	text := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllFunc(src.text, func(comment []byte) []byte {
		return bytes.Repeat([]byte(" "), len(comment))
	})
	at := regexp.MustCompile(`(?m)^\s*[a-z-]+: [^;{}\n]*[^;{},(\s]()\s*\n\s*[a-z-]+: [^{\n]*;`).FindSubmatchIndex(text)
	if at == nil {
		return nil
	}
	return src.problemAt(at[2], `";" seems to be missing`)
}
