package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/memory"
)

type repo struct {
	name, root string
	published  float64
	queries    []query
}

type query struct {
	Query               string
	Relevant, Secondary []target
}

// A target is a path, with or without a span.
type target struct {
	Path  string `json:"path"`
	Start int    `json:"start_line"`
	End   int    `json:"end_line"`
}

func (t *target) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Path)
	}
	type plain target
	return json.Unmarshal(data, (*plain)(t))
}

func readRepos(o options) ([]repo, error) {
	list, err := os.ReadFile(filepath.Join(o.queries, "repos.tsv"))
	if err != nil {
		return nil, err
	}
	var repos []repo
	for _, line := range lines(string(list))[1:] {
		fields := strings.Split(line, "\t")
		if len(fields) < 6 {
			return nil, fmt.Errorf("repos.tsv: %q has fewer than six columns", line)
		}
		r := repo{name: fields[0], root: fields[4]}
		if r.published, err = strconv.ParseFloat(fields[5], 64); err != nil {
			return nil, err
		}
		encoded, err := os.ReadFile(filepath.Join(o.queries, r.name+".json"))
		if err == nil {
			err = json.Unmarshal(encoded, &r.queries)
		}
		if err != nil {
			return nil, err
		}
		repos = append(repos, r)
	}
	return repos, nil
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

func (q query) targets() []target { return slices.Concat(q.Relevant, q.Secondary) }

func (r repo) sameFile(t target, hit memory.Hit) bool {
	return strings.HasSuffix("/"+r.root+"/"+hit.Path, "/"+t.Path)
}

// ndcg is NDCG@10 with binary gain. A hit counts once, even if it meets two targets.
func (r repo) ndcg(q query, hits []memory.Hit) float64 {
	gains := map[int]float64{}
	ideal := 0.0
	for i, t := range q.targets() {
		rank := slices.IndexFunc(hits, func(hit memory.Hit) bool {
			return r.sameFile(t, hit) && (t.Start == 0 || (hit.StartLine <= t.End && t.Start <= hit.EndLine))
		})
		if rank >= 0 && rank < 10 {
			gains[rank] = 1 / math.Log2(float64(rank)+2)
		}
		ideal += 1 / math.Log2(float64(i)+2)
	}
	found := 0.0
	for _, gain := range gains {
		found += gain
	}
	return found / ideal
}

// asRequest words a query as a user would ask for work, in one of several ways.
func asRequest(text string, n int) string {
	forms := []string{"Please fix the bug in %s", "I need to refactor %s, can you take a look?", "Add better logging to %s and keep the tests green",
		"Something is wrong with %s, could you investigate?", "Update %s so that it handles the empty case"}
	if strings.HasPrefix(strings.ToLower(text), "how ") {
		forms = []string{"I want to change %s. Please take a look.", "There is a bug in %s, can you fix it?", "Before we refactor anything, work out %s"}
	}
	return fmt.Sprintf(forms[n%len(forms)], text)
}
