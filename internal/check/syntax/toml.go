package syntax

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// parseTOML reads TOML 1.1, which takes every 1.0 file too.
func parseTOML(src *source) (*fault, error) {
	return parseData(src, tomlFault), nil
}

func tomlFault(src *source) *fault {
	var document map[string]any
	err := toml.Unmarshal(src.text, &document)
	if err == nil {
		return nil
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	var failure *toml.DecodeError
	if !errors.As(err, &failure) {
		return &fault{message: message}
	}
	line, column := failure.Position()
	return src.faultInLine(line, column-1, message)
}
