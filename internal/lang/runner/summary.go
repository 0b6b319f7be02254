package runner

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

const (
	maxFailures = 20
	maxText     = 200
	maxDigits   = 9 // a longer number counts no tests
)

// A summary is what one runner's lines in an output add up to.
type summary struct {
	// count is the number of summaries that were found.
	count int

	passed, failed, skipped int
	failures                []Failure

	// passes names tests that passed, and moreFailures those that failed after failures was full.
	passes, moreFailures []string

	// ran is set if a test was executed. Go says so without counting.
	ran bool

	// broken names a failure that is not a test's, such as a compile error.
	broken string

	// filtered says that the runner left tests out.
	filtered string

	// incomplete is set if a line is missing that could have reported a failure.
	incomplete bool

	// failedAsEmpty is set if the runner failed only because there was no test.
	failedAsEmpty bool

	// final is set if the summary is a verdict on the whole run, printed at its end.
	final bool

	// concluded is set if a task runner has given such a verdict on all of its tasks.
	concluded bool

	// onlyChoresFailed is set if that verdict blames a failing exit status on tasks that run no tests.
	onlyChoresFailed bool

	// openEnded is set if the last lines would not reveal an earlier failure.
	openEnded bool
}

func (s summary) isRed() bool { return s.failed > 0 || s.broken != "" }

func (s *summary) record(passed, failed, skipped int) {
	s.add(summary{count: 1, passed: passed, failed: failed, skipped: skipped, ran: passed+failed > 0})
}

func (s *summary) add(other summary) {
	s.count += other.count
	s.passed += other.passed
	s.failed += other.failed
	s.skipped += other.skipped
	s.failures = append(s.failures, other.failures...)
	s.passes = append(s.passes, other.passes...)
	s.moreFailures = append(s.moreFailures, other.moreFailures...)
	s.ran = s.ran || other.ran
	s.final = s.final || other.final
	s.broken = cmp.Or(s.broken, other.broken)
	s.filtered = cmp.Or(s.filtered, other.filtered)
	s.incomplete = s.incomplete || other.incomplete
	s.failedAsEmpty = s.failedAsEmpty || other.failedAsEmpty
	s.openEnded = s.openEnded || other.openEnded
}

// fail records a failure, with the first place and message in the lines that follow it.
func (s *summary) fail(name string, details []string) {
	if len(s.failures) >= maxFailures {
		s.moreFailures = append(s.moreFailures, strings.TrimSpace(name))
		return
	}
	failure := Failure{Name: strings.TrimSpace(name)}
	for _, line := range details {
		file, number, rest := locate(line)
		if failure.File == "" && !words.ContainsAny(line, "node_modules", "node:", "site-packages", "/vendor/") {
			failure.File = file
			failure.Line = number
		}
		if text := strings.TrimSpace(line); failure.Message == "" && !strings.HasPrefix(text, "at ") {
			failure.Message = rest
		}
	}
	s.failures = append(s.failures, failure)
}

// block returns the lines after line i, up to the next that ends accepts.
func block(lines []string, i int, ends func(string) bool) []string {
	rest := lines[i+1 : min(len(lines), i+60)]
	if end := slices.IndexFunc(rest, ends); end >= 0 {
		return rest[:end]
	}
	return rest
}

func startsWith(prefixes ...string) func(string) bool {
	return func(line string) bool {
		line = strings.TrimSpace(line)
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	}
}

