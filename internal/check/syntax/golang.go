package syntax

import (
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"runtime"
	"slices"

	"chainguard/internal/lang/manifest"
)

func parseGo(src *source) (*problem, error) {
	_, err := parser.ParseFile(token.NewFileSet(), "", src.text, parser.SkipObjectResolution)
	var list scanner.ErrorList
	if !errors.As(err, &list) {
		return nil, err
	}
	// Only offsets are safe from "//line" directives.
	first := slices.MinFunc(list, func(a, b *scanner.Error) int { return a.Pos.Offset - b.Pos.Offset })
	found := src.problemAt(first.Pos.Offset, first.Msg)
	ours := versionIn(runtime.Version())
	for _, wanted := range []version{
		versionIn(manifest.GoVersion(src.nearest("go.mod"))),
		versionIn(submatch(`(?m)^//go:build (?:.*[ (])?go(1\.\d+)`, src.text)),
	} {
		if ours.before(wanted) {
			found.markUncertain(mismatch("Go", ours, wanted))
		}
	}
	if matches(`(?m)^//go:build ignore$`, src.text) && matches(`\{\{|\$\w`, src.line(found.line)) {
		found.markUncertain("the file may be a template")
	}
	return found, nil
}
