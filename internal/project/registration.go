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

	"github.com/tidwall/gjson"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// A registration ties a state folder to one project. The folder keeps its name when the project moves.
// The registration is filed under the project's current path, so the usual lookup reads one file.
type registration struct {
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

func (p *Project) registrationsDir() string { return filepath.Join(p.Home, "registrations") }

func (p *Project) registrationPath(identity string) string {
	return filepath.Join(p.registrationsDir(), stateName(identity)+".json")
}

// readRegistration runs in every hook, many of which would otherwise never pay for the first use of encoding/json.
func readRegistration(file string) (r registration, found bool) {
	r.file = file
	encoded, err := os.ReadFile(file)
	if err != nil || !gjson.ValidBytes(encoded) {
		return r, false
	}
	saved := gjson.ParseBytes(encoded)
	r.Owner = decodeFingerprint(saved.Get("owner"))
	r.State = saved.Get("state").Str
	r.Worktrees = map[string]string{}
	for id, root := range saved.Get("worktrees").ForEach {
		r.Worktrees[id.Str] = root.Str
	}
	for _, identity := range saved.Get("former").Array() {
		r.Former = append(r.Former, identity.Str)
	}
	for _, move := range saved.Get("moves").Array() {
		r.Moves = append(r.Moves, Move{From: move.Get("from").Str, To: move.Get("to").Str})
	}
	return r, filepath.IsLocal(r.State)
}

func decodeFingerprint(saved gjson.Result) fingerprint {
	id := func(name string) platform.FileID {
		return platform.FileID{Inode: saved.Get(name + ".inode").Uint(), Born: saved.Get(name + ".born").Int()}
	}
	return fingerprint{
		Path: saved.Get("path").Str, Device: saved.Get("device").Str, Folder: id("folder"), Git: id("git"), Cloned: saved.Get("cloned").Int(),
	}
}

func (r registration) save() error {
	encoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return textfile.Write(r.file, encoded, 0o600)
}

func (p *Project) stateDir(name string) string { return filepath.Join(p.Home, "projects", name) }

// hasState reports whether anything is stored about the project that was last seen at identity.
func (p *Project) hasState(identity string) bool {
	if r, found := readRegistration(p.registrationPath(identity)); found {
		return textfile.Exists(p.stateDir(r.State))
	}
	return textfile.Exists(p.stateDir(stateName(identity)))
}

// findState sets the project's state folder.
func (p *Project) findState() {
	owner := fingerprintOf(p.identity, p.Tree.GitDir != "")
	r, found := readRegistration(p.registrationPath(p.identity))
	if !found || r.Owner != owner || r.Worktrees[worktreeID(p.Tree.GitDir)] != p.Tree.Root {
		r = p.renewRegistration(owner)
	}
	p.registration = r
	p.Tree.StateDir = p.stateDir(r.State)
}

// renewRegistration returns the registration of a project that is new, has moved or has a new worktree.
// If it cannot be saved, the next process comes to the same result.
func (p *Project) renewRegistration(owner fingerprint) registration {
	writable := !p.Tree.ReadOnly
	if writable {
		unlock, err := p.lockRegistrations()
		if writable = err == nil; writable {
			defer unlock()
		}
	}
	others := p.readRegistrations(writable)
	earlier, found := findRegistration(others, owner)
	if !found {
		earlier = registration{Owner: owner, State: p.freeStateName(others, owner)}
	}
	r := earlier
	r.Owner = owner
	r.file = p.registrationPath(owner.Path)
	r.Worktrees = map[string]string{}
	maps.Copy(r.Worktrees, earlier.Worktrees)
	moves := p.findMoves(earlier.Owner.Path, r.Worktrees)
	r.Moves = slices.Concat(earlier.Moves, moves)
	if earlier.Owner.Path != owner.Path && !slices.Contains(r.Former, earlier.Owner.Path) {
		r.Former = append(slices.Clone(r.Former), earlier.Owner.Path)
	}
	if writable {
		renameKeyedFiles(p.stateDir(r.State), moves)
		debuglog.Error("saving the registration of the state folder", r.replace(earlier))
	}
	return r
}

func (p *Project) lockRegistrations() (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	return textfile.Lock(ctx, filepath.Join(p.Home, "locks", "registrations"))
}

// readRegistrations returns all registrations. With prune, it removes those of projects that are gone and left no state.
func (p *Project) readRegistrations(prune bool) (registrations []registration) {
	entries, _ := os.ReadDir(p.registrationsDir()) // there are none at first
	for _, entry := range entries {
		r, found := readRegistration(filepath.Join(p.registrationsDir(), entry.Name()))
		switch {
		case !found || !strings.HasSuffix(r.file, ".json"):
		case textfile.Exists(p.stateDir(r.State)) || r.Owner.inPlace():
			registrations = append(registrations, r)
		case prune:
			_ = os.Remove(r.file)
		}
	}
	return registrations
}

// findRegistration never takes the registration of a project that is still in place elsewhere, so a copy shares nothing.
func findRegistration(registrations []registration, owner fingerprint) (registration, bool) {
	for _, matches := range []func(fingerprint) bool{owner.is, owner.continues} {
		for _, r := range registrations {
			if matches(r.Owner) && (r.Owner.Path == owner.Path || !r.Owner.inPlace()) {
				return r, true
			}
		}
	}
	return registration{}, false
}

// freeStateName is the name that the path gives, unless another project has registered it.
// A folder without a registration is from a release that knew projects by their path alone.
func (p *Project) freeStateName(registrations []registration, owner fingerprint) string {
	name := stateName(owner.Path)
	if slices.ContainsFunc(registrations, func(r registration) bool { return r.State == name }) {
		name += "-" + string(worktree.VersionOf(fmt.Append(nil, owner.Folder, owner.Git, owner.Cloned)))[:8]
	}
	return name
}

// replace saves r in place of earlier. A registration of another project that was at this path is kept, since that project may have moved.
func (r registration) replace(earlier registration) error {
	if displaced, found := readRegistration(r.file); found && displaced.State != r.State {
		displaced.file = filepath.Join(filepath.Dir(r.file), displaced.State+".away.json")
		if err := displaced.save(); err != nil {
			return err
		}
	}
	if err := r.save(); err != nil || earlier.file == "" || earlier.file == r.file {
		return err
	}
	return textfile.Remove(earlier.file)
}

// Unregister removes the last trace of a project whose state folder has been deleted.
func (p *Project) Unregister() error { return textfile.Remove(p.registrationPath(p.identity)) }

// WasAt reports whether a path is the project's identity or root, or was its identity before a move.
func (p *Project) WasAt(path string) bool {
	path = Absolute(p.Home, path)
	return path == p.identity || path == p.Tree.Root || slices.Contains(p.registration.Former, path)
}

// FollowMoves calls follow if worktrees have moved since it last succeeded. Parallel processes may be given the same moves.
func (p *Project) FollowMoves(follow func([]Move) error) error {
	moves := p.registration.Moves
	if len(moves) == 0 || p.Tree.ReadOnly {
		return nil
	}
	p.registration.Moves = nil
	unlock, err := p.lockRegistrations()
	if err != nil {
		return errors.Join(err, follow(moves))
	}
	defer unlock()
	r, found := readRegistration(p.registration.file)
	if !found || r.Owner != p.registration.Owner {
		return follow(moves)
	}
	if err := follow(r.Moves); err != nil {
		return err
	}
	r.Moves = nil
	return r.save()
}
