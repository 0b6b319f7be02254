package syntax

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// parseTOML reads TOML 1.1, which also accepts every 1.0 file.
func parseTOML(src *source) (*problem, error) {
	// The library's search for repeated keys takes quadratic time.
	if len(src.text) > 64<<10 {
		return parseData(src, tomlGrammarProblem), nil
	}
	return parseData(src, tomlProblem), nil
}

func tomlProblem(src *source) *problem {
	var document map[string]any
	err := toml.Unmarshal(src.text, &document)
	if err == nil {
		return nil
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	var failure *toml.DecodeError
	if !errors.As(err, &failure) {
		return &problem{message: message}
	}
	line, column := failure.Position()
	return src.problemInLine(line, column-1, message)
}

func tomlGrammarProblem(src *source) *problem {
	var parser unstable.Parser
	parser.Reset(src.text)
	for parser.NextExpression() {
		continue
	}
	var failure *unstable.ParserError
	if !errors.As(parser.Error(), &failure) {
		return nil
	}
	// The highlight is a slice of the text, so its capacity tells where it starts.
	return src.problemAt(cap(src.text)-cap(failure.Highlight), failure.Message)
}
