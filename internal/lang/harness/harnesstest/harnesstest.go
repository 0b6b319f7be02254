// Package harnesstest makes jobs for the tests of a harness, in the way that the verifier does.
package harnesstest

import (
	"testing"
	"time"

	"chainguard/internal/lang/harness"
	"chainguard/internal/project"
	"chainguard/internal/project/replica"
)

// Job returns a job that runs a command in the tree at root itself.
func Job(t testing.TB, root, command string) *harness.Job {
	t.Helper()
	root = project.Resolve(root)
	return &harness.Job{
		Root: root, Origin: root, Command: command, Dir: ".", Scratch: t.TempDir(), Cache: t.TempDir(), Timeout: 5 * time.Minute,
	}
}

// InCopy returns the same job in a new copy that the harness has prepared, and the copy.
func InCopy(t testing.TB, h harness.Harness, job *harness.Job) (*harness.Job, *replica.Copy) {
	t.Helper()
	area, err := replica.Open(job.Origin)
	must(t, err)
	t.Cleanup(area.Close)
	listing, err := replica.List(t.Context(), job.Origin)
	must(t, err)
	tree, err := area.Copy(t.Context(), listing.Entries)
	must(t, err)
	moved := *job
	moved.Root = tree.Root
	moved.Scratch = t.TempDir()
	moved.Cache = t.TempDir()
	if h.Prepare != nil {
		must(t, h.Prepare(t.Context(), &moved))
	}
	return &moved, tree
}

// Put replaces a file in a copy. Empty content removes it.
func Put(t testing.TB, tree *replica.Copy, path, content string) {
	t.Helper()
	must(t, tree.Put(path, replica.File{Exists: content != "", Content: []byte(content)}))
}

// Run runs a job with a new scratch folder.
func Run(t testing.TB, h harness.Harness, job *harness.Job) *harness.Report {
	t.Helper()
	job.Scratch = t.TempDir()
	report, err := h.Run(t.Context(), job)
	must(t, err)
	return report
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
