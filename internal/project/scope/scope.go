// Package scope matches paths against the folders and globs that bound a task.
package scope

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"chainguard/internal/base/glob"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

// MaxModules is the most patterns that one scope may have.
const MaxModules = 200

// Normalise turns modules as users write them into patterns relative to root.
// start is the folder that the client runs in, which may be below root.
func Normalise(root, start string, modules []string) ([]string, error) {
	if len(modules) > MaxModules {
		return nil, fmt.Errorf("%d modules are more than the limit of %d; name folders or globs", len(modules), MaxModules)
	}
	var patterns []string
	for _, module := range modules {
		pattern := strings.ReplaceAll(strings.TrimSpace(module), `\`, "/")
		if pattern == "" {
			continue
		}
		if glob.TooComplex(pattern) {
			return nil, fmt.Errorf("module %q %w", module, glob.ErrTooManyAlternatives)
		}
		if pattern[0] == '!' || !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("module %q is not a folder, file or glob (such as src/cart or src/**/*.py)", module)
		}
		if pattern = relativeToRoot(root, start, pattern); !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns, nil
}

// relativeToRoot leaves a pattern outside the project absolute.
func relativeToRoot(root, start, pattern string) string {
	literal, glob := project.SplitPattern(pattern)
	first, _, _ := strings.Cut(literal, "/")
	base := start
	if first != "" && !textfile.Exists(start, first) && textfile.Exists(root, first) {
		base = root
	}
	absolute := project.Resolve(project.Absolute(base, literal))
	relative, inside := project.Within(root, absolute)
	if !inside {
		relative = filepath.ToSlash(absolute)
	}
	joined := path.Join(relative, glob)
	switch {
	case joined == ".":
		return "**"
	case strings.Contains(joined, "/") || textfile.Exists(root, joined):
		return joined
	case strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		return "./" + joined
	}
	// As in .gitignore, a bare name that is not in the root may be at any depth.
	return "**/" + joined
}

// Match reports whether a pattern names the file or a folder above it.
func Match(patterns []string, file string) bool {
	// An accented letter can be typed and stored as one character or as two.
	file = norm.NFC.String(file)
	for _, pattern := range patterns {
		pattern = simplify(norm.NFC.String(pattern))
		// A pattern for the project never reaches outside it.
		if isOutside(file) != isOutside(pattern) {
			continue
		}
		// Route folders such as [id] are names, though they read as globs.
		literal := strings.NewReplacer("[", `\[`, "]", `\]`)
		if matchUpward(pattern, file) || (strings.Contains(pattern, "[") && matchUpward(literal.Replace(pattern), file)) {
			return true
		}
	}
	return false
}

// simplify makes src/, src/* and src/** one pattern.
func simplify(pattern string) string {
	pattern = strings.TrimPrefix(pattern, "./")
	literal, glob := project.SplitPattern(pattern)
	if literal != "" && (glob == "" || strings.Trim(glob, "*") == "" || glob == "**/*") {
		return strings.TrimSuffix(literal, "/")
	}
	// Otherwise a final ** would match a file in place of its folder.
	if folder, ok := strings.CutSuffix(pattern, "/**"); ok {
		return folder + "/*"
	}
	return strings.TrimSuffix(pattern, "/")
}

func isOutside(file string) bool { return path.IsAbs(file) || filepath.IsAbs(file) }

func matchUpward(pattern, file string) bool {
	for ; file != "" && file != path.Dir(file); file = path.Dir(file) {
		if doublestar.MatchUnvalidated(pattern, file) {
			return true
		}
	}
	return false
}

// MatchListed is Match for a list in the config. It reads patterns as
// .gitignore does, and ignores letter case as some file systems do.
func MatchListed(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.ToLower(pattern)
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			pattern = "**/" + pattern
		} else if !isOutside(file) {
			pattern = strings.TrimPrefix(pattern, "/")
		}
		return Match([]string{pattern}, strings.ToLower(file))
	})
}

// Reaches reports whether anything below a folder could match.
func Reaches(patterns []string, folder string) bool {
	return folder == "." || Match(patterns, folder) || slices.ContainsFunc(patterns, func(pattern string) bool {
		literal, glob := project.SplitPattern(strings.TrimPrefix(pattern, "./"))
		return strings.HasPrefix(literal, folder+"/") || (glob != "" && strings.HasPrefix(folder+"/", literal))
	})
}

// Beyond returns the patterns of next that may cover more than present does.
// An empty list covers every path. When unsure, it counts a pattern as wider.
func Beyond(present, next []string) []string {
	if len(present) == 0 {
		return nil
	}
	if len(next) == 0 {
		next = []string{"**"}
	}
	return slices.DeleteFunc(slices.Clone(next), func(pattern string) bool {
		literal, _ := project.SplitPattern(strings.TrimPrefix(pattern, "./"))
		return slices.Contains(present, pattern) || Match(present, strings.TrimSuffix(literal, "/")) ||
			(!isOutside(pattern) && (slices.Contains(present, "**") || slices.Contains(present, "**/*")))
	})
}
