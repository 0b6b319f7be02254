package wordcount

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// A Chapter is one part of a long text. If it has a file, its words are counted
// afresh; otherwise they are the agent's statement.
type Chapter struct {
	Name   string `json:"chapter"`
	Status string `json:"status"`
	Words  int    `json:"words"`
	File   string `json:"file"`
}

// Track stores a chapter's status. What is left out stays as it was, and a name that is a file is its file.
func Track(s *session.Session, name, status, file string, stated *int) error {
	if name = words.Line(s.Project.Redact(name), 200); name == "" {
		return errors.New("chapter is empty; give its number or title")
	}
	stored := note.Chapters.At(strings.ToLower(name))
	chapter := Chapter{Name: name}
	_ = json.Unmarshal([]byte(stored.Get(s)), &chapter) // a new chapter has nothing stored
	chapter.Status = status
	if stated != nil {
		chapter.Words = *stated
	}
	if path, err := inProject(s, name); err == nil && file == "" && IsText(path) {
		if _, err := os.Stat(s.Project.Tree.Abs(path)); err == nil {
			file = name
		}
	}
	if file != "" {
		var err error
		if chapter.File, err = inProject(s, file); err != nil {
			return err
		}
		if chapter.Words, err = countFile(s, chapter.File); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(chapter)
	if err != nil {
		return err
	}
	return s.DB.WriteNow(stored.Set(s, string(encoded)))
}

// Chapters returns the project's chapters, 2 before 10.
func Chapters(s *session.Session) ([]Chapter, error) {
	chapters := []Chapter{}
	stored, err := note.Chapters.All(s)
	for _, encoded := range stored {
		var chapter Chapter
		err = cmp.Or(err, json.Unmarshal([]byte(encoded), &chapter))
		chapters = append(chapters, chapter)
	}
	for i, chapter := range chapters {
		if chapter.File == "" {
			continue
		}
		if count, err := countFile(s, chapter.File); err == nil {
			chapters[i].Words = count
		} else {
			chapters[i].File += " (unreadable; an earlier count)"
		}
	}
	slices.SortFunc(chapters, func(a, b Chapter) int { return strings.Compare(sortKey(a.Name), sortKey(b.Name)) })
	return chapters, err
}

var number = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })

func sortKey(name string) string {
	return number().ReplaceAllStringFunc(strings.ToLower(name), func(digits string) string { return fmt.Sprintf("%010s", digits) })
}

// Progress sums chapters up in a line.
func Progress(chapters []Chapter) string {
	total := 0
	byStatus := map[string]int{}
	for _, chapter := range chapters {
		total += chapter.Words
		byStatus[chapter.Status]++
	}
	return fmt.Sprintf("%d of %s done, %d in review, %d in draft; %s.",
		byStatus["done"], words.Count(len(chapters), "chapter"), byStatus["review"], byStatus["draft"], words.Count(total, "word"))
}
