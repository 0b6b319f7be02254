package analysis

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/project/workspace"
)

const (
	maxCandidates   = 400
	maxNamesPerUser = 6
)

// A User is a file that depends on the target. Uses counts its references that
// could be followed there, and Names are the first few of them.
type User struct {
	Path  string `json:"path"`
	Uses  int    `json:"uses"`
	Names string `json:"names"`
}

// A userSearch finds the files outside a target that use something inside it.
type userSearch struct {
	ws         *workspace.Workspace
	inside     map[string]bool
	candidates map[string]float64 // files that mention the target's names; a rare name weighs more
	states     map[string]state   // by file and qualified name
	err        error
}

// add notes the files that mention s or its definitions.
func (u *userSearch) add(s *source) {
	u.inside[s.rel] = true
	stem, _, _ := strings.Cut(path.Base(s.rel), ".")
	names := map[string]bool{stem: true}
	if u.states[s.rel+" "] == changed {
		names[path.Base(path.Dir(s.rel))] = true
	}
	for def := range s.Definitions() {
		if def.Name != "" && def.Kind != code.Import && def.Kind != code.Field && u.states[s.rel+" "+def.QualifiedName()] != unchanged {
			names[def.Name] = true
		}
	}
	s.project.Refresh()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		users := s.project.Users(name)
		for _, user := range users {
			rel, _ := s.project.Rel(user)
			u.candidates[rel] += 1 / float64(len(users))
		}
	}
	u.err = cmp.Or(u.err, s.project.Err())
}

// confirm follows the references of the best candidates, and reports whether it saw them all.
func (u *userSearch) confirm() (users []User, complete bool) {
	candidates := slices.DeleteFunc(slices.Collect(maps.Keys(u.candidates)), func(rel string) bool { return u.inside[rel] })
	slices.SortFunc(candidates, func(a, b string) int { return cmp.Or(cmp.Compare(u.candidates[b], u.candidates[a]), cmp.Compare(a, b)) })
	complete = len(candidates) <= maxCandidates
	for _, rel := range candidates[:min(len(candidates), maxCandidates)] {
		s, err := load(u.ws, rel)
		if err != nil {
			complete = false
			continue
		}
		if user := u.usesIn(s); user.Uses > 0 {
			users = append(users, user)
		}
		u.err = cmp.Or(u.err, s.project.Err())
	}
	slices.SortFunc(users, func(a, b User) int { return cmp.Or(b.Uses-a.Uses, cmp.Compare(a.Path, b.Path)) })
	return users, complete && u.err == nil
}

func (u *userSearch) usesIn(s *source) User {
	user := User{Path: s.rel}
	resolver := s.resolver()
	var names []string
	direct, otherMethods := false, false
	for _, ref := range s.Refs {
		answer := resolver.Judge(ref)
		// A variable that holds one of the target's objects is not itself a use.
		reached := u.stateOf(s, answer.Def)
		if !answer.Value.Instance {
			reached = min(reached, u.stateOf(s, answer.Value.Def))
		}
		if reached == unchanged {
			otherMethods = otherMethods || (u.inside[s.home(answer.Def)] && answer.Def.Kind.IsCallable())
			continue
		}
		direct = direct || reached == changed
		user.Uses++
		if len(names) < maxNamesPerUser && ref.Expr.Op != code.OpModule && !slices.Contains(names, ref.Expr.Name) {
			names = append(names, ref.Expr.Name)
		}
	}
	// It uses the class only for methods that did not change.
	if !direct && (otherMethods || len(names) == 0) {
		return User{}
	}
	user.Names = brief(strings.Join(names, " "))
	return user
}
