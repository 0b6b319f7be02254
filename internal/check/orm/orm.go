// Package orm finds the fields that a query names and its model lacks. It is a part of the column check.
// Each ORM has a folder with a [field.Reader], and a line in readers.
package orm

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/spelling"
	"chainguard/internal/base/words"
	"chainguard/internal/check"
	"chainguard/internal/check/orm/alchemy"
	"chainguard/internal/check/orm/django"
	"chainguard/internal/check/orm/eloquent"
	"chainguard/internal/check/orm/field"
	"chainguard/internal/check/orm/prisma"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/lang/parsers"
)

var readers = []*field.Reader{&django.Reader, &alchemy.Reader, &prisma.Reader, &eloquent.Reader}

// Findings checks one file, whose decoded content is text. It leaves out migrations, which use the models of their own time.
func Findings(pass *check.Pass, text string) (findings []diagnostic.Finding, err error) {
	for _, reader := range readers {
		if !reader.Language.Owns(pass.Path) || !reader.MayQuery(text) || dbschema.IsMigration(pass.Path) {
			continue
		}
		if pass.AfterEdit {
			pass.Allowance.Refuse() // the next edit may add the field, so no model is read yet
			return nil, nil
		}
		file, err := parsers.Parse(pass.Workspace, pass.Path, pass.Content)
		if err != nil {
			return nil, err
		}
		project := &field.Project{Pass: pass, File: file}
		misses := reader.Misses(project)
		if err := cmp.Or(project.Err, pass.Context.Err()); err != nil {
			return nil, err
		}
		for _, miss := range misses {
			findings = append(findings, finding(pass.Path, text, miss))
		}
	}
	slices.SortStableFunc(findings, func(a, b diagnostic.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return slices.Compact(findings), nil
}

func finding(path, text string, miss field.Miss) diagnostic.Finding {
	known := slices.Compact(slices.Sorted(slices.Values(miss.Known)))
	message := "`" + miss.Owner + "` has no " + miss.Kind + " `" + miss.Name + "`"
	if near := spelling.Closest(miss.Name, known); near != "" {
		message += "; did you mean `" + near + "`?"
	} else if len(known) > 0 {
		message += "; there are: " + words.Some(known, 15, ", ")
	}
	lines := strings.Split(text, "\n")
	return diagnostic.Finding{
		Check: "column", Path: path, Line: miss.At.Line(), Column: miss.At.Column(), Name: miss.Name, Within: miss.Owner, Kind: miss.Kind,
		Message: words.Line(message, 400), Excerpt: words.Line(lines[min(miss.At.Line(), len(lines))-1], 160), Certain: !miss.Doubtful,
	}
}
