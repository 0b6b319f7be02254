package undo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/copies"
)

// A Result says what was done, or in a dry run what would be. Paths are relative to the worktree.
type Result struct {
	Restored []string `json:"restored"`
	Removed  []string `json:"removed"`

	// Kept lists the files that still have some or all of the change, and Reasons says why for each.
	Kept    []string          `json:"kept"`
	Reasons map[string]string `json:"reasons"`

	// Seen lists the restored and removed files that no call named, so that the user may have changed them too.
	Seen []string `json:"seen"`

	// Diff is set in a dry run. It holds no secrets.
	Diff string `json:"diff,omitempty"`

	order Order
}

func (p *Plan) result() Result {
	r := Result{Restored: []string{}, Removed: []string{}, Kept: []string{}, Seen: []string{}, Reasons: map[string]string{}, order: p.order}
	slices.SortFunc(p.changes, func(a, b change) int { return strings.Compare(a.Path, b.Path) })
	var diffs []string
	for _, c := range p.changes {
		name := p.name(c.Path)
		if c.After.Exists() {
			r.Restored = append(r.Restored, name)
		} else {
			r.Removed = append(r.Removed, name)
		}
		if c.seen && !p.order.Redo {
			r.Seen = append(r.Seen, name)
		}
		if p.order.DryRun {
			diffs = append(diffs, p.diff(name, c)...)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.kept)) {
		r.Kept = append(r.Kept, p.name(path))
		r.Reasons[p.name(path)] = p.kept[path].Error()
	}
	r.Diff = strings.Join(diffs, "\n")
	return r
}

func (p *Plan) diff(name string, c change) (parts []string) {
	if c.Before.Exists() && c.After.Exists() && c.Before.Mode != c.After.Mode {
		parts = append(parts, fmt.Sprintf("%s: mode %v becomes %v", name, c.Before.Mode, c.After.Mode))
	}
	before, _ := p.content(c.Before) // the plan has read both
	after, _ := p.content(c.After)
	if c.Before.Version != c.After.Version && len(before)+len(after) > 0 {
		parts = append(parts, copies.Diff(name, copies.Side{Label: "now", Content: before}, copies.Side{Label: "after", Content: after},
			p.session.Project.Redact))
	}
	return parts
}

// Text describes the result, with at most limit names in each list.
func (r Result) Text(limit int) string {
	var lines []string
	add := func(done, planned string, names []string, remark string) {
		if r.order.DryRun {
			done = planned
		}
		if len(names) > 0 {
			lines = append(lines, done+" "+words.Some(names, limit, ", ")+remark+".")
		}
	}
	add("Restored", "Would restore", r.Restored, "")
	add("Removed", "Would remove", r.Removed, "")
	byReason := map[string][]string{}
	for _, name := range r.Kept {
		byReason[r.Reasons[name]] = append(byReason[r.Reasons[name]], name)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		add("Kept", "Would keep", byReason[reason], ": "+reason)
	}
	if len(byReason[errOverlap.Error()])+len(byReason[errNotRun.Error()]) > 0 {
		lines = append(lines, "The user can overwrite such a file by naming it and adding --force. What that replaces is saved.")
	}
	const onlySeen = "These changed while a command ran, so the user may have saved them too:"
	add(onlySeen, onlySeen, r.Seen, "")
	switch {
	case len(lines) == 0 && r.order.Redo:
		return "There is nothing to bring back."
	case len(lines) == 0:
		return "There is nothing to undo in the task that was last worked on. `chainguard undo --task ID` takes back an earlier one."
	case r.order.DryRun:
		lines = append(lines, r.Diff)
	case !r.order.Redo && len(r.Restored)+len(r.Removed) > 0:
		lines = append(lines, "`chainguard undo --redo` brings back what this replaced.")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
