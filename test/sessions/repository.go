package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/hook/transcript"
)

// checkpointBranch is where the tool Entire keeps a repository's transcripts.
const checkpointBranch = "entire/checkpoints/v1"

// A source is a public repository with transcripts. Its labels are for one commit of checkpointBranch.
type source struct {
	name, commit string

	// heldOut is set for the repository that nothing may be tuned on. Only its totals are shown.
	heldOut bool
}

var sources = []source{
	{"ASRagab/optimize-anything", "59c2d616ac216e34640fd7bf710b93b2f73a0b65", true},
	{"bids-standard/bids-utils", "7c24b72f39645c6439507dd4fa6886c42e63986f", false},
	{"entireio/cli", "394f81fab87f71aa8938d91ff7a067c524ff344b", false},
	{"fogodev/ars-ui", "cdaafd61ca581fc17d0c7ff70b0153756b3233d3", false},
	{"PackmindHub/context-evaluator", "63679d4764ce74bb41f8e5794f6183d43ea9ee88", false},
}

// A repository is a local copy of a source. It is only read.
type repository struct {
	source
	gitDir string

	commits []commit // loaded by the first search for a base
}

// A recording is the longest copy of one session.
type recording struct {
	id, blob string
	size     int

	// checkpoints holds the id of every checkpoint with a copy. Commits name them in a trailer.
	checkpoints []string
}

func git(dir, input string, args ...string) (string, error) {
	command := exec.Command("git", append([]string{"-C", dir}, args...)...)
	command.Stdin = strings.NewReader(input)
	var problems bytes.Buffer
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w: %s", args[0], dir, err, bytes.TrimSpace(problems.Bytes()))
	}
	return string(output), nil
}

// openRepository recognises a known source by its commit. Any other repository is named after its folder.
func openRepository(folder string) (*repository, error) {
	gitDir, err := git(folder, "", "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	r := &repository{gitDir: strings.TrimSpace(gitDir)}
	for _, known := range sources {
		if _, err := git(folder, "", "cat-file", "-e", known.commit); err == nil {
			r.source = known
			return r, nil
		}
	}
	for _, branch := range []string{checkpointBranch, "origin/" + checkpointBranch} {
		if tip, err := git(folder, "", "rev-parse", "--verify", branch); err == nil {
			r.source = source{name: filepath.Clean(folder), commit: strings.TrimSpace(tip)}
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s has no branch %s, so it holds no transcripts", folder, checkpointBranch)
}

// recordings lists the sessions by id. Ids are random, so the first few are a fair sample.
func (r *repository) recordings() ([]recording, error) {
	listing, err := git(r.gitDir, "", "ls-tree", "-r", "--long", r.commit)
	if err != nil {
		return nil, err
	}
	var copies []recording
	var metadata strings.Builder
	for line := range strings.Lines(listing) {
		fields := strings.Fields(line) // mode, type, blob, size, path
		size, err := strconv.Atoi(fields[3])
		if err != nil || path.Base(fields[4]) != "full.jsonl" { // a missing file has no size
			continue
		}
		folders := strings.Split(fields[4], "/")
		copies = append(copies, recording{blob: fields[2], size: size, checkpoints: []string{folders[0] + folders[1]}})
		fmt.Fprintf(&metadata, "%s:%s/metadata.json\n", r.commit, path.Dir(fields[4]))
	}
	files, err := git(r.gitDir, metadata.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	byID := map[string]recording{}
	for _, found := range copies {
		var header string
		header, files, _ = strings.Cut(files, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			continue
		}
		found.id = gjson.Get(files[:size], "session_id").Str
		agent := gjson.Get(files[:size], "agent").Str
		files = files[size+1:]
		if agent == "Codex" || agent == "Gemini CLI" {
			continue
		}
		earlier := byID[found.id]
		checkpoints := slices.Concat(earlier.checkpoints, found.checkpoints)
		if earlier.size > found.size {
			found = earlier
		}
		found.checkpoints = checkpoints
		byID[found.id] = found
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b recording) int { return cmp.Compare(a.id, b.id) }), nil
}

// read returns a session's events as if it had taken place in the folder root.
func (r *repository) read(session recording, root string) ([]transcript.Entry, transcript.Skipped, error) {
	text, err := git(r.gitDir, "", "cat-file", "blob", session.blob)
	if err != nil {
		return nil, transcript.Skipped{}, err
	}
	var entries []transcript.Entry
	skipped, err := transcript.Read(strings.NewReader(relocate(text, root)), func(entry transcript.Entry) {
		entry.Session = session.id
		entries = append(entries, entry)
	})
	return entries, skipped, err
}

// relocate replaces the folder in which a session started with root, everywhere in its transcript.
func relocate(text, root string) string {
	_, rest, _ := strings.Cut(text, `"cwd":"`)
	recorded, _, _ := strings.Cut(rest, `"`)
	if recorded == "" {
		return text
	}
	var moved strings.Builder
	moved.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, recorded)
		moved.WriteString(before)
		if !found {
			return moved.String()
		}
		// "/work/app" is also the start of "/work/app-docs".
		if after == "" || strings.ContainsAny(after[:1], "/\\\"' ;:&)`") {
			moved.WriteString(filepath.ToSlash(root))
		} else {
			moved.WriteString(recorded)
		}
		text = after
	}
}
