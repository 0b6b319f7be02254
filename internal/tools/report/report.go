// Package report draws a project's state as one HTML page that needs nothing
// beside it. Only the command line links it.
package report

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html"
	"html/template"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/rules"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

const (
	maxTasks  = 50
	maxEvents = 100
	maxItems  = 100
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
)

// A page is all that the template shows.
type page struct {
	Project  string
	Made     time.Time
	Problems []string

	Board     *board
	Tasks     []taskView
	TaskCount int
	Finished  int
	Instincts []rules.Summary
	Caught    caught
	Audit     *Audit
	Injected  injected
}

type taskView struct {
	*task.Receipt
	Updated time.Time

	// Diff is set for the latest verified tasks. MoreFiles counts those that it leaves out.
	Diff      []fileDiff
	MoreFiles int
}

// caught is what the checks found and the gate blocked, as far back as the history goes.
type caught struct {
	Counts map[string]int
	Latest []history.Event
	Total  int
}

// Render returns the page. A part that cannot be read is named on it, and the rest is shown. audit may be nil.
func Render(ctx context.Context, s *session.Session, audit *Audit) ([]byte, error) {
	p := &page{Project: filepath.Base(s.Project.Tree.Root), Made: time.Now(), Audit: audit}
	for _, gather := range []func(context.Context, *session.Session) error{p.readBoard, p.readTasks, p.readInstincts, p.readCaught, p.readInjected} {
		if err := gather(ctx, s); err != nil && !slices.Contains(p.Problems, err.Error()) {
			p.Problems = append(p.Problems, err.Error())
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return p.render(s.Project.Redact)
}

// withCode escapes a line of a receipt, and sets what it has in backticks as code.
func withCode(text string) template.HTML {
	quoted := regexp.MustCompile("(^|\\s\\(?)`([^`]+)`")
	return template.HTML(quoted.ReplaceAllString(template.HTMLEscapeString(text), "$1<code>$2</code>"))
}

func (p *page) render(redact func(string) string) ([]byte, error) {
	hash := sha256.Sum256([]byte(style))
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"style":     func() template.CSS { return template.CSS(style) },
		"styleHash": func() string { return base64.StdEncoding.EncodeToString(hash[:]) },
		"count":     words.Count,
		"number":    grouped,
		"when":      func(t time.Time) string { return t.Format("2006-01-02 15:04") },
		"some":      some,
		"withCode":  func(text string) template.HTML { return withCode(redact(text)) }, // tags would part a secret from its name
	}).Parse(pageSource + auditSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, p)
	return redactPage(out.String(), redact), err
}

// redactPage redacts the text and the attribute values of a page. The template has escaped
// every quote and angle bracket in them, so those that remain are markup.
func redactPage(markup string, redact func(string) string) []byte {
	var out bytes.Buffer
	head, body, _ := strings.Cut(markup, "</style>") // the style must keep its hash
	out.WriteString(head + "</style>")
	for body != "" {
		end := strings.IndexAny(body, `<>"`)
		if end < 0 {
			end = len(body) - 1
		}
		piece := body[:end]
		if text := html.UnescapeString(piece); redact(text) != text {
			piece = html.EscapeString(redact(text))
		}
		out.WriteString(piece + body[end:end+1])
		body = body[end+1:]
	}
	return out.Bytes()
}

func some(items []string) []string {
	if len(items) <= maxItems {
		return items
	}
	return append(items[:maxItems:maxItems], "and "+grouped(len(items)-maxItems)+" more")
}

func (p *page) readTasks(ctx context.Context, s *session.Session) error {
	tasks, err := task.Recent(s, -1)
	p.TaskCount = len(tasks)
	withDiff := 0
	for i, t := range tasks {
		if t.State == task.Finished {
			p.Finished++
		}
		if i >= maxTasks {
			continue
		}
		if err := t.Load(s); err != nil {
			return err
		}
		receipt, err := gate.ReceiptOf(ctx, s, t)
		if err != nil {
			p.Problems = append(p.Problems, "task "+t.ID+": "+err.Error())
			continue
		}
		view := taskView{Receipt: receipt, Updated: t.Updated}
		if receipt.Verification.IsCurrent() && withDiff < maxTasksWithDiff {
			view.Diff, view.MoreFiles = diffOf(ctx, s.Project.TreeAt(t.Worktree), t, receipt.Verification)
			withDiff++
		}
		p.Tasks = append(p.Tasks, view)
	}
	return err
}

func (p *page) readInstincts(_ context.Context, s *session.Session) error {
	library := rules.Load(s)
	err := library.CountUses()
	p.Instincts = library.Summaries()
	p.Problems = append(p.Problems, library.Problems...)
	return err
}

func (p *page) readCaught(_ context.Context, s *session.Session) error {
	events, err := history.List(s, history.Filter{Limit: -1,
		Kinds: []history.Kind{history.Found, history.Refused, history.Continued, history.Observed, history.Waived}})
	p.Caught = caught{Counts: map[string]int{}, Latest: events[:min(len(events), maxEvents)], Total: len(events)}
	for _, event := range events {
		p.Caught.Counts[string(event.Kind)]++
	}
	return err
}
