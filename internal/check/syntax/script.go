package syntax

import (
	"bytes"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// parseScript checks JavaScript and TypeScript. Any JavaScript file may contain
// JSX, and is a module or a sloppy script as its content shows.
func parseScript(src *source) (*problem, error) {
	loader := api.LoaderJSX
	switch src.dialect {
	case ".ts", ".mts", ".cts":
		loader = api.LoaderTS
	case ".tsx":
		loader = api.LoaderTSX
	}
	if loader == api.LoaderTS && bytes.HasPrefix(src.text, []byte("<?xml")) {
		return nil, nil // Qt's translations are .ts files too
	}
	found := esbuildProblem(src, string(src.text), loader)
	if found == nil || loader != api.LoaderJSX {
		return found, nil
	}
	// esbuild takes a top-level "await" for the keyword, but a script may use it as a name.
	if src.dialect != ".mjs" && bytes.Contains(src.line(found.line), []byte("await")) &&
		esbuildProblem(src, "function script() {\n"+string(src.text)+"\n}", loader) == nil {
		return nil, nil
	}
	return allowForTranspilers(src, found), nil
}

// allowForTranspilers drops or softens an error where the project compiles more than standard JavaScript.
func allowForTranspilers(src *source, found *problem) *problem {
	var setup []byte
	for _, name := range []string{"package.json", ".babelrc", ".babelrc.js", "babel.config.js", "babel.config.cjs", "babel.config.json"} {
		for text := range src.manifests(name) {
			setup = append(setup, text...)
		}
	}
	if matches(`(?m)^\s*(//|/?\*).*@(no)?flow\b`, src.text) {
		return nil // no parser here reads Flow
	}
	flow := src.nearest(".flowconfig") != nil || matches(`flow-bin|preset-flow|flow-strip-types|syntax-flow`, setup)
	if (flow || bytes.Contains(setup, []byte(`"react-native"`))) && esbuildProblem(src, string(src.text), api.LoaderTSX) == nil {
		return nil
	}
	if flow {
		found.markUncertain("the project uses Flow")
	}
	if matches(`(proposal|syntax)-(pipeline|do-expr|function-bind|export-default|partial-app`+
		`|throw-expr|record-and|optional-chaining-assign)|preset-stage-[01]`, setup) {
		found.markUncertain("the project's Babel plugins add syntax")
	}
	return found
}

func esbuildProblem(src *source, text string, loader api.Loader) *problem {
	result := api.Transform(text, api.TransformOptions{Loader: loader, JSX: api.JSXPreserve, LogLevel: api.LogLevelSilent})
	for _, message := range result.Errors {
		if message.Location != nil && isSyntaxError(src, message.Text) {
			return src.problemInLine(message.Location.Line, message.Location.Column, message.Text)
		}
	}
	return nil
}

// isSyntaxError leaves out what esbuild refuses for reasons of its own or of a compiler setting.
func isSyntaxError(src *source, message string) bool {
	if message == `Expected identifier but found ">="` && matches(`,\s*>=`, src.text) {
		return false // "type A<T,>= T", which tsc accepts
	}
	for _, prefix := range []string{"Expected ", "Unexpected ", "Unterminated ", "Syntax error"} {
		if strings.HasPrefix(message, prefix) {
			return true
		}
	}
	// esbuild knows no declaration files, whose rules are looser: "const x: T" needs no value.
	if name := path.Base(src.Path); strings.Contains(name, ".d.") && strings.HasSuffix(name, "ts") {
		return false
	}
	return !matches(`(?i)decorator|not supported|not available|^Transforming`+
		`|because it is a constant|^Cannot assign to import`, []byte(message))
}
