package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"chainguard/internal/hook/transcript"
	"chainguard/internal/memory"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/project"
)

// namedFile matches the start of an injected line that names a file.
var namedFile = regexp.MustCompile(`(?m)^- ([^\s:]+)`)

// injectionCounts are the results of the measure of prompts.
type injectionCounts struct {
	injections, hits, news, usedFiles, changes, firstChanges share
	characters                                               int
}

// measurePrompts sends only prompts to the hooks, with an index of the commit that their session started from.
func (r *replay) measurePrompts() (*table, error) {
	conversations, err := r.conversations()
	if err != nil {
		return nil, err
	}
	indexes, err := r.cachePath("indexes", []string{"internal/memory/indexer/*.go", "internal/memory/outline/*.go",
		"internal/memory/terms/terms.go", "internal/memory/index.go", "internal/memory/postings.go"})
	if err != nil {
		return nil, err
	}
	if err := resetState(r.scratch); err != nil {
		return nil, err
	}
	var counts injectionCounts
	for _, c := range conversations {
		if err := r.index(c.Base, filepath.Join(indexes, c.Base)); err != nil {
			return nil, err
		}
		if err := r.sendPrompts(c, &counts); err != nil {
			return nil, err
		}
	}
	t := &table{title: "Prompts"}
	t.add("prompts that get an injection of code", counts.injections)
	t.add("injections that name a file which the turn reads or changes", counts.hits)
	t.add("  of them, with such a file whose name is not in the prompt", counts.news)
	t.add("named files that the turn reads or changes", counts.usedFiles)
	t.add("prompts that begin a code change and get such a hit", counts.changes)
	t.add("  counting only the first change of each session", counts.firstChanges)
	t.add("characters injected for each prompt", counts.characters/max(counts.injections.all, 1))
	return t, nil
}

// index checks out a commit, and gives it the index that the folder saved holds. If there is none yet, it updates and saves the last one.
func (r *replay) index(commit, saved string) error {
	if err := r.checkout.reset(commit); err != nil {
		return err
	}
	found, err := project.Find(r.checkout.dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(saved); err == nil {
		if err := os.RemoveAll(memory.Dir(found)); err != nil {
			return err
		}
		return os.CopyFS(memory.Dir(found), os.DirFS(saved))
	}
	if err := indexer.Refresh(context.Background(), found, indexer.Options{Asked: true}); err != nil {
		return err
	}
	return os.CopyFS(saved, os.DirFS(memory.Dir(found)))
}

func (r *replay) sendPrompts(c conversation, counts *injectionCounts) error {
	changedCode := false
	for _, p := range c.Prompts {
		decision, err := r.hooks.answer(r.checkout.dir, r.inCheckout(p.Entry).Event)
		if err != nil {
			return err
		}
		_, code, injected := strings.Cut(decision.Context, "\nCode:\n")
		hit, news := false, false
		for _, match := range namedFile.FindAllStringSubmatch(code, -1) {
			used := slices.Contains(p.Files, match[1])
			counts.usedFiles.count(used)
			hit = hit || used
			news = news || (used && !strings.Contains(p.Entry.Prompt.Text, path.Base(match[1])))
		}
		counts.injections.count(injected)
		counts.characters += utf8.RuneCountInString(code)
		if injected {
			counts.hits.count(hit)
			r.list("injections", p.Entry, fmt.Sprintf("hit: %t\n%s", hit, code))
		}
		if hit {
			counts.news.count(news)
		}
		if slices.ContainsFunc(p.Edited, isSource) {
			counts.changes.count(hit)
			if !changedCode {
				counts.firstChanges.count(hit)
			}
			changedCode = true
		}
	}
	return nil
}

func (r *replay) inCheckout(entry transcript.Entry) transcript.Entry {
	entry.Dir = r.checkout.dir
	entry.Prompt.Text = strings.ReplaceAll(entry.Prompt.Text, recordedRoot, r.checkout.dir)
	return entry
}
