// Package indexer builds the memory's index, keeps it up to date, embeds it and
// answers questions with it. It links the parsers and the model, so no hook may import it.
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

// An Engine holds what is worth keeping between calls: the model, and the latest
// answers. The zero value is ready, and safe for concurrent use.
type Engine struct {
	// Lexical keeps a search from using the model.
	Lexical bool

	mutex    sync.Mutex
	embedder *embed.Embedder
	options  embed.Options

	// The cache is of one generation of one index.
	generation string
	centres    memory.Centres
	answers    map[string][]memory.Hit

	checked check

	// embedding is set while there may be something to embed.
	embedding atomic.Bool
}

// A check is the latest refresh that ran to its end.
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

// signal changes when the hooks have seen an edit, or a note has changed. It
// costs far less than asking git.
func signal(s *session.Session) string {
	edited, _ := task.LastChange(s) // without a signal, the next regular check finds the change
	revision, _ := memory.NotesRevision(s.Project)
	return fmt.Sprint(s.Project.Tree.Root, edited.UnixMilli(), revision, memory.HasIndex(s.Project), s.Project.Config.Memory)
}

// refreshIfDue refreshes after a signal, or if the last check is older than rest says.
func (e *Engine) refreshIfDue(ctx context.Context, s *session.Session, o Options, rest func(took time.Duration) time.Duration) (ran bool, err error) {
	now := check{signal: signal(s), at: time.Now()}
	e.mutex.Lock()
	last := e.checked
	e.mutex.Unlock()
	if now.signal == last.signal && time.Since(last.at) < rest(last.took) {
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

// patience is how long a question waits for the index to catch up.
const patience = 2 * time.Second

// CatchUp refreshes for a moment before a question. Where asking git is slow,
// questions in quick succession share one check.
func (e *Engine) CatchUp(ctx context.Context, s *session.Session) error {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := e.refreshIfDue(limited, s, Options{}, func(took time.Duration) time.Duration {
		return min(10*(took-10*time.Millisecond), patience)
	})
	if limited.Err() != nil {
		return ctx.Err()
	}
	return err
}

// Tend is one round of background work. It ends in time to notice edits.
func (e *Engine) Tend(ctx context.Context, s *session.Session) error {
	started := time.Now()
	ran, err := e.refreshIfDue(ctx, s, Options{Background: true, Impatient: true}, func(took time.Duration) time.Duration {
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
	err = e.Embed(limited, s.Project, Options{Background: true, Impatient: true})
	if e.embedding.Store(limited.Err() != nil); limited.Err() != nil {
		return nil
	}
	return err
}

// maxAnswers bounds the cache of answers.
const maxAnswers = 100

// An Answer is what a question found.
type Answer struct {
	Results []memory.Hit `json:"results"`

	// Semantic is false if only the words were matched.
	Semantic bool `json:"semantic"`

	// Caveat says why results may be missing.
	Caveat string `json:"caveat,omitempty"`
}

// Search answers from the index as it is, by meaning too if there are vectors.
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
	revision, _ := memory.NotesRevision(p) // notes that cannot be read are not shown
	key := fmt.Sprint(query.Text, query.Limit, query.Only, query.Mode, query.Weights, answer.Semantic, revision)
	hits, centres := e.cached(facts.Generation(), key)
	if hits != nil {
		answer.Results = hits
		return answer, nil
	}
	if answer.Semantic {
		if err := addMeaning(ctx, x, embedder, centres, &query); err != nil {
			answer.Semantic, answer.Caveat, key = false, strings.TrimSpace(answer.Caveat+" Only words were matched: "+err.Error()), ""
		}
	}
	if hits, err = x.Search(query); err != nil {
		return answer, err
	}
	answer.Results = append(answer.Results, hits...)
	e.keep(facts.Generation(), key, answer.Results, query.Centres)
	return answer, nil
}

func addMeaning(ctx context.Context, x *memory.Index, embedder *embed.Embedder, centres memory.Centres, query *memory.Query) (err error) {
	if centres == nil {
		if centres, err = x.Centres(); err != nil {
			return err
		}
	}
	vectors, err := embedder.Embed(ctx, []string{memory.InWords(words.Clip(query.Text, 2000))})
	if err == nil {
		query.Vector = memory.Quantise(vectors[0])
		query.Centres = centres
	}
	return err
}

func (e *Engine) cached(generation, key string) ([]memory.Hit, memory.Centres) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if generation != e.generation {
		return nil, nil
	}
	return e.answers[key], e.centres
}

func (e *Engine) keep(generation, key string, hits []memory.Hit, centres memory.Centres) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if generation != e.generation || e.answers == nil || len(e.answers) >= maxAnswers {
		e.generation = generation
		e.answers = map[string][]memory.Hit{}
	}
	e.answers[key], e.centres = hits, centres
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

// SetupHint says how to get search by meaning, or is "" if the model is there.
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

// Status reads the index as it is.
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

// Text is the status in a few lines.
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
