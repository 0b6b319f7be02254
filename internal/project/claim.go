package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// A claim ties a state folder to one project. The folder keeps its name when the project moves.
// The claim is filed under the project's current path, so the usual lookup reads one file.
type claim struct {
	Owner fingerprint `json:"owner"`

	// State is the name of the folder under projects/.
	State string `json:"state"`

	// Worktrees holds the last known root of each worktree, by the id of its git directory.
	Worktrees map[string]string `json:"worktrees"`

	// Former lists the project's earlier identities.
	Former []string `json:"former,omitempty"`

	// Moves are those that the database has yet to follow.
	Moves []Move `json:"moves,omitempty"`

	file string
}

func (p *Project) claimsDir() string { return filepath.Join(p.Home, "claims") }

func (p *Project) claimPath(identity string) string {
	return filepath.Join(p.claimsDir(), stateName(identity)+".json")
}

func readClaim(file string) (c claim, found bool) {
	c.file = file
	encoded, err := os.ReadFile(file)
	found = err == nil && json.Unmarshal(encoded, &c) == nil && filepath.IsLocal(c.State)
	return c, found
}

func (c claim) save() error {
	encoded, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return textfile.Write(c.file, encoded, 0o600)
}

func (p *Project) stateDir(name string) string { return filepath.Join(p.Home, "projects", name) }

// hasState reports whether anything is stored about the project that was last seen at identity.
func (p *Project) hasState(identity string) bool {
	if c, found := readClaim(p.claimPath(identity)); found {
		return textfile.Exists(p.stateDir(c.State))
	}
	return textfile.Exists(p.stateDir(stateName(identity)))
}

// findState sets the project's state folder.
func (p *Project) findState() {
	owner := fingerprintOf(p.identity, p.Tree.GitDir != "")
	c, found := readClaim(p.claimPath(p.identity))
	if !found || c.Owner != owner || c.Worktrees[worktreeID(p.Tree.GitDir)] != p.Tree.Root {
		c = p.renewClaim(owner)
	}
	p.claim = c
	p.Tree.StateDir = p.stateDir(c.State)
}

// renewClaim returns the claim of a project that is new, has moved or has a new worktree.
// If it cannot be saved, the next process comes to the same result.
func (p *Project) renewClaim(owner fingerprint) claim {
	writable := !p.Tree.ReadOnly
	if writable {
		unlock, err := p.lockClaims()
		if writable = err == nil; writable {
			defer unlock()
		}
	}
	others := p.readClaims(writable)
	earlier, found := findClaim(others, owner)
	if !found {
		earlier = claim{Owner: owner, State: p.freeStateName(others, owner)}
	}
	c := earlier
	c.Owner = owner
	c.file = p.claimPath(owner.Path)
	c.Worktrees = map[string]string{}
	maps.Copy(c.Worktrees, earlier.Worktrees)
	moves := p.findMoves(earlier.Owner.Path, c.Worktrees)
	c.Moves = slices.Concat(earlier.Moves, moves)
	if earlier.Owner.Path != owner.Path && !slices.Contains(c.Former, earlier.Owner.Path) {
		c.Former = append(slices.Clone(c.Former), earlier.Owner.Path)
	}
	if writable {
		renameKeyedFiles(p.stateDir(c.State), moves)
		debuglog.Error("saving the claim to the state folder", c.replace(earlier))
	}
	return c
}

func (p *Project) lockClaims() (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	return textfile.Lock(ctx, filepath.Join(p.Home, "locks", "claims"))
}

// readClaims returns all claims. With prune, it removes those of projects that are gone and left no state.
func (p *Project) readClaims(prune bool) (claims []claim) {
	entries, _ := os.ReadDir(p.claimsDir()) // there are none at first
	for _, entry := range entries {
		c, found := readClaim(filepath.Join(p.claimsDir(), entry.Name()))
		switch {
		case !found || !strings.HasSuffix(c.file, ".json"):
		case textfile.Exists(p.stateDir(c.State)) || c.Owner.inPlace():
			claims = append(claims, c)
		case prune:
			_ = os.Remove(c.file)
		}
	}
	return claims
}

// findClaim never takes the claim of a project that is still in place elsewhere, so a copy shares nothing.
func findClaim(claims []claim, owner fingerprint) (claim, bool) {
	for _, matches := range []func(fingerprint) bool{owner.is, owner.continues} {
		for _, c := range claims {
			if matches(c.Owner) && (c.Owner.Path == owner.Path || !c.Owner.inPlace()) {
				return c, true
			}
		}
	}
	return claim{}, false
}

// freeStateName is the name that the path gives, unless another project has claimed it.
// A folder without a claim is from a release that knew projects by their path alone.
func (p *Project) freeStateName(claims []claim, owner fingerprint) string {
	name := stateName(owner.Path)
	if slices.ContainsFunc(claims, func(c claim) bool { return c.State == name }) {
		name += "-" + string(worktree.VersionOf(fmt.Append(nil, owner.Folder, owner.Git, owner.Cloned)))[:8]
	}
	return name
}

// replace saves c in place of earlier. A claim of another project that was at this path is kept, since that project may have moved.
func (c claim) replace(earlier claim) error {
	if displaced, found := readClaim(c.file); found && displaced.State != c.State {
		displaced.file = filepath.Join(filepath.Dir(c.file), displaced.State+".away.json")
		if err := displaced.save(); err != nil {
			return err
		}
	}
	if err := c.save(); err != nil || earlier.file == "" || earlier.file == c.file {
		return err
	}
	return textfile.Remove(earlier.file)
}

// Unclaim removes the last trace of a project whose state folder has been deleted.
func (p *Project) Unclaim() error { return textfile.Remove(p.claimPath(p.identity)) }

// WasAt reports whether a path is the project's identity or root, or was its identity before a move.
func (p *Project) WasAt(path string) bool {
	path = Absolute(p.Home, path)
	return path == p.identity || path == p.Tree.Root || slices.Contains(p.claim.Former, path)
}

// FollowMoves calls follow if worktrees have moved since it last succeeded. Parallel processes may be given the same moves.
func (p *Project) FollowMoves(follow func([]Move) error) error {
	moves := p.claim.Moves
	if len(moves) == 0 || p.Tree.ReadOnly {
		return nil
	}
	p.claim.Moves = nil
	unlock, err := p.lockClaims()
	if err != nil {
		return errors.Join(err, follow(moves))
	}
	defer unlock()
	c, found := readClaim(p.claim.file)
	if !found || c.Owner != p.claim.Owner {
		return follow(moves)
	}
	if err := follow(c.Moves); err != nil {
		return err
	}
	c.Moves = nil
	return c.save()
}
