package memory

import (
	"cmp"
	"database/sql"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// A Query is a search of the index.
type Query struct {
	Text  string
	Limit int

	// Only names the collections to search; none means all.
	Only []Collection

	// Mode is the mode of the open task. Files that suit it rank higher.
	Mode string

	// Vector is the embedding of Text, and Centroids is the result of [Index.Centroids].
	// Without them the search is lexical only.
	Vector    Vector
	Centroids Centroids

	// Weights replaces DefaultWeights, for benchmarks.
	Weights *Weights
}

// A Hit is the best document of one source.
type Hit struct {
	Path string `json:"path"`
	Document
	Score float64 `json:"score"`

	key     string
	changed int64

	// confident is set if the match is strong enough for [Suggest].
	confident bool

	// coverage is the share of the question's subject that the best document, the file's name and its folder match.
	coverage float64
}

// shortlist is how many sources are scored in full: this many by words, and this many by meaning.
const shortlist = 60

// Search returns the best hits, at most one for each file or note.
func (x *Index) Search(query Query) ([]Hit, error) { return x.search(query, parseQuestion(query.Text)) }

func (x *Index) search(query Query, q *question) ([]Hit, error) {
	facts, err := x.Facts()
	if err != nil {
		return nil, err
	}
	live, err := x.searchable(facts.number(lastSourceFact), query.Only)
	if err != nil {
		return nil, err
	}
	if err := x.read(q); err != nil {
		return nil, err
	}
	q.weigh(facts.number(liveFact), live)
	weights := *cmp.Or(query.Weights, new(DefaultWeights()))
	r := ranker{question: q, weights: weights, roles: roleWeights(q.words, query.Mode), now: time.Now()}
	size := max(shortlist, 2*query.Limit)
	candidates := map[int]*candidate{}
	for _, source := range slices.Concat(best(r.roughScores(live), size), best(r.nearest(query, live), size)) {
		candidates[source] = &candidate{}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	ids := slices.Collect(maps.Keys(candidates))
	r.tally(candidates, len(live))
	if len(query.Vector) > 0 {
		if err := x.compare(query, candidates, ids); err != nil {
			return nil, err
		}
	}
	var ranked []*candidate
	err = x.db.Each(func(rows *sql.Rows) error {
		var source, size int
		var hit Hit
		if err := rows.Scan(&source, &hit.key, &hit.Path, &hit.changed, &size); err != nil {
			return err
		}
		c := candidates[source]
		c.source, c.size, c.hit = source, size, hit
		if r.score(c) {
			ranked = append(ranked, c)
		}
		return nil
	}, "SELECT id, key, path, changed, size FROM sources WHERE id IN (SELECT value FROM json_each(?))", jsonList(ids))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(ranked, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.hit.Score, a.hit.Score), cmp.Compare(a.hit.key, b.hit.key))
	})
	return x.hits(query, ranked)
}

// searchable reports, by source id, which sources exist and have documents in the wanted collections.
func (x *Index) searchable(last int, only []Collection) ([]bool, error) {
	live := make([]bool, last+1)
	query := "SELECT id FROM sources WHERE EXISTS (SELECT 1 FROM json_each(counts) WHERE instr(?, key))"
	args := []any{joinCollections(only)}
	value := true
	if len(only) == 0 {
		for i := range live {
			live[i] = true
		}
		query, args, value = "SELECT source FROM dead", nil, false
	}
	return live, x.db.Each(func(rows *sql.Rows) error {
		var source int
		err := rows.Scan(&source)
		if source < len(live) {
			live[source] = value
		}
		return err
	}, query, args...)
}

func joinCollections(collections []Collection) string {
	var names strings.Builder
	for _, collection := range collections {
		names.WriteString(string(collection) + " ")
	}
	return names.String()
}

// best returns the indexes of the n highest positive scores.
func best(scores []float32, n int) []int {
	var top []int
	for source, score := range scores {
		if score <= 0 || (len(top) == n && score <= scores[top[n-1]]) {
			continue
		}
		at, _ := slices.BinarySearchFunc(top, score, func(other int, score float32) int { return cmp.Compare(score, scores[other]) })
		top = slices.Insert(top, at, source)
		top = top[:min(len(top), n)]
	}
	return top
}

// hits reads the documents of the best candidates. A collection of notes takes at most
// half of the results, unless there is nothing else to show.
func (x *Index) hits(query Query, ranked []*candidate) ([]Hit, error) {
	var hits, surplus []Hit
	taken := map[Collection]int{}
	paths := map[string]bool{}
	notes := noteChecker{project: x.project}
	defer notes.close()
	for _, c := range ranked {
		if len(hits) >= query.Limit || c.hit.Score < relativeFloor*ranked[0].hit.Score {
			break
		}
		lines, err := x.documentsOf(c.source)
		if err != nil {
			return nil, err
		}
		hit := c.hit
		hit.Document = c.choose(lines, query.Only)
		if hit.Collection == "" || !notes.exists(hit.key) || (hit.Collection.IsCode() && paths[hit.Path]) {
			continue
		}
		hit.Score = math.Round(hit.Score*1000) / 1000
		if taken[hit.Collection]++; hit.Collection.IsCode() {
			hits = append(hits, hit)
			paths[hit.Path] = hit.Path != ""
		} else if taken[hit.Collection] <= (query.Limit+1)/2 {
			hits = append(hits, hit)
		} else {
			surplus = append(surplus, hit)
		}
	}
	hits = append(hits, surplus[:min(len(surplus), query.Limit-len(hits))]...)
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits, nil
}

// documentsOf returns a source's encoded documents.
func (x *Index) documentsOf(source int) (lines string, err error) {
	err = x.db.Each(func(rows *sql.Rows) error { return rows.Scan(&lines) }, "SELECT lines FROM documents WHERE source = ?", source)
	return lines, err
}

// choose returns the candidate's best document of the wanted collections.
func (c *candidate) choose(lines string, only []Collection) Document {
	chosen := ""
	highest := math.Inf(-1)
	index := 0
	for line := range strings.Lines(lines) {
		score := 0.0
		if index < len(c.documents) {
			score = c.documents[index].score
		}
		collection, _, _ := strings.Cut(line, "\t")
		if score > highest && (len(only) == 0 || slices.Contains(only, Collection(collection))) {
			chosen, highest = line, score
		}
		index++
	}
	return decodeDocument(chosen)
}
