package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/hook/transcript"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/project"
	"chainguard/internal/rules/corrections"
)

// namesCode matches a place in a file, such as "cart/total.go:12".
var namesCode = regexp.MustCompile(`\w\.\w+:\d+`)

// A promptObserver sends only prompts to the hooks, with the index of code up to date.
type promptObserver struct {
	*replay
	stretches int

	injections, hits, changesWithHit, corrections share
}

func (r *replay) measurePrompts() (*table, error) {
	if err := os.RemoveAll(stateDir(r.scratch)); err != nil {
		return nil, err
	}
	o := &promptObserver{replay: r}
	if _, err := r.walk(o); err != nil {
		return nil, err
	}
	t := &table{title: "Prompts"}
	t.add("prompts that get an injection of code", o.injections)
	t.add("injections that name a file which the turn reads or changes", o.hits)
	t.add("prompts that begin a code change and get such a hit", o.changesWithHit)
	t.add("prompts taken for a correction", o.corrections)
	return t, nil
}

// begin keeps the state, because updating the index is much quicker than building it.
func (o *promptObserver) begin(bool) error {
	o.stretches++
	return nil
}

func (o *promptObserver) observe(entries []transcript.Entry) error {
	entry := entries[0]
	if !isPrompt(entry) || entry.Prompt.Automatic {
		return nil
	}
	found, err := project.Find(o.checkout.dir)
	if err != nil {
		return err
	}
	if err := indexer.Refresh(context.Background(), found, indexer.Options{Asked: true}); err != nil {
		return err
	}
	prompt := entry.Event
	prompt.Session = fmt.Sprint("stretch-", o.stretches)
	decision, err := o.hooks.answer(o.checkout.dir, prompt)
	if err != nil {
		return err
	}
	turn := entries[:len(entries)-len(fromNextPrompt(entries))]
	injected := namesCode.MatchString(decision.Context)
	hit := injected && slices.ContainsFunc(turn, func(e transcript.Entry) bool {
		path, inside := o.checkout.relative(e.Call.Path)
		return inside && strings.Contains(decision.Context, " "+path+":")
	})
	o.injections.count(injected)
	if injected {
		o.hits.count(hit)
		o.list("injections", entry, fmt.Sprintf("hit: %t\n%s", hit, decision.Context))
	}
	if slices.ContainsFunc(turn, func(e transcript.Entry) bool { return o.checkout.isEdit(e) && isSource(e.Call.Path) }) {
		o.changesWithHit.count(hit)
	}
	corrects := corrections.IsCorrection(entry.Prompt.Text, found.Config.Instill.Phrases)
	o.corrections.count(corrects)
	if corrects {
		o.list("corrections", entry, "taken for a correction")
	}
	return nil
}
