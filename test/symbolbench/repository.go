package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/check/symbol"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// A repository is the source files of a checkout, and all their calls.
type repository struct {
	ws      *workspace.Workspace
	paths   []string
	texts   map[string][]byte
	calls   [forms][]call
	defined map[string]bool
}

func readRepository(ws *workspace.Workspace) (*repository, error) {
	paths, err := worktree.Files(ws.Context, ws.Root)
	if err != nil {
		return nil, err
	}
	r := &repository{ws: ws, texts: map[string][]byte{}, defined: map[string]bool{}}
	for _, path := range slices.Sorted(slices.Values(paths)) {
		language := parsers.For(path)
		if language == nil || (*extensions != "" && !slices.Contains(strings.Split(*extensions, ","), filepath.Ext(path))) {
			continue
		}
		text, err := textfile.Read(filepath.Join(ws.Root, path), workspace.MaxFileSize)
		if err != nil {
			fmt.Println("  skipped:", err)
			continue
		}
		root, err := tree.Parse(ws.Context, language.Grammar(path), path, string(text))
		if err != nil {
			return nil, err
		}
		r.paths, r.texts[path] = append(r.paths, path), text
		noteDefinitions(root, r.defined)
		for _, c := range callsIn(path, root) {
			r.calls[c.form] = append(r.calls[c.form], c)
		}
	}
	if len(r.paths) == 0 {
		return nil, errors.New("no source file in a language whose names are checked")
	}
	return r, nil
}

func sample[T any](all []T, count int) []T {
	picked := slices.Clone(all)
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	return picked[:min(count, len(picked))]
}

func (r *repository) score() (*score, error) {
	s := &score{}
	for _, path := range sample(r.paths, *fileCount) {
		findings, err := r.check(path, r.texts[path])
		if err != nil {
			return nil, err
		}
		s.lines += bytes.Count(r.texts[path], []byte("\n"))
		for _, finding := range findings {
			s.untouched.count(finding)
			if *listFindings {
				fmt.Printf("  finding (certain: %t) %s\n", finding.Certain, finding)
			}
		}
	}
	for form, calls := range r.calls {
		s.forms[form].calls = len(calls)
		for _, c := range sample(calls, *callCount) {
			if err := r.rename(c, s); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// check returns no findings for a file that cannot be read, so its calls count as missed.
func (r *repository) check(path string, text []byte) ([]diagnostic.Finding, error) {
	findings, err := symbol.Check.Run(&check.Pass{Workspace: r.ws, Path: path, Content: text})
	if errors.Is(err, check.ErrCannotTell) {
		return nil, nil
	}
	return findings, err
}

// rename counts a call as caught only if a finding has its new name. One about the receiver does not count.
func (r *repository) rename(c call, s *score) error {
	text, name := r.texts[c.path], r.unusedName(c.name)
	findings, err := r.check(c.path, slices.Concat(text[:c.start], []byte(name), text[c.start+len(c.name):]))
	findings = slices.DeleteFunc(findings, func(f diagnostic.Finding) bool { return f.Kind == "name" || !strings.HasSuffix(f.Name, name) })
	s.forms[c.form].count(findings)
	if c.form != onValue && r.defined[c.name] {
		s.own.count(findings)
	}
	if len(findings) == 0 && *listMisses {
		line := bytes.TrimSpace(bytes.Split(text, []byte("\n"))[c.line-1])
		fmt.Printf("  missed (%s) %s:%d %s: %.100s\n", formNames[c.form], c.path, c.line, c.name, line)
	}
	return err
}

// unusedName adds words to a name, in its own style, until no source file contains it.
func (r *repository) unusedName(name string) string {
	word := "Eagerly"
	if name == strings.ToLower(name) {
		word = "_eagerly"
	}
	for {
		name += word
		if !slices.ContainsFunc(r.paths, func(path string) bool { return bytes.Contains(r.texts[path], []byte(name)) }) {
			return name
		}
	}
}
