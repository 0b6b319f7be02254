// Package docs tests the project's Markdown.
package docs

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// A page is a parsed Markdown file.
type page struct {
	links   []string
	anchors []string
}

func TestEveryRelativeLinkResolves(t *testing.T) {
	for _, problem := range brokenLinks(t, os.DirFS("../..")) {
		t.Error(problem)
	}
}

func TestEveryPageIsListedInTheReadme(t *testing.T) {
	pages := readPages(t, os.DirFS("../.."))
	for name := range pages {
		if strings.HasPrefix(name, "docs/") && !slices.Contains(pages["README.md"].links, name) {
			t.Errorf("README.md does not link to %s", name)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	got := brokenLinks(t, fstest.MapFS{
		"README.md": {Data: []byte("[a](docs/a.md#the-x-flag-1) [b](docs/b.md) [c](docs/a.md#code) `[d](d.md)` [e](https://example.com/e)")},
		"docs/a.md": {Data: []byte("# The `x` flag\n# The x flag?\n```\n# code\n```\n[top](#the-x-flag) [up](../README.md) ![p](p.png)")},
	})
	want := []string{"README.md: docs/a.md#code: no such heading", "README.md: docs/b.md: no such file", "docs/a.md: p.png: no such file"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func brokenLinks(t *testing.T, root fs.FS) []string {
	t.Helper()
	pages := readPages(t, root)
	var problems []string
	for name, source := range pages {
		for _, link := range source.links {
			if err := resolve(root, pages, name, link); err != nil {
				problems = append(problems, fmt.Sprintf("%s: %s: %v", name, link, err))
			}
		}
	}
	slices.Sort(problems)
	return problems
}

func resolve(root fs.FS, pages map[string]page, from, link string) error {
	address, err := url.Parse(link)
	if err != nil || address.IsAbs() {
		return err
	}
	target := from
	if address.Path != "" {
		target = path.Join(path.Dir(from), address.Path)
	}
	if _, err := fs.Stat(root, target); err != nil {
		return errors.New("no such file")
	}
	if address.Fragment != "" && !slices.Contains(pages[target].anchors, address.Fragment) {
		return errors.New("no such heading")
	}
	return nil
}

// readPages parses the Markdown below root, except in test data and build output.
func readPages(t *testing.T, root fs.FS) map[string]page {
	t.Helper()
	pages := map[string]page{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", ".setup", ".tools", "build", "dist", "testdata"}, entry.Name()) {
			return fs.SkipDir
		}
		if path.Ext(name) != ".md" {
			return nil
		}
		source, err := fs.ReadFile(root, name)
		pages[name] = parse(source)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func parse(source []byte) page {
	var parsed page
	repeats := map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			parsed.links = append(parsed.links, string(node.Destination))
		case *ast.Image:
			parsed.links = append(parsed.links, string(node.Destination))
		case *ast.Heading:
			anchor := anchorOf(string(node.Lines().Value(source)))
			earlier := repeats[anchor]
			repeats[anchor]++
			if earlier > 0 {
				anchor = fmt.Sprintf("%s-%d", anchor, earlier)
			}
			parsed.anchors = append(parsed.anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return parsed
}

// anchorOf names a heading as GitHub does: in lower case, with hyphens for spaces and no other punctuation.
func anchorOf(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
