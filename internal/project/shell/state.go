package shell

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/platform"
)

// A stepSet holds indexes of steps.
type stepSet [4]uint64

// noStep, in an outcome's blame, marks a failure that belongs to no step.
const noStep = maxSteps

func only(i int) (s stepSet) {
	s[i/64] = 1 << (i % 64)
	return s
}

func (s stepSet) has(i int) bool { return s.and(only(i)) != stepSet{} }

func (s stepSet) and(t stepSet) stepSet {
	return stepSet{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]}
}

func (s stepSet) or(t stepSet) stepSet {
	return stepSet{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]}
}

// A state is what holds on every path to one point of a script. It is a value:
// its map and slice are copied before they change.
type state struct {
	dead   bool    // no path leads here
	passed stepSet // steps that ran and exited 0

	dir    string
	pushed []string // pushd's stack
	vars   map[string]variable

	errexit, pipefail bool
	redirected        bool // by `exec >file`
	customExpansion   bool // an option or attribute changed how words expand
}

type variable struct {
	text     string // the source text, if not known
	known    bool
	exported bool
	status   *outcome // set if it holds a copy of $?
}

// An outcome is the state after a command, for a zero and for a non-zero exit status.
type outcome struct {
	ok, bad state
	blame   stepSet // the steps that may have caused a non-zero status

	negated stepSet  // the blame before a leading ! turned failure into success
	head    *outcome // of the first command, if this is a pipeline
}

func succeeds(s state) outcome { return outcome{ok: s, bad: s.unreachable()} }
func mayFail(s state) outcome  { return outcome{ok: s, bad: s, blame: only(noStep)} }
func exited(s state) outcome   { return succeeds(s.unreachable()) }

// failed keeps the paths on which the status is not zero.
func (o outcome) failed() outcome { return outcome{ok: o.ok.unreachable(), bad: o.bad, blame: o.blame} }

func (o outcome) either() state { return merge(o.ok, o.bad) }

func (o outcome) or(p outcome) outcome {
	if o.bad.dead {
		o.blame = stepSet{}
	}
	if p.bad.dead {
		p.blame = stepSet{}
	}
	return outcome{ok: merge(o.ok, p.ok), bad: merge(o.bad, p.bad), blame: o.blame.or(p.blame)}
}

// seenFrom keeps what o proves, and takes everything else from s.
func (o outcome) seenFrom(s state) outcome {
	result := outcome{ok: s, bad: s, blame: o.blame}
	result.ok.dead = s.dead || o.ok.dead
	result.ok.passed = s.passed.or(o.ok.passed)
	result.bad.dead = s.dead || o.bad.dead
	result.bad.passed = s.passed.or(o.bad.passed)
	return result
}

func (s state) unreachable() state {
	s.dead = true
	return s
}

func merge(a, b state) state {
	if b.dead {
		return a
	}
	if a.dead {
		return b
	}
	a.passed = a.passed.and(b.passed)
	if a.dir != b.dir {
		a.dir = ""
	}
	if !slices.Equal(a.pushed, b.pushed) {
		a.pushed = nil
	}
	a.errexit = a.errexit && b.errexit
	a.pipefail = a.pipefail && b.pipefail
	a.redirected = a.redirected || b.redirected
	a.customExpansion = a.customExpansion || b.customExpansion
	if !maps.Equal(a.vars, b.vars) {
		vars := map[string]variable{}
		for _, side := range [...]state{a, b} {
			for name, v := range side.vars {
				if a.vars[name] != b.vars[name] {
					v = variable{text: "$" + name, exported: a.vars[name].exported || b.vars[name].exported}
				}
				vars[name] = v
			}
		}
		a.vars = vars
	}
	return a
}

func (s state) with(name string, v variable) state {
	const maxVars = 64
	old, exists := s.vars[name]
	if !exists && len(s.vars) >= maxVars && !changesPrograms(name) {
		s.customExpansion = true
		return s
	}
	v.exported = v.exported || old.exported
	vars := make(map[string]variable, len(s.vars)+1)
	maps.Copy(vars, s.vars)
	vars[name] = v
	s.vars = vars
	s.customExpansion = s.customExpansion || name == "IFS" || name == "GLOBIGNORE" || name == "CDPATH"
	return s
}

func (s state) forget(name string) state { return s.with(name, variable{text: "$" + name}) }

func (s state) forgetAll() state {
	for name := range s.vars {
		s = s.forget(name)
	}
	return s
}

func (s state) lookup(name string) (string, bool) {
	if v, ok := s.vars[name]; ok {
		return v.text, v.known
	}
	switch name {
	case "PWD":
		return filepath.ToSlash(s.dir), s.dir != ""
	case "HOME", "TMPDIR":
		value := os.Getenv(name)
		if value == "" && name == "HOME" && platform.Windows {
			value = os.Getenv("USERPROFILE") // as Git Bash sets it
		}
		return filepath.ToSlash(value), value != ""
	}
	return "", false
}

func (s state) environment() []string {
	var env []string
	for name, v := range s.vars {
		if v.exported {
			env = append(env, name+"="+v.text)
		}
	}
	slices.Sort(env)
	return env
}

// altersPrograms reports whether the script set a variable that can make a familiar program do something else.
func (s state) altersPrograms() bool {
	for name, v := range s.vars {
		if changesPrograms(name) && (!strings.HasSuffix(name, "PAGER") || !v.known || (v.text != "" && v.text != "cat")) {
			return true
		}
	}
	return false
}

func changesPrograms(name string) bool {
	return among(name, `PATH HOME ENV BASH_ENV SHELLOPTS BASHOPTS PS4 GOFLAGS GOCACHE GOMODCACHE GOPATH NODE_OPTIONS
		RIPGREP_CONFIG_PATH XDG_CONFIG_HOME TAR_OPTIONS POSIXLY_CORRECT VERSION_CONTROL`) ||
		strings.HasSuffix(name, "PAGER") || hasPrefix(name, "LD_", "DYLD_", "GIT_", "LESS")
}

// resolve makes a path absolute, or returns "" if that cannot be done.
func resolve(dir, path string) string {
	path = platform.Path(dir, path)
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case dir == "":
		return ""
	}
	return filepath.Join(dir, path)
}

// among reports whether word is in a space-separated list.
func among(word, list string) bool {
	if !strings.Contains(list, word) { // the usual answer, found without splitting the list
		return false
	}
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func (s state) sameAs(t state) bool {
	return s.dir == t.dir && s.errexit == t.errexit && s.pipefail == t.pipefail && s.customExpansion == t.customExpansion &&
		slices.Equal(s.pushed, t.pushed) && maps.Equal(s.vars, t.vars)
}
