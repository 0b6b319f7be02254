package report

import (
	"context"
	"strconv"
	"time"

	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const (
	// charactersPerToken is the usual rule of thumb; Claude's tokenizer is not public.
	charactersPerToken = 4

	daysDrawn            = 30
	barPitch, tallestBar = 10, 60
)

// injected is the text that hooks gave the model.
type injected struct {
	Characters, Tokens, PerToken int
	Days                         []day
	Peak                         int
}

// A day is one bar of the chart.
type day struct {
	Date         string
	Tokens       int
	X, Y, Height int
}

func tokens(characters int) int { return (characters + charactersPerToken - 1) / charactersPerToken }

func (p *page) readInjected(_ context.Context, s *session.Session) error {
	byDate, err := note.Injected.All(s)
	p.Injected = chart(byDate, p.Made)
	return err
}

func chart(byDate map[string]int, today time.Time) injected {
	in := injected{PerToken: charactersPerToken}
	for _, characters := range byDate {
		in.Characters += characters
	}
	in.Tokens = tokens(in.Characters)
	for i := range daysDrawn {
		date := today.AddDate(0, 0, i+1-daysDrawn).Format(time.DateOnly)
		in.Days = append(in.Days, day{Date: date, Tokens: tokens(byDate[date]), X: i * barPitch})
		in.Peak = max(in.Peak, in.Days[i].Tokens)
	}
	for i := range in.Days {
		d := &in.Days[i]
		d.Height = max(1, d.Tokens*tallestBar/max(1, in.Peak))
		d.Y = tallestBar - d.Height
	}
	return in
}

// grouped writes 12345 as 12,345.
func grouped(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}
