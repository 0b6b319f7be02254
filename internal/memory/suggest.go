package memory

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/memory/terms"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/task"
)

const (
	maxRecalled = 5

	// recallFloor is the fraction of the best score that a hit needs in order to be suggested.
	recallFloor = 0.6

	// openingLength is the part of a prompt in which it states its request. What follows is mostly pasted or planned.
	openingLength = 300

	// maxBesideNames is how many of the best matches of its words may join what a prompt names.
	maxBesideNames = 2

	// fullCoverage is the share of a prompt's subject that a match must cover where most matches are coincidences.
	fullCoverage = 0.7

	// fewSubjects is the number of subject words that say too little, in a prompt that is about something else too.
	fewSubjects = 2
)

// A Prompt is a text for which nobody asked for a search.
type Prompt struct {
	Text string

	// FollowUp is set if the conversation already has a subject.
	FollowUp bool

	// Mode returns the mode of the open task.
	Mode func() string
}

// Suggest returns the hits that are worth showing for a prompt: the files and definitions that it names,
// and those that its words describe beyond doubt.
func Suggest(p *project.Project, prompt Prompt) ([]Hit, error) {
	return suggest(p, prompt, parseQuestion(prompt.Text))
}

// HasSubject reports whether a text has something to search for. It is false for small talk.
func HasSubject(text string) bool { return parseQuestion(text).hasSubject() }

// SuggestFor is like [Suggest] for a task's description, which always counts as a request about code.
func SuggestFor(p *project.Project, t *task.Task) ([]Hit, error) {
	q := parseQuestion(t.Description)
	q.aboutCode = true
	return suggest(p, Prompt{Text: t.Description, Mode: func() string { return t.Mode }}, q)
}

func suggest(p *project.Project, prompt Prompt, q *question) ([]Hit, error) {
	if !q.hasSubject() || !HasIndex(p) {
		return nil, nil
	}
	x, err := Open(p)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	_, _ = x.db.Exec("PRAGMA mmap_size=1073741824") // only an optimization: avoids copying pages
	return x.suggest(prompt, q)
}

func (x *Index) suggest(prompt Prompt, q *question) ([]Hit, error) {
	manner := mannerOf(prompt.Text)
	names := mentionsIn(prompt.Text)
	if prompt.FollowUp {
		names.files = slices.DeleteFunc(names.files, func(file *mention) bool { return !filekind.IsSource(file.name) })
		if manner.asks && manner.pointsBack { // the agent answers from what it has read
			names = mentions{}
		}
	}
	hits, err := x.mentioned(names)
	if err != nil {
		return nil, err
	}
	// A follow-up is seldom about a file that only shares a name with another.
	hits = slices.DeleteFunc(hits, func(hit Hit) bool { return prompt.FollowUp && hit.Score < 1 })
	found, err := x.searchInNamedLanguages(prompt, q)
	if err != nil {
		return nil, err
	}
	var notes []Hit
	named := len(hits) > 0
	described := (!named || len(prompt.Text) <= openingLength) && isDescribed(found, prompt, manner, q)
	for rank, hit := range found {
		switch {
		case !IsFile(hit.key):
			if hit.confident && !hit.Collection.IsCode() {
				notes = append(notes, hit)
			}
		case slices.ContainsFunc(hits, func(other Hit) bool { return other.key == hit.key }), hit.Score < recallFloor*found[0].Score:
		case described, named && hit.confident && rank < maxBesideNames:
			hits = append(hits, hit)
		}
	}
	return append(hits[:min(len(hits), maxRecalled-len(notes))], notes...), nil
}

// isDescribed reports whether a prompt's words lead to the best file that was found. In real sessions they
// seldom do in a follow-up, in a prompt about the routine around a change, or if that file is a test or a document.
func isDescribed(found []Hit, prompt Prompt, manner manner, q *question) bool {
	first := slices.IndexFunc(found, func(hit Hit) bool { return IsFile(hit.key) })
	if first < 0 {
		return false
	}
	best := found[first]
	subjects := 0
	for _, c := range q.concepts {
		if c.kind == subjectWord && !terms.IsRoutine(c.term) {
			subjects++
		}
	}
	small := q.sources < fewSources
	covers := func(hit Hit) bool { return hit.confident && (hit.coverage >= fullCoverage || small) }
	switch {
	case manner.pointsBack && (prompt.FollowUp || (subjects <= fewSubjects && (manner.asks || !q.aboutCode))):
		return false
	case manner.routine && (subjects == 0 || roleOf(best.key) != program), roleOf(best.key) == test && subjects <= 1:
		return false
	case prompt.FollowUp:
		return covers(best) && roleOf(best.key) == program && (q.aboutCode || small) && !manner.routine
	case manner.routine && (subjects <= fewSubjects || !q.aboutCode):
		return covers(best)
	}
	return slices.ContainsFunc(found[:min(len(found), 3)], func(hit Hit) bool {
		return covers(hit) || (hit.confident && roleOf(hit.key) == program && (hit.key == best.key || roleOf(best.key) == test))
	})
}

// A manner is how a prompt speaks, whatever its subject.
type manner struct {
	// asks is set for a question, but not for a request in the form of one.
	asks bool

	// pointsBack is set if it speaks of the agent, or of something that was said or done before.
	pointsBack bool

	// routine is set if it begins with a review, a commit or a failing check, whose files git or a run will show.
	routine bool
}

func mannerOf(text string) (m manner) {
	const firstWords = 12
	text = words.Clip(text, openingLength)
	all := terms.Words(text)
	requests, subjects := false, 0
	for i, word := range all {
		polite := i > 0 && (word == "you" || word == "we") && slices.Contains([]string{"can", "could", "would", "will"}, all[i-1])
		requests = requests || polite
		m.routine = m.routine || (i < firstWords && terms.IsRoutine(terms.Stem(word)))
		hasAntecedent := terms.IsPronoun(word) && subjects > fewSubjects
		m.pointsBack = m.pointsBack || (!polite && !hasAntecedent && terms.PointsBack(word, i == 0))
		if terms.IsKeyword(word) && !terms.IsFiller(terms.Stem(word)) {
			subjects++
		}
	}
	m.asks = !requests && strings.ContainsAny(text, "?？")
	return m
}
