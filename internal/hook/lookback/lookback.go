// Package lookback answers questions about a project's past prompts and tool calls. It reads them
// from the client's transcripts, so that Chainguard need not keep a copy.
package lookback

import (
	"context"
	"errors"
	"os"
	"time"

	"chainguard/internal/hook/transcript"
	"chainguard/internal/project"
)

var errNotAllowed = errors.New("rules.record is off, so the client's transcripts are not read")

// walk visits what happened in the project within history.keep_days, in the transcripts whose path is wanted.
func walk(ctx context.Context, p *project.Project, wanted func(path string) bool, visit func(transcript.Entry)) error {
	if !p.Config.Rules.Record {
		return errNotAllowed
	}
	cutoff := time.Now().AddDate(0, 0, -p.Config.History.KeepDays)
	inProject := map[string]bool{}
	readIn := map[string]string{} // a forked session repeats the records of its parent
	for _, path := range transcript.Find(project.ClientHome(), p.Tree.Root, p.Identity()) {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(cutoff) || !wanted(path) {
			continue
		}
		err := readFile(path, func(entry transcript.Entry) {
			if _, checked := inProject[entry.Dir]; !checked {
				_, _, inProject[entry.Dir] = p.Locate(project.Resolve(entry.Dir))
			}
			first, seen := readIn[entry.ID]
			repeated := seen && first != path && entry.ID != ""
			if entry.Dir != "" && inProject[entry.Dir] && !repeated && !entry.Time.Before(cutoff) {
				readIn[entry.ID] = path
				visit(entry)
			}
		})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func readFile(path string, visit func(transcript.Entry)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = transcript.Read(file, visit)
	return err
}
