package runner

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/shell"
)

// A Selection says which tests one start of a runner asks for. Its paths are
// relative to the project's root and use slashes.
type Selection struct {
	// Program is the runner's name or, where no runner can be seen, the script's, as in "make test".
	Program string `json:"program"`

	// Opaque is set if no runner can be seen, so that the program may run any test below Dir.
	Opaque bool `json:"opaque,omitempty"`

	// Dir is the folder that it ran in: "." for the root, and "" if that is not known.
	Dir string `json:"dir"`

	// Languages names the toolchains whose code it can run. It is empty if they are not known.
	Languages []string `json:"languages,omitempty"`

	// Paths are the files and folders that it is narrowed to, if any. "a/*" is the folder a without its subfolders.
	Paths []string `json:"paths,omitempty"`

	// Loose is set if Paths match anywhere below Dir, so that "src" also selects web/src.
	Loose bool `json:"loose,omitempty"`

	// Filters are the other ways in which it leaves tests out, such as "-k name".
	Filters []string `json:"filters,omitempty"`

	// Variants are options that add tests or compile other code, such as "-tags integration".
	Variants []string `json:"variants,omitempty"`

	// Settings may change a result without changing which tests run: "-race", or a variable's name.
	Settings []string `json:"settings,omitempty"`
}

// Selections lists the test runs that a command line would start in root.
func Selections(command, root string) []Selection {
	var all []Selection
	for _, r := range projectRuns(root, command) {
		if !r.outside {
			all = append(all, r.selection(root))
		}
	}
	return all
}

// Whole reports whether it asks for every test that its program finds in Dir.
func (s Selection) Whole() bool { return len(s.Paths) == 0 && len(s.Filters) == 0 }

// Key is the same for runs of the same tests under the same conditions, whatever their verbosity, launcher or pipes.
func (s Selection) Key() string {
	parts := []string{s.Program, s.Dir}
	for _, list := range [][]string{s.Paths, s.Filters, s.Variants, s.Settings} {
		parts = append(parts, strings.Join(list, ","))
	}
	return strings.Join(parts, "|")
}

// Covers reports whether s runs at least the tests that other does. Settings make no difference.
func (s Selection) Covers(other Selection) bool {
	if s.Program != other.Program || s.Dir == "" || !IsSubset(s.Filters, other.Filters) || !IsSubset(other.Variants, s.Variants) {
		return false
	}
	// A folder further down may be a project of its own, which a run above it does not enter.
	if s.Dir != other.Dir {
		return false
	}
	if len(s.Paths) == 0 || len(other.Paths) == 0 {
		return len(s.Paths) == 0
	}
	return !slices.ContainsFunc(other.Paths, func(want string) bool {
		return !slices.ContainsFunc(s.Paths, func(have string) bool { return have == want || strings.HasPrefix(want, have+"/") })
	})
}

// IsSubset reports whether every item of some is in all.
func IsSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(item string) bool { return !slices.Contains(all, item) })
}

func (r run) selection(root string) Selection {
	s := Selection{Program: r.program(), Opaque: r.runner == nil, Loose: r.loose, Variants: sortedSet(r.variants)}
	if r.Dir != "" {
		s.Dir, _ = within(root, r.Dir)
		s.Dir = filepath.ToSlash(s.Dir)
	}
	if r.runner != nil {
		s.Languages = []string{r.runner.language.Name}
	}
	filters := slices.Clone(r.limits)
	for _, operand := range r.operands {
		file, filter := r.splitOperand(root, operand)
		if file != "" {
			s.Paths = append(s.Paths, file)
		}
		if filter != "" {
			filters = append(filters, filter)
		}
	}
	s.Paths = sortedSet(s.Paths)
	s.Filters = sortedSet(filters)
	settings := slices.Clone(r.settings)
	for _, assignment := range significantEnv(r.Env) {
		// A value may be a secret.
		if name, _, _ := strings.Cut(assignment, "="); !strings.Contains(name, "PATH") && !strings.Contains(name, "CACHE") {
			settings = append(settings, name)
		}
	}
	s.Settings = sortedSet(settings)
	return s
}

// program treats "npm test" and "yarn test" as the same script.
func (r run) program() string {
	if manager, name, _ := strings.Cut(r.label, " "); r.runner == nil && listed("pnpm yarn bun", manager) {
		return "npm " + name
	}
	return r.label
}

// splitOperand returns the project's file or folder that an operand names, and the filter that it adds or is.
func (r run) splitOperand(root, operand string) (file, filter string) {
	name, suffix := operand, ""
	if pkg, isPackage := strings.CutPrefix(operand, packagePrefix); isPackage {
		var recursive bool
		if name, recursive = strings.CutSuffix(pkg, "/..."); !recursive {
			suffix = "*"
		}
	}
	if before, _, hasTest := strings.Cut(name, ":"); hasTest && !filepath.IsAbs(name) {
		name, filter = before, operand
	}
	full := from(r.Dir, name)
	rel, inside := within(root, full)
	if full == "" || !inside || !textfile.Exists(full) {
		return "", operand
	}
	return path.Join(filepath.ToSlash(rel), suffix), filter
}

// sortedSet also redacts, because a filter is stored and may be any text.
func sortedSet(items []string) []string {
	var set []string
	for _, item := range items {
		set = append(set, clip(item))
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// addVariant records each item of an option such as -tags=a,b, so that their order makes no difference.
func (r *run) addVariant(arg shell.Argument) {
	items := strings.FieldsFunc(arg.Value, func(c rune) bool { return c == ',' || c == ' ' })
	if len(items) == 0 {
		items = []string{""}
	}
	for _, item := range items {
		r.variants = append(r.variants, shell.Argument{Option: arg.Option, Value: item}.String())
	}
}

// allLimits describes every way in which the run is less than all tests at the project's root.
func (r run) allLimits() []string {
	limits := slices.Clone(r.limits)
	if len(r.operands) > 0 {
		limits = append(limits, strings.Join(r.operands, " "))
	}
	if r.folder != "" {
		limits = append(limits, "the folder "+r.folder)
	}
	return limits
}
