package branch

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

const fetchHistory = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"

// findCommits resolves the base, HEAD and their merge base. Its errors say what to fetch.
func (c *Change) findCommits(ctx context.Context, ref string) error {
	if c.tree.GitDir == "" {
		return errors.New("this folder is not a git repository, so there is no base to compare with")
	}
	c.Head = c.commit(ctx, "HEAD")
	base, end, _ := strings.Cut(strings.Replace(ref, "...", "..", 1), "..")
	if end != "" && c.commit(ctx, end) != c.Head {
		return fmt.Errorf("%q does not end at the commit that is checked out; check out %s first", ref, end)
	}
	c.Ref = base
	if c.Head == "" && base == "HEAD" {
		return nil // everything is new
	}
	if c.Tip = c.commit(ctx, base); c.Tip == "" {
		return fmt.Errorf("%q is not a commit of this repository; %s", base, c.howToFetch(ctx, base))
	}
	mergeBase, err := c.tree.Ask(ctx, "merge-base", c.Tip, "HEAD")
	c.Base = strings.TrimSpace(mergeBase)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case c.isShallow(ctx):
		return fmt.Errorf("this clone is too shallow to hold the merge base of %s and HEAD; %s", base, fetchHistory)
	}
	return fmt.Errorf("%s and HEAD have no commit in common, so there is no merge base", base)
}

// commit returns "" for a name that is no commit.
func (c *Change) commit(ctx context.Context, name string) string {
	id, err := c.tree.Ask(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return ""
	}
	return strings.TrimSpace(id)
}

func (c *Change) isShallow(ctx context.Context) bool {
	answer, _ := c.tree.Ask(ctx, "rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(answer) == "true"
}

func (c *Change) howToFetch(ctx context.Context, ref string) string {
	if c.commit(ctx, "origin/"+ref) != "" {
		return fmt.Sprintf("did you mean origin/%s?", ref)
	}
	shallow := c.isShallow(ctx)
	name := strings.TrimPrefix(ref, "origin/")
	// A clone of one branch does not create the remote's other branches unless it is told where to put them.
	refspec := fmt.Sprintf("origin %s:refs/remotes/origin/%s", name, name)
	isBranch := !strings.ContainsAny(name, "~^@: ") && strings.Trim(name, "0123456789abcdef") != ""
	switch {
	case shallow && isBranch:
		return fmt.Sprintf("this clone is shallow, so run `git fetch --unshallow %s` and compare with origin/%s, "+
			"or give actions/checkout `fetch-depth: 0`", refspec, name)
	case shallow:
		return "this clone is shallow, so " + fetchHistory
	case isBranch:
		return fmt.Sprintf("if it is a branch of origin, run `git fetch %s` and compare with origin/%s", refspec, name)
	}
	return "check its spelling, or fetch it"
}
