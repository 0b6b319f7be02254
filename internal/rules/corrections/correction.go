package corrections

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// cues is the table of phrases; its header explains the notation.
//
//go:embed cues.txt
var cues string

// These say how much of a prompt is read. A correction comes first; what
// follows at length is a pasted log or a specification.
const (
	openingLength    = 700
	openingSentences = 3
)

// IsCorrection reports whether a prompt tells the agent that it did something
// wrong or must work differently. phrases are the user's own cues.
func IsCorrection(prompt string, phrases []string) bool {
	prompt = strings.TrimSpace(prompt)
	if strings.HasPrefix(prompt, "/") {
		return false
	}
	text := ownWords(strings.ToValidUTF8(prompt[:min(len(prompt), 8*openingLength)], ""))
	occurs := func(phrase string) bool { return phrase != "" && strings.Contains(text, strings.ToLower(phrase)) }
	if slices.ContainsFunc(phrases, occurs) {
		return true
	}
	newTask := false
	opening := sentences(text[:min(len(text), openingLength)])
	for _, sentence := range opening[:min(len(opening), openingSentences)] {
		verdict := judge(sentence)
		if verdict == "yes" || (verdict == "order" && !newTask) {
			return true
		}
		newTask = newTask || verdict == "task"
	}
	return false
}

// ownWords returns the text in lower case, without code and quotations.
func ownWords(text string) string {
	text = strings.NewReplacer("’", "'", "“", `"`, "”", `"`, "„", `"`, "「", `"`, "」", `"`).Replace(strings.ToLower(text))
	for _, fence := range []string{"```", "`", `"`} {
		parts := strings.Split(text, fence)
		for i := 1; i < len(parts); i += 2 {
			if i < len(parts)-1 || fence == "```" {
				parts[i] = " x "
			}
		}
		text = strings.Join(parts, "")
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(line, ">") })
	return strings.Join(lines, "\n")
}

// sentences splits text into sentences, each written as words between single spaces.
// A comma counts as a word. Each starts with "^", and ends with "?" for a question or else "$".
func sentences(text string) (found []string) {
	var sentence strings.Builder
	end := func(mark string) {
		if words := strings.Fields(sentence.String()); len(words) > 0 {
			found = append(found, " ^ "+strings.Join(words, " ")+" "+mark+" ")
		}
		sentence.Reset()
	}
	// What follows a "but" is judged apart from the courtesy before it.
	text = strings.NewReplacer("!?", "?", ", but ", ". ", ", aber ", ". ", "，但是", "。", "，不过", "。").Replace(text)
	for i, r := range text {
		switch {
		case r == '?' || r == '？':
			end("?")
		case strings.ContainsRune("!\n。！", r), r == '.' && (i+1 == len(text) || text[i+1] <= ' '):
			end("$")
		case strings.ContainsRune(",;:，、；：—–", r), r == '-' && i > 0 && text[i-1] == ' ' && strings.HasPrefix(text[i:], "- "):
			sentence.WriteString(" , ")
		case r == '\'':
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-':
			sentence.WriteRune(r)
		default:
			sentence.WriteByte(' ')
		}
	}
	end("$")
	return found
}

// judge returns the first word of the table's first line that fits, or "".
func judge(sentence string) string {
	sentence = withoutFillers(sentence)
	for line := range strings.Lines(cues) {
		verdict, cue, _ := strings.Cut(strings.TrimSpace(line), " ")
		if verdict != "#" && cue != "" && fits(sentence, cue) {
			return verdict
		}
	}
	return ""
}

func withoutFillers(sentence string) string {
	for _, filler := range strings.Fields("ok okay oh ugh hmm hm hey wait and but also well please bitte äh aber und halt ,") {
		if rest, ok := strings.CutPrefix(sentence, " ^ "+filler+" "); ok {
			return withoutFillers(" ^ " + rest)
		}
	}
	return sentence
}

// fits reports whether the cue's parts occur in order, each in one of its spellings.
func fits(sentence, cue string) bool {
	for part := range strings.SplitSeq(cue, " ... ") {
		end := -1
		for spelling := range strings.SplitSeq(part, "|") {
			if at := find(sentence, spelling); at >= 0 && (end < 0 || at < end) {
				end = at
			}
		}
		if end < 0 {
			return false
		}
		sentence = sentence[end:]
	}
	return true
}

// find returns where a spelling ends, or -1. Latin letters match only as whole words.
func find(sentence, spelling string) int {
	first, _ := utf8.DecodeRuneInString(spelling)
	last, _ := utf8.DecodeLastRuneInString(spelling)
	for from := 0; ; {
		at := strings.Index(sentence[from:], spelling)
		if at < 0 {
			return -1
		}
		start, end := from+at, from+at+len(spelling)
		startsWord := first > unicode.MaxLatin1 || strings.HasSuffix(sentence[:start], " ")
		endsWord := last > unicode.MaxLatin1 || strings.HasPrefix(sentence[end:], " ")
		if startsWord && endsWord {
			return end
		}
		from = start + 1
	}
}
