// Package indexer builds the memory's index, keeps it up to date, computes its embeddings and
// searches it. It links the parsers and the model, so hooks must not import it.
package indexer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/memory"
	"chainguard/internal/memory/embed"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// An Engine keeps the model and recent search results in memory between calls. The zero
// value is ready to use, and it is safe for concurrent use.
type Engine struct {
	// Lexical turns off search by meaning.
	Lexical bool

	mutex    sync.Mutex
	embedder *embed.Embedder
	options  embed.Options

	// These fields cache one generation of one index.
	generation string
	centroids  memory.Centroids
	answers    map[string][]memory.Hit

	checked check

	// embedding is set while some sources may still lack vectors.
	embedding atomic.Bool
}

// A check records the latest refresh that completed.
type check struct {
	signal string
	at     time.Time
	took   time.Duration
}

// Close unloads the model.
func (e *Engine) Close() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.embedder != nil {
		e.embedder.Close()
	}
}

// changeSignal returns a value that changes when the hooks have seen an edit or a note has
// changed. It is far cheaper than asking git.
func changeSignal(s *session.Session) string {
	edited, _ := task.LastChange(s) // on an error, the next periodic refresh still finds the change
	revision, _ := memory.NotesRevision(s.Project)
	return fmt.Sprint(s.Project.Tree.Root, edited.UnixMilli(), revision, memory.HasIndex(s.Project), s.Project.Config.Memory)
}

// refreshIfDue refreshes the index if changeSignal has changed, or if the last refresh is older
// than interval allows. interval is given the duration of that refresh.
func (e *Engine) refreshIfDue(
	ctx context.Context, s *session.Session, o Options, interval func(took time.Duration) time.Duration,
) (ran bool, err error) {
	now := check{signal: changeSignal(s), at: time.Now()}
	e.mutex.Lock()
	last := e.checked
	e.mutex.Unlock()
	if now.signal == last.signal && time.Since(last.at) < interval(last.took) {
		return false, nil
	}
	worked := false
	o.Progress = func(string, int, int) { worked = true }
	if err := Refresh(ctx, s.Project, o); err != nil {
		return true, err
	}
	if !worked {
		now.took = time.Since(now.at)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.checked = now
	e.embedding.Store(true)
	return true, nil
}

// catchUpTimeout is how long a search waits for the index to be refreshed.
const catchUpTimeout = 2 * time.Second

// CatchUp refreshes the index briefly before a search. In a repository where git is slow,
// searches in quick succession share one refresh.
func (e *Engine) CatchUp(ctx context.Context, s *session.Session) error {
	limited, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	_, err := e.refreshIfDue(limited, s, Options{}, func(took time.Duration) time.Duration {
		return min(10*(took-10*time.Millisecond), catchUpTimeout)
	})
	if limited.Err() != nil {
		return ctx.Err()
	}
	return err
}

// Maintain does one round of background work: it refreshes the index if that is due, then
// embeds for at most five seconds, so that the next round notices edits soon.
func (e *Engine) Maintain(ctx context.Context, s *session.Session) error {
	started := time.Now()
	ran, err := e.refreshIfDue(ctx, s, Options{Background: true, SkipIfLocked: true}, func(took time.Duration) time.Duration {
		return min(max(5*time.Second, 100*took), time.Minute)
	})
	if err != nil {
		return err
	}
	if ran && time.Since(started) > 200*time.Millisecond {
		debug.FreeOSMemory()
	}
	if !e.embedding.Load() {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err = e.Embed(limited, s.Project, Options{Background: true, SkipIfLocked: true})
	if e.embedding.Store(limited.Err() != nil); limited.Err() != nil {
		return nil
	}
	return err
}

// maxAnswers is the size of the cache of search results.
const maxAnswers = 100

// An Answer is the result of a search.
type Answer struct {
	Results []memory.Hit `json:"results"`

	// Semantic is false if only the words were matched.
	Semantic bool `json:"semantic"`

	// Caveat says why results may be missing.
	Caveat string `json:"caveat,omitempty"`
}

// Search searches the index without refreshing it. It searches by meaning too if the index has vectors.
func (e *Engine) Search(ctx context.Context, p *project.Project, query memory.Query) (Answer, error) {
	answer := Answer{Results: []memory.Hit{}, Caveat: caveat(p, nil)}
	if strings.TrimSpace(query.Text) == "" {
		return answer, errors.New("the query is empty")
	}
	if !memory.HasIndex(p) {
		return answer, nil
	}
	x, err := memory.Open(p)
	if err != nil {
		return answer, err
	}
	defer x.Close()
	facts, err := x.Facts()
	if err != nil {
		return answer, err
	}
	answer.Caveat = caveat(p, facts)
	embedder, id, err := e.model(p)
	answer.Semantic = !e.Lexical && err == nil && facts.HasModel(id)
	revision, _ := memory.NotesRevision(p) // the search omits notes that cannot be read
	key := fmt.Sprint(query.Text, query.Limit, query.Only, query.Mode, query.Weights, answer.Semantic, revision)
	hits, centroids := e.cached(facts.Generation(), key)
	if hits != nil {
		answer.Results = hits
		return answer, nil
	}
	if answer.Semantic {
		if err := addMeaning(ctx, x, embedder, centroids, &query); err != nil {
			answer.Semantic = false
			answer.Caveat = strings.TrimSpace(answer.Caveat + " Only words were matched: " + err.Error())
			key = ""
		}
	}
	if hits, err = x.Search(query); err != nil {
		return answer, err
	}
	answer.Results = append(answer.Results, hits...)
	e.keep(facts.Generation(), key, answer.Results, query.Centroids)
	return answer, nil
}

func addMeaning(ctx context.Context, x *memory.Index, embedder *embed.Embedder, centroids memory.Centroids,
	query *memory.Query) (err error) {
	if centroids == nil {
		if centroids, err = x.Centroids(); err != nil {
			return err
		}
	}
	vectors, err := embedder.Embed(ctx, []string{memory.InWords(words.Clip(query.Text, 2000))})
	if err == nil {
		query.Vector = memory.Quantise(vectors[0])
		query.Centroids = centroids
	}
	return err
}

func (e *Engine) cached(generation, key string) ([]memory.Hit, memory.Centroids) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if generation != e.generation {
		return nil, nil
	}
	return e.answers[key], e.centroids
}

func (e *Engine) keep(generation, key string, hits []memory.Hit, centroids memory.Centroids) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if generation != e.generation || e.answers == nil || len(e.answers) >= maxAnswers {
		e.generation = generation
		e.answers = map[string][]memory.Hit{}
	}
	e.answers[key], e.centroids = hits, centroids
}

