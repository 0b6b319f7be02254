package main

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/transcript"
)

const (
	maxCandidates = 150 // commits before a session that are compared with it
	maxCompared   = 40  // files that are compared
)

// redactionMark is what Entire puts in place of anything that looks like a secret.
const redactionMark = "REDACTED"

type commit struct {
	id, parent, checkpoint string

	// written is the author's date, which a rebase keeps.
	written time.Time
}

// knownFiles is what a transcript shows of files before it changes them, by path in the checkout.
// The content is nil for a file that did not exist.
type knownFiles map[string]*string

// filesAtStart collects the known files, up to the first event after which the tree is unknown.
func (c *checkout) filesAtStart(entries []transcript.Entry) knownFiles {
	known := knownFiles{}
	changed := map[string]bool{}
	for _, entry := range entries {
		if entry.Kind != event.AfterCall {
			continue
		}
		effect := c.effectOf(entry)
		if effect.unknown != "" {
			break
		}
		for _, change := range effect.moves {
			changed[change.from] = true
			changed[change.to] = true
		}
		path, inside := c.relative(entry.Call.Path)
		if _, seen := known[path]; seen || !inside || changed[path] || entry.Result.Failed {
			continue
		}
		if content, shown := contentBefore(entry); entry.Result.Created {
			known[path] = nil
		} else if shown && !strings.Contains(content, redactionMark) {
			known[path] = &content
		}
		changed[path] = entry.Call.Kind == event.FileEdit
	}
	return known
}

// contentBefore returns the content that a call found in its file, if the transcript shows all of it.
func contentBefore(entry transcript.Entry) (content string, shown bool) {
	if entry.FileContent != nil {
		return entry.FileContent(), true
	}
	if entry.Result.Original == nil {
		return "", false
	}
	// Some versions of the client record an empty string in place of a large file.
	content, _ = entry.Result.Original()
	return content, content != ""
}

// blobID returns git's name for a content, or "" for no file.
func blobID(content *string) string {
	if content == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(*content), *content)))
}

// findBase returns the commit that agrees with the most known files, or "" if none is old enough.
// The answer is kept in the folder cache.
func (r *repository) findBase(session recording, start time.Time, known knownFiles, cache string) (string, error) {
	paths := slices.Sorted(maps.Keys(known))
	paths = paths[:min(len(paths), maxCompared)]
	var blobs []string
	for _, path := range paths {
		blobs = append(blobs, blobID(known[path]))
	}
	question := fmt.Sprint(r.commit, session.id, start.Unix(), paths, blobs, maxCandidates)
	saved := filepath.Join(cache, blobID(&question))
	if answer, err := os.ReadFile(saved); err == nil && len(answer) > 0 {
		return string(answer), nil
	}
	candidates, err := r.candidates(session, start)
	if err != nil {
		return "", err
	}
	best, err := r.closest(candidates, paths, blobs)
	if err != nil {
		return "", err
	}
	return best, os.WriteFile(saved, []byte(best), 0o600)
}

// closest returns the first of the commits in which the most paths have the given blobs.
func (r *repository) closest(commits, paths, blobs []string) (string, error) {
	var questions strings.Builder
	for _, id := range commits {
		for _, path := range paths {
			fmt.Fprintf(&questions, "%s:%s\n", id, path)
		}
	}
	output, err := git(r.gitDir, questions.String(), "cat-file", "--batch-check=%(objectname)")
	if err != nil {
		return "", err
	}
	answers := strings.Split(output, "\n")
	best := ""
	bestScore := -1
	for i, id := range commits {
		score := 0
		for j, blob := range blobs {
			answer := answers[i*len(blobs)+j]
			if answer == blob || (blob == "" && strings.HasSuffix(answer, " missing")) {
				score++
			}
		}
		if score > bestScore {
			best = id
			bestScore = score
		}
	}
	return best, nil
}

// candidates lists the likeliest base first: the parent of the session's next commit,
// then its own earlier commits, then the newest commits of any branch.
func (r *repository) candidates(session recording, start time.Time) ([]string, error) {
	if err := r.loadCommits(); err != nil {
		return nil, err
	}
	var parents, own, others []string
	for _, c := range r.commits {
		isOwn := slices.Contains(session.checkpoints, c.checkpoint)
		switch {
		case c.written.After(start):
			if isOwn && c.parent != "" {
				parents = slices.Insert(parents, 0, c.parent)
			}
		case isOwn:
			own = append(own, c.id)
		case len(others) < maxCandidates:
			others = append(others, c.id)
		}
	}
	return slices.Concat(parents, own, others), nil
}

// loadCommits reads the project's commits, newest first.
func (r *repository) loadCommits() error {
	if r.commits != nil {
		return nil
	}
	log, err := git(r.gitDir, "", "log", "--exclude=*/entire/*", "--all", "-z",
		"--format=%H|%P|%at|%(trailers:key=Entire-Checkpoint,valueonly)")
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(log, "\x00"), "\x00") {
		fields := strings.SplitN(line, "|", 4)
		if len(fields) < 4 {
			continue
		}
		seconds, _ := strconv.ParseInt(fields[2], 10, 64) // git wrote it
		parent, _, _ := strings.Cut(fields[1], " ")
		checkpoint, _, _ := strings.Cut(fields[3], "\n")
		r.commits = append(r.commits, commit{id: fields[0], parent: parent, checkpoint: checkpoint, written: time.Unix(seconds, 0)})
	}
	slices.SortStableFunc(r.commits, func(a, b commit) int { return cmp.Compare(b.written.Unix(), a.written.Unix()) })
	return nil
}
