package fixes

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"chainguard/internal/base/glob"
	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/words"
	"chainguard/internal/task"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const (
	// MaxOffers is how many earlier fixes one event may bring.
	MaxOffers = 2
	maxOffer  = 550
	maxLesson = 2000
)

// offer returns earlier fixes for failures, each once until the agent's context is compacted.
func (rec Recorder) offer(m memory, failures []Record) ([]string, error) {
	var offers []string
	var ops []session.Op
	shown := note.Shown(rec.Session, rec.Agent)
	for _, failure := range failures {
		earlier, err := m.query(`(signature = ? AND kind != ?2 AND (fix != '' OR lesson != '')) OR kind = ?2
			ORDER BY kind = ?2, lesson = '', id DESC`, failure.signature, kindLesson)
		if err != nil {
			return nil, err
		}
		for _, r := range earlier {
			key := "fix " + task.ItemID(r.Fix+r.Lesson)
			if len(offers) < rec.Offers && !shown[key] && r.fits(failure) {
				offers = append(offers, r.advice())
				ops = append(ops, note.MarkShown(rec.Session, rec.Agent, key))
				shown[key] = true
			}
		}
	}
	return offers, rec.Session.Write(ops...)
}

func (r Record) fits(failure Record) bool {
	if r.Kind != kindLesson {
		return !isGeneric(r.signature)
	}
	// A standalone lesson has the error's type as its message, and a file pattern as its subject.
	return ((r.Subject != "" && r.Message != "") || !isGeneric(r.signature)) && failure.isAbout(r.Subject, r.Message)
}

func (r Record) advice() string {
	text := fmt.Sprintf("Seen before (%s): %s", r.Date, words.Clip(cmp.Or(r.Message, r.Subject), 100))
	if r.Lesson != "" {
		text += "\n  Lesson: " + words.Clip(r.Lesson, maxOffer/2)
	}
	if r.Fix != "" {
		text += "\n  Fixed then: " + r.Fix
	}
	return words.Clip(text, maxOffer)
}

// isAbout reports whether an error fits a file pattern and a type, either of which may be empty.
func (r Record) isAbout(pattern, errorType string) bool {
	inFile := func(file string) bool {
		return strings.Contains(file, pattern) || doublestar.MatchUnvalidated(pattern, file) ||
			doublestar.MatchUnvalidated(pattern, path.Base(file))
	}
	mentioned := strings.FieldsFunc(r.files+" "+r.Subject+" "+r.Message,
		func(c rune) bool { return strings.ContainsRune(" \n:\"'(),", c) })
	return (pattern == "" || slices.ContainsFunc(append(lines(r.files), mentioned...), inFile)) &&
		strings.Contains(strings.ToLower(r.Kind+" "+r.Subject+" "+r.Message), strings.ToLower(errorType))
}

// A Lesson explains an error. It is also the parameters of the learn tool.
type Lesson struct {
	Resolution  string `json:"resolution" need:"true"`
	FilePattern string `json:"file_pattern"`
	ErrorType   string `json:"error_type" doc:"Words of the error; default: the latest"`
}

// Learn adds a lesson to the session's latest error that fits, or else keeps it by itself.
func Learn(s *session.Session, lesson Lesson) (string, error) {
	text := tidy(s.Project.Secrets(), lesson.Resolution, maxLesson+1)
	pattern := tidy(s.Project.Secrets(), lesson.FilePattern, maxMessage)
	errorType := tidy(s.Project.Secrets(), lesson.ErrorType, maxMessage)
	switch {
	case text == "":
		return "", errors.New("resolution is empty; say what fixed the error, and why")
	case len([]rune(text)) > maxLesson:
		return "", fmt.Errorf("resolution is longer than %d characters; give the cause and the fix in a few sentences", maxLesson)
	}
	if err := glob.Check(pattern); err != nil {
		return "", fmt.Errorf("file_pattern %q %w", pattern, err)
	}
	m, err := open(s)
	if err != nil {
		return "", err
	}
	defer m.release()
	records, err := m.query("kind != ? AND session = ? ORDER BY id DESC", kindLesson, s.ID)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(records, func(r Record) bool { return r.isAbout(pattern, errorType) }); i >= 0 {
		return "Learnt, for this error: " + cmp.Or(records[i].Message, records[i].Subject),
			m.Write(sqlite.Do("UPDATE errors SET lesson = trim(lesson || ' ' || ?1) WHERE id = ?2 AND instr(lesson, ?1) = 0",
				text, records[i].id))
	}
	return "Learnt. No error of this session fits, so it is kept by itself; chainguard_recall finds it.",
		m.Write(m.insert(s.Project.Tree.Root,
			Record{Kind: kindLesson, Subject: pattern, Message: errorType, signature: signature(errorType), Lesson: text}))
}

// Recall returns the errors that share most with a query, those with a fix first among equals.
func Recall(s *session.Session, query string, limit int) ([]Record, error) {
	terms := searchTerms(query)
	if len(terms) == 0 {
		return nil, errors.New("query has no words; give part of an error, a file or a command")
	}
	if !exists(s) {
		return nil, nil
	}
	m, err := open(s)
	if err != nil {
		return nil, err
	}
	defer m.release()
	records, err := m.query("true ORDER BY lesson = '', fix = '', id DESC")
	scores := map[int64]int{}
	seen := map[string]bool{}
	records = slices.DeleteFunc(records, func(r Record) bool {
		text := strings.ToLower(strings.Join([]string{r.Kind, r.Subject, r.Message, r.files, r.Fix, r.Lesson}, " "))
		for _, term := range terms {
			if strings.Contains(text, term) {
				scores[r.id]++
			}
		}
		repeated := seen[text]
		seen[text] = true
		return repeated || scores[r.id]*2 < len(terms)
	})
	slices.SortStableFunc(records, func(a, b Record) int { return scores[b.id] - scores[a.id] })
	return records[:min(limit, len(records))], err
}

// searchTerms prefers the distinctive words of a query, and takes any if it has none.
func searchTerms(query string) []string {
	const maxTerms = 40
	query = words.Clip(query, maxLesson)
	terms := slices.DeleteFunc(strings.Fields(signature(query)), isGeneric)
	if len(terms) == 0 {
		terms = strings.FieldsFunc(strings.ToLower(query), words.Separates)
	}
	return terms[:min(len(terms), maxTerms)]
}