// locate finds the first "file.ext:line" in a line, and returns the text after
// it. Where there is none, the text is the whole line.
func locate(line string) (file string, number int, text string) {
	for word := range strings.FieldsSeq(line) {
		place, isURL := strings.CutPrefix(strings.Trim(word[strings.LastIndexByte(word, '(')+1:], `)'",`), "file://")
		if plain, err := url.PathUnescape(place); isURL && err == nil {
			place = plain
			if len(plain) > 3 && plain[0] == '/' && plain[2] == ':' { // file:///C:/shop
				place = plain[1:]
			}
		}
		parts := strings.Split(place, ":")
		for i := 1; i < len(parts); i++ {
			if isNumber(parts[i]) && languages.For(parts[i-1]).Has(languages.TestRunner) {
				number, _ = strconv.Atoi(parts[i])
				_, text, _ = strings.Cut(line, word)
				return strings.Join(parts[:i], ":"), number, strings.TrimSpace(text)
			}
		}
	}
	return "", 0, strings.TrimSpace(line)
}

// withoutSpacedRoot makes paths relative where the project's own would not be read as one word.
func withoutSpacedRoot(output, root string) string {
	if !strings.ContainsAny(root, " (") {
		return output
	}
	return strings.NewReplacer(root+string(filepath.Separator), "./", filepath.ToSlash(root)+"/", "./").Replace(output)
}

// A tally maps the words of a summary line to their numbers.
type tally map[string]int

// numbersBefore reads "3 passed, 1 failed"; numbersAfter reads "Passed: 3, Failed: 1".
func numbersBefore(line string) tally { return readTally(line, 1) }
func numbersAfter(line string) tally  { return readTally(line, -1) }

// leadingCount splits a line such as " 3 pass" into its number and the rest.
func leadingCount(line string) (n int, rest string, ok bool) {
	number, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	if !isNumber(number) || len(number) > maxDigits {
		return 0, "", false
	}
	n, _ = strconv.Atoi(number)
	return n, strings.TrimSpace(rest), true
}

// hasCount reports whether one of the lines is a number followed by what.
func hasCount(lines []string, what string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		_, rest, _ := leadingCount(line)
		return rest == what
	})
}

func readTally(line string, offset int) tally {
	words := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return strings.ContainsRune(" \t,;:|()=", r) })
	counts := tally{}
	for i, word := range words {
		if n, err := strconv.Atoi(strings.TrimSuffix(word, ".")); err == nil && i+offset >= 0 && i+offset < len(words) {
			counts[words[i+offset]] += n
		}
	}
	return counts
}

func (t tally) sum(words ...string) int {
	total := 0
	for _, word := range words {
		total += t[word]
	}
	return total
}

// CleanLines splits output into lines as a terminal would show them.
func CleanLines(output string) []string {
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimRight(stripEscapes(line), " \r\n")
		lines = append(lines, line[strings.LastIndexByte(line, '\r')+1:])
	}
	return lines
}

func stripEscapes(line string) string {
	before, after, found := strings.Cut(line, "\x1b")
	if !found {
		return line
	}
	var out strings.Builder
	for ; found; before, after, found = strings.Cut(after, "\x1b") {
		out.WriteString(before)
		var end int
		switch {
		case strings.HasPrefix(after, "["):
			end = 2 + strings.IndexFunc(after[1:], func(r rune) bool { return r >= '@' && r <= '~' })
		case strings.HasPrefix(after, "]"):
			end = strings.IndexAny(after, "\a\x1b")
			if end >= 0 && after[end] == '\a' {
				end++
			}
		case strings.HasPrefix(after, "("):
			end = 2
		default:
			end = 1
		}
		after = after[max(0, min(end, len(after))):]
	}
	return out.String() + before
}

// tidy limits the failures, drops repeats and makes their paths relative.
func tidy(failures []Failure, root string) []Failure {
	var kept []Failure
	for _, f := range failures {
		if rel, inside := within(root, f.File); inside && filepath.IsAbs(f.File) {
			f.File = rel
		}
		f.File = clip(strings.TrimPrefix(f.File, "./"))
		f.Name = clip(f.Name)
		f.Message = clip(f.Message)
		if len(kept) < maxFailures && !slices.Contains(kept, f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// clip redacts first: half a secret is no longer recognised.
func clip(text string) string {
	text = redact.Text(text)
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}
