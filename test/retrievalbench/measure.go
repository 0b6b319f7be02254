package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"chainguard/internal/memory"
	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/project"
)

// noCode holds model-written prompts that need no code.
//
//go:embed nocode.txt
var noCode string

// technical holds more of them, whose words are also those of code.
//
//go:embed nocode-technical.txt
var technical string

func columns() []string {
	return []string{"hybrid", "lexical", "semble", "BM25", "60/25/15", "de", "zh", "shown", "silent", "technical"}
}

// scores holds a value for each query, by column.
type scores map[string][]float64

type bench struct {
	options
	engine indexer.Engine
}

// A trial is one repository under measurement.
type trial struct {
	*bench
	repo
	project *project.Project
	scores  scores
}

type search func(memory.Query) ([]memory.Hit, error)

func (b *bench) measure(ctx context.Context, r repo) (scores, error) {
	p, err := project.Find(filepath.Join(b.repos, r.name, r.root))
	if err != nil {
		return nil, err
	}
	// Only the folder root is indexed, even inside a checkout.
	if p.Tree.Root != p.Start {
		p.Tree.Root, p.Tree.GitDir = p.Start, ""
	}
	if err := indexer.Refresh(ctx, p, indexer.Options{Asked: true}); err != nil {
		return nil, err
	}
	x, err := memory.Open(p)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	t := &trial{b, r, p, scores{"semble": {r.published}}}
	errs := []error{t.rank("lexical", x.Search, nil, nil), t.rank("BM25", x.Search, &memory.Weights{Passage: 1}, nil), t.inject()}
	if !b.lexical && embed.Installed(indexer.ModelOptions(p)) {
		errs = append(errs, t.byMeaning(ctx))
	}
	return t.scores, errors.Join(errs...)
}

func (t *trial) byMeaning(ctx context.Context) error {
	if err := t.engine.Embed(ctx, t.project, indexer.Options{}); err != nil {
		return err
	}
	hybrid := func(q memory.Query) ([]memory.Hit, error) {
		answer, err := t.engine.Search(ctx, t.project, q)
		if err == nil && !answer.Semantic {
			err = fmt.Errorf("the model was not used. %s", answer.Caveat)
		}
		return answer.Results, err
	}
	errs := []error{t.rank("hybrid", hybrid, nil, nil)}
	if !t.tuning {
		errs = append(errs, t.rank("60/25/15", hybrid, &memory.Weights{Meaning: 0.6, Passage: 0.25, Recency: 0.15}, nil))
	}
	for _, language := range []string{"de", "zh"} {
		if text, err := os.ReadFile(filepath.Join(t.translations, t.name+"."+language+".txt")); err == nil {
			errs = append(errs, t.rank(language, hybrid, nil, lines(string(text))))
		}
	}
	return errors.Join(errs...)
}

// rank scores every query, or its translation.
func (t *trial) rank(column string, find search, weights *memory.Weights, translated []string) error {
	if translated != nil && len(translated) != len(t.queries) {
		return fmt.Errorf("%d queries, but %d in %s", len(t.queries), len(translated), column)
	}
	for i, q := range t.queries {
		if translated != nil {
			q.Query = translated[i]
		}
		hits, err := find(memory.Query{Text: q.Query, Limit: 10, Weights: weights})
		if err != nil {
			return err
		}
		score := t.ndcg(q, hits)
		if t.scores[column] = append(t.scores[column], score); score < 0.75 && weights == nil {
			t.explain(fmt.Sprintf("%s %.2f %v", column, score, q.targets()), q.Query, hits)
		}
	}
	return nil
}

// inject asks what the hook would.
func (t *trial) inject() error {
	requests := len(t.queries)
	var prompts []string
	for i, q := range t.queries {
		prompts = append(prompts, asRequest(q.Query, i))
	}
	for i, prompt := range slices.Concat(prompts, lines(noCode), lines(technical)) {
		hits, err := memory.Suggest(t.project, memory.Prompt{Text: prompt, Mode: func() string { return "" }})
		if err != nil {
			return err
		}
		column, right := "silent", len(hits) == 0
		if i >= requests+len(lines(noCode)) {
			column = "technical"
		} else if i < requests {
			column = "shown"
			right = slices.ContainsFunc(t.queries[i].targets(), func(wanted target) bool {
				return slices.ContainsFunc(hits, func(hit memory.Hit) bool { return t.sameFile(wanted, hit) })
			})
		}
		if t.scores[column] = append(t.scores[column], map[bool]float64{true: 1}[right]); !right {
			t.explain(column, prompt, hits)
		}
	}
	return nil
}

func (t *trial) explain(what, text string, hits []memory.Hit) {
	if !t.verbose {
		return
	}
	fmt.Printf("%s %q:", what, text)
	for _, hit := range hits[:min(len(hits), 3)] {
		fmt.Printf(" %s#%s %.2f;", hit.Path, hit.Name, hit.Score)
	}
	fmt.Println()
}
