package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// A repository is the checkout as the user sees it: no hook hears of these commands.
type repository struct {
	dir string
	env []string
}

func (r repository) run(program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = r.dir, r.env, &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(output), err
}

func (r repository) git(args ...string) (string, error) { return r.run("git", args...) }

// commits lists a range along its first parents, oldest first.
func (r repository) commits(span string) ([]string, error) {
	list, err := r.git("rev-list", "--first-parent", "--reverse", span, "--")
	if err == nil && list == "" {
		err = fmt.Errorf("%s holds no commit", span)
	}
	return strings.Fields(list), err
}

// detach checks out a commit, and returns the way back.
func (r repository) detach(commit string) (func() error, error) {
	dirty, statusErr := r.git("status", "--porcelain")
	branch, branchErr := r.git("branch", "--show-current")
	head, headErr := r.git("rev-parse", "HEAD")
	if err := cmp.Or(statusErr, branchErr, headErr); err != nil {
		return nil, err
	} else if dirty != "" {
		return nil, errors.New("the checkout has changes, which the replay would overwrite:\n" + dirty)
	}
	_, err := r.git("checkout", "--quiet", "--detach", commit)
	return func() error {
		_, addErr := r.git("add", "--all") // so that a broken-off turn's new files go too
		_, err := r.git("checkout", "--quiet", "--force", strings.TrimSpace(cmp.Or(branch, head)))
		return errors.Join(addErr, err)
	}, err
}

// A change is what a commit does to one file. Only a rename's paths differ.
type change struct {
	status                       byte
	from, path                   string
	oldMode, newMode, old, fresh string
}

func (r repository) changes(commit string) ([]change, error) {
	raw, err := r.git("diff-tree", "-r", "-z", "--find-renames", commit+"^", commit)
	var changes []change
	for records := strings.Split(raw, "\x00"); len(records) > 1; records = records[2:] {
		entry := strings.Fields(records[0][1:]) // two modes, two objects, a status
		c := change{oldMode: entry[0], newMode: entry[1], old: entry[2], fresh: entry[3], status: entry[4][0], from: records[1]}
		if c.status == 'R' {
			records = records[1:]
		}
		c.path = records[1]
		changes = append(changes, c)
	}
	return changes, err
}
