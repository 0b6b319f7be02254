package weaken

import (
	"context"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

var (
	inComment = pattern{source: `(?i)(?:^|//|/\*+|#|\n\s*\*)\s*((?:` +
		`eslint-disable|oxlint-disable|biome-ignore|deno-lint-ignore|tslint:disable|@ts-(?:ignore|nocheck|expect-error)|` +
		`noqa\b|(?:ruff|flake8): ?noqa|(?:type|pyright|ty): ?ignore` +
		`|mypy: ?(?:ignore-errors|disable-error-code)|pylint: ?(?:disable|skip-file)|nosec\b|` +
		`nolint\b|lint:(?:file-)?ignore|@phpstan-ignore|@psalm-suppress|phpcs:(?:ignore|disable)` +
		`|@codingStandardsIgnore(?:Line|File|Start)|@SuppressWarnings|` +
		`ReSharper disable|NOSONAR)[^\n]*)`}
	inCode = pattern{source: `^#!?\[(?:cfg_attr\(.*)?(?:allow|expect)\(|^#\s*pragma\s+warning\s+disable` +
		`|^#\s*nullable\s+disable|^(?:[\w.]+\.)?(?:Unconditional)?SuppressMessage`}

	// blanket is a suppression of everything, with no explanation.
	blanket = pattern{source: `(?i)^(?:(?:es|ox)lint-disable[-\w]*|biome-ignore(?:-all)?|deno-lint-ignore(?:-file)?|tslint:disable[-\w]*|` +
		`@ts-[-\w]+|(?:(?:ruff|flake8): ?)?noqa|(?:type|pyright|ty): ?ignore|mypy: ?ignore-errors|pylint: ?(?:disable|skip-file)|nosec|nolint|` +
		`@phpstan-ignore[-\w]*|@psalm-suppress|phpcs:\w+|@codingStandards\w+|NOSONAR|#!?\[(?:allow|expect)|` +
		`#\s*pragma\s+warning\s+disable|#\s*nullable\s+disable)[^\pL\d]*(?:all|warnings|clippy::all)?[^\pL\d]*$`}

	// directive is a suppression without its rules and its explanation.
	directive = pattern{source: `^(?:#\s*|#!?\[)?[@\w]+(?:-\w+)?`}
)

// maySuppress is a quick test that avoids parsing most files.
func maySuppress(text string) bool {
	return words.ContainsAny(text, "lint", "-ignore", ": ignore", ":ignore", "@ts-", "noqa", "NOQA", "nosec", "mypy:", "uppress", "phpcs:",
		"StandardsIgnore", " disable", "NOSONAR", "[allow(", " allow(", "[expect(")
}

// A suppression silences a linter or a type checker.
type suppression struct {
	path, text string
	line       int

	// explained is set if the line above it is a comment.
	explained bool
}

// weakens reports whether it silences every warning in the product's code without saying why.
func (s suppression) weakens() bool {
	return blanket.matches(s.text) && !s.explained && !filekind.IsTest(s.path)
}

func followsComment(n tree.Node) bool {
	above := n.Previous()
	return isComment(above) && above.Line() == n.Line()-1 && !maySuppress(above.Text())
}

func (s suppression) kind() string {
	return strings.Replace(directive.get().FindString(s.text), "!", "", 1)
}

// compareSuppressions counts over all files, so that one that moved or was reworded is not new.
func compareSuppressions(ctx context.Context, revisions []revision, found *report) error {
	var added, removed []suppression
	for _, r := range revisions {
		if !suppressionsMayDiffer(r) {
			continue
		}
		before, err := suppressionsIn(ctx, r.path, r.before)
		if err != nil {
			return err
		}
		after, err := suppressionsIn(ctx, r.path, r.after)
		if err != nil {
			return err
		}
		// The line around a suppression tells which of several is the new one.
		added = append(added, newIn(after, before, r.after, r.before)...)
		removed = append(removed, newIn(before, after, r.before, r.after)...)
	}
	text := func(s suppression) string { return s.text }
	for _, s := range without(without(added, removed, text), without(removed, added, text), suppression.kind) {
		if s.weakens() {
			found.add(Suppression, s.path, s.line, s.text, false)
		} else {
			subjects := []string{words.Line(s.text, 200)}
			*found = append(*found, Finding{Kind: Suppression, Path: s.path, Line: s.line, Subjects: subjects, Listed: true})
		}
	}
	return nil
}

func newIn(these, others []suppression, text, otherText string) []suppression {
	lines := strings.Split(text, "\n")
	known := bag{}
	otherLines := strings.Split(otherText, "\n")
	for _, s := range others {
		known[strings.TrimSpace(otherLines[s.line-1])]++
	}
	return slices.DeleteFunc(slices.Clone(these), func(s suppression) bool { return known.take(strings.TrimSpace(lines[s.line-1])) })
}

func suppressionsMayDiffer(r revision) bool {
	return languages.For(r.path).Has(languages.WeakenCheck) && !slices.Equal(suspectLines(r.before), suspectLines(r.after))
}

func suspectLines(text string) []string {
	if !maySuppress(text) {
		return nil
	}
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !maySuppress(line) })
}

func suppressionsIn(ctx context.Context, file, text string) ([]suppression, error) {
	if !maySuppress(text) {
		return nil, nil
	}
	root, err := parse(ctx, file, text)
	if err != nil {
		return nil, err
	}
	var found []suppression
	// In a test, an expected type error is an assertion.
	expected := func(text string) bool { return filekind.IsTest(file) && strings.HasPrefix(text, "@ts-expect-error") }
	for n := range root.Descendants() {
		switch kind := n.Kind(); {
		case isComment(n) && maySuppress(n.Text()):
			for _, match := range inComment.get().FindAllStringSubmatch(n.Text(), -1) {
				if !expected(match[1]) {
					found = append(found, suppression{file, strings.TrimRight(match[1], " */}"), n.Line(), followsComment(n)})
				}
			}
		case languages.Rust.Owns(file) && strings.HasSuffix(kind, "attribute_item") && inCode.matches(n.Text()),
			languages.CSharp.Owns(file) && kind == "attribute" && inCode.matches(n.Text()):
			found = append(found, suppression{file, joinTokens(tokens(n)), n.Line(), followsComment(n)})
		}
	}
	if languages.CSharp.Owns(file) && !strings.Contains(file, "Migrations/") {
		// Directives are taken out before C# is parsed. Those in migrations are scaffolded.
		for i, line := range strings.Split(text, "\n") {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") && inCode.matches(line) {
				found = append(found, suppression{path: file, text: line, line: i + 1})
			}
		}
	}
	return found, nil
}
