package task

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/task/session"
)

const (
	maxTitle = 100

	// maxTitleSource is how much of a prompt is read. It is far more than a title, so that no secret is cut before it is redacted.
	maxTitleSource = 4000
)

// NotePrompt keeps the start of what the user asked for, as the title of the work that follows.
// A reply such as "yes, go ahead" leaves the earlier title in place.
func NotePrompt(s *session.Session, prompt string) {
	if !s.Project.Config.Rules.Record {
		return
	}
	if title := titleOf(s.Project.Redact(words.Clip(withoutLeadingTags(prompt), maxTitleSource))); !isReply(title) {
		s.SetRequest(title)
	}
}

// NoteRequest records that the open task changed files for the latest prompt.
func (r Ref) NoteRequest(s *session.Session) []session.Op {
	title := s.Request()
	if title == "" {
		return nil
	}
	return []session.Op{r.do("INSERT OR IGNORE INTO entries SELECT id, ?3, ?4, ?5, ?6"+ofOpenTask,
		string(Prompt), ItemID(title), title, time.Now().UnixNano())}
}

// withoutLeadingTags drops what an editor puts before the prompt, such as <ide_selection>…</ide_selection>.
func withoutLeadingTags(prompt string) string {
	for {
		prompt = strings.TrimSpace(prompt)
		tag, _, _ := strings.Cut(prompt, ">")
		name, opens := strings.CutPrefix(tag, "<")
		_, rest, closes := strings.Cut(prompt, "</"+name+">")
		if !opens || !closes {
			return prompt
		}
		prompt = rest
	}
}

// titleOf returns the first line of a prompt. People type passwords into sentences, where redaction cannot
// recognise them, so words that may be one are left out as well.
func titleOf(prompt string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(prompt, "#*-> \t\r\n"), "\n")
	fields := strings.Fields(line)
	afterSecretName := false
	for i, field := range fields {
		word := strings.TrimFunc(field, func(r rune) bool { return strings.ContainsRune(".,;:!?()\"'`", r) })
		if afterSecretName && (slices.Contains([]string{"is", "=", "to", "was", "be"}, word) || strings.HasSuffix(fields[i-1], ":")) {
			fields = append(fields[:i], "…")
			break
		}
		isPlain := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
		if redact.Unusual(word) || (afterSecretName && !isPlain) {
			fields[i] = "…"
		}
		afterSecretName = afterSecretName || redact.NamesSecret(field)
	}
	return words.Line(strings.Join(fields, " "), maxTitle)
}

func isReply(title string) bool {
	const replies = "y yes yep yeah no ok okay sure please go ahead on do it that this continue proceed thanks thank you sounds looks good " +
		"lgtm fine try again both all and"
	known := strings.Fields(replies)
	said := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) })
	return !slices.ContainsFunc(said, func(word string) bool { return !slices.Contains(known, word) })
}
