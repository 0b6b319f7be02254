package keep

import (
	"bytes"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/shell"
)

// authorOf says how sure it is that the call made a change. The user can save a file at any moment,
// so a change counts as made only if the call points at the file or the file is plainly a program's output.
func (r *recorder) authorOf(step journal.Step, content []byte) journal.Author {
	named := step.Author == journal.Made || r.inNamedFolder(step.Path)
	likely, observed := r.outcome.Likely[step.Path]
	if !observed {
		likely = r.outcome.Rewrites // only its mode or its line ends changed
	}
	file, _ := project.Within(r.call.Root, step.Path)
	if step.Author == journal.Doubtful {
		likely = r.pointsAt(file, false) // an ignored file, which was copied in case
	}
	likely = likely || (r.outcome.Rewrites && !r.outcome.Late && r.wasWiped(step, file, observed))
	created := !step.Before.Exists()
	isProgram := step.After.Mode&0o100 != 0 && textfile.IsBinary(content)
	switch {
	case r.outcome.Late && (len(r.call.Asked) > 0 || !likely):
		return journal.Doubtful
	case r.outcome.Late:
		return journal.Seen
	case named, filekind.IsLock(file), created && (isProgram || filekind.IsByProduct(file) || filekind.IsReport(file)):
		return journal.Made
	case !likely:
		return journal.Doubtful
	case r.pointsAt(file, created):
		return journal.Made
	}
	return journal.Seen
}

// wasWiped reports whether a file was deleted, or put back to what is committed.
// Saving a file does neither, and undoing either takes nothing away.
func (r *recorder) wasWiped(step journal.Step, file string, observed bool) bool {
	if !step.After.Exists() {
		return true
	}
	if !observed || r.outcome.After == nil {
		return false
	}
	_, uncommitted := r.outcome.After.Entries()[file]
	commit, _ := r.outcome.Before.CommitOf(file)
	commitNow, _ := r.outcome.After.CommitOf(file)
	return !uncommitted && commit != "" && commit == commitNow
}

// pointsAt reports whether the command names a file that it creates, or its inline script names one that it changes.
// An existing file among the arguments may only be read.
func (r *recorder) pointsAt(file string, created bool) bool {
	isName := func(word string) bool { return word == file || strings.HasSuffix(word, "/"+file) }
	separates := func(c rune) bool { return words.Separates(c) && !strings.ContainsRune("./-", c) }
	if !slices.ContainsFunc(strings.FieldsFunc(r.outcome.Command, separates), isName) {
		return false
	}
	isGivenIt := func(step shell.Step) bool { return slices.ContainsFunc(step.Args, isName) }
	return created || !slices.ContainsFunc(r.outcome.Script.Steps, isGivenIt)
}

// sameText reports whether a file's bytes may be the text that the client reports, which it has decoded and given LF line ends.
func sameText(raw, reported []byte) bool {
	plain := func(text []byte) []byte { return bytes.ReplaceAll(textfile.Decode(text), []byte("\r\n"), []byte("\n")) }
	return len(reported) == 0 || bytes.ContainsRune(reported, '\uFFFD') || bytes.Equal(plain(raw), plain(reported))
}
