package makefile

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// Includes and variables may refer to each other in circles, or grow without end.
const (
	maxFiles          = 200
	maxFileSize       = 1 << 20
	maxExpansionDepth = 4
	maxExpansionSize  = 16 << 10
)

// A Makefile is a makefile together with those that it includes.
type Makefile struct {
	// Files are the absolute paths that were read, the main file first.
	Files []string

	// Variables may be changed before a call to Commands, as make's command line does.
	Variables map[string]string

	DefaultGoal string

	dir      string
	targets  map[string]*target
	oneShell bool
}

type target struct {
	needs  []string
	recipe []Line
}

// Load reads the named file, or else the one that make would choose in dir.
// The result is empty if there is none, or if dir is "".
func Load(dir, file string) *Makefile {
	m := &Makefile{dir: dir, Variables: map[string]string{"MAKE": "make", "CURDIR": dir, "PWD": dir}, targets: map[string]*target{}}
	for _, name := range []string{file, "GNUmakefile", "Makefile", "makefile"} {
		if name != "" && dir != "" && textfile.Exists(m.path(name)) {
			m.read(m.path(name))
			break
		}
	}
	return m
}

func (m *Makefile) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(m.dir, name)
}

func (m *Makefile) read(path string) {
	if slices.Contains(m.Files, path) || len(m.Files) >= maxFiles {
		return
	}
	m.Files = append(m.Files, path)
	text, _ := textfile.Read(path, maxFileSize) // an unreadable file defines nothing
	for _, s := range parse(string(text), false) {
		switch {
		case s.rule != nil:
			m.addRule(s.rule)
		case s.includes != "":
			m.include(s.includes)
		default:
			m.assign(s.variable, s.value)
		}
	}
}

func (m *Makefile) include(patterns string) {
	for pattern := range strings.FieldsSeq(m.expand(patterns, 0)) {
		paths, _ := filepath.Glob(m.path(pattern))
		for _, path := range paths {
			m.read(path)
		}
	}
}

func (m *Makefile) addRule(rule *Rule) {
	for name := range strings.FieldsSeq(m.expand(rule.Targets, 0)) {
		if m.targets[name] == nil {
			m.targets[name] = &target{}
		}
		t := m.targets[name]
		if !strings.Contains(rule.Needs, "=") {
			t.needs = append(t.needs, strings.Fields(m.expand(rule.Needs, 0))...)
		}
		t.recipe = append(t.recipe, rule.Recipe...)
		if m.DefaultGoal == "" && name[0] != '.' {
			m.DefaultGoal = name
		}
		m.oneShell = m.oneShell || name == ".ONESHELL"
	}
}

func (m *Makefile) assign(head, value string) {
	words := strings.Fields(strings.TrimRight(head, ":?+!"))
	if len(words) == 0 {
		return
	}
	name := words[len(words)-1]
	old, defined := m.Variables[name]
	switch {
	case name == ".DEFAULT_GOAL":
		m.DefaultGoal = value
	case strings.HasSuffix(head, "?") && defined:
	case strings.HasSuffix(head, "+"):
		m.Variables[name] = old + " " + value
	default:
		m.Variables[name] = value
	}
}

// expand replaces references to variables, and leaves "$$" for the caller.
func (m *Makefile) expand(text string, depth int) string {
	var out strings.Builder
	for {
		before, after, ok := strings.Cut(text, "$")
		out.WriteString(before)
		if !ok || after == "" || out.Len() > maxExpansionSize {
			return out.String()
		}
		end := strings.IndexAny(after, ")} $:")
		if (after[0] != '(' && after[0] != '{') || end < 0 || !strings.ContainsRune(")}", rune(after[end])) {
			out.WriteString("$" + after[:1])
			text = after[1:]
			continue
		}
		if depth < maxExpansionDepth {
			out.WriteString(m.expand(m.Variables[after[1:end]], depth+1))
		}
		text = after[end+1:]
	}
}

// Commands lists the recipe lines that making the goal runs, in order.
func (m *Makefile) Commands(goal string) []string { return m.commands(goal, map[string]bool{}) }

func (m *Makefile) commands(goal string, seen map[string]bool) []string {
	t := m.targets[goal]
	if t == nil || seen[goal] {
		return nil
	}
	seen[goal] = true
	var before, own []string
	for _, need := range t.needs {
		before = append(before, m.commands(need, seen)...)
	}
	for _, written := range t.recipe {
		line := strings.ReplaceAll(m.expand(written.Text, 0), "$$", "$")
		command := strings.TrimLeft(line, "@+- \t")
		if command == "" || command[0] == '#' {
			continue
		}
		if strings.Contains(line[:len(line)-len(command)], "-") {
			command = "(" + command + "\n) || true"
		}
		own = append(own, command)
	}
	if m.oneShell && len(own) > 0 {
		own = []string{strings.Join(own, "\n")}
	}
	return append(before, own...)
}