func caveat(p *project.Project, facts memory.Facts) string {
	switch State(facts[stateFact]) {
	case Fresh:
		return ""
	case Building:
		return "The index is still being built."
	case Incomplete:
		return "Some files could not be indexed; the memory's status names them."
	}
	if !p.Scannable() {
		return "A home folder is not indexed."
	}
	return "The files are not indexed yet; chainguard_memory_init or `chainguard memory init` does that."
}

// SetupHint says how to enable search by meaning, or returns "" if the model is installed.
func SetupHint(p *project.Project) string {
	if embed.Installed(ModelOptions(p)) {
		return ""
	}
	return "Search matches words only. For search by meaning, in 50 languages, run: " + p.Command() + " memory setup"
}

// A Status describes the memory.
type Status struct {
	State State `json:"state"`
	memory.Counts
	Failed []string `json:"failed,omitempty"`

	// Model is "" while search is lexical.
	Model string `json:"model"`
}

// Status reports on the index without refreshing it.
func (e *Engine) Status(p *project.Project) (Status, error) {
	status := Status{State: Unbuilt, Counts: memory.NoCounts()}
	_, id, missing := e.model(p)
	if missing == nil {
		status.Model = cmp.Or(p.Config.Memory.Model, embed.DefaultModel)
	}
	if !memory.HasIndex(p) {
		return status, nil
	}
	x, err := memory.Open(p)
	if err != nil {
		return status, err
	}
	defer x.Close()
	facts, err := x.Facts()
	if err != nil {
		return status, err
	}
	status.State = cmp.Or(State(facts[stateFact]), Unbuilt)
	status.Failed = strings.FieldsFunc(facts[failedFact], func(r rune) bool { return r == '\n' })
	if status.Counts, err = x.Counts(); !facts.HasModel(id) {
		status.Unembedded = max(status.Unembedded, status.Files)
	}
	return status, err
}

// Text formats the status as a few lines.
func (s Status) Text() string {
	var counts []string
	for _, collection := range memory.Collections() {
		counts = append(counts, fmt.Sprintf("%s %d", collection, s.Documents[collection]))
	}
	text := fmt.Sprintf("Index: %s, %s\nDocuments: %s\nSearch: ", s.State, words.Count(s.Files, "file"), strings.Join(counts, ", "))
	switch {
	case s.Model == "":
		text += "lexical"
	case s.Unembedded > 0:
		text += fmt.Sprintf("lexical and by meaning (%s); %d yet to embed", s.Model, s.Unembedded)
	default:
		text += "lexical and by meaning (" + s.Model + ")"
	}
	if len(s.Failed) > 0 {
		text += "\nNot indexed:\n  " + words.Some(s.Failed, 10, "\n  ")
	}
	return text
}
