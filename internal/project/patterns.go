package project

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/config"
)

// layer describes the text of a config file for package config.
func (p *Project) layer(file configFile, text []byte) config.Layer {
	return config.Layer{Name: file.name, Text: text, User: file.user,
		Locate: func(pattern string) (string, error) { return p.locatePattern(pattern, file.user) },
		Exists: func(pattern string) bool {
			literal, _ := SplitPattern(pattern)
			return strings.Contains(literal, " ") && (textfile.Exists(p.Tree.Root, literal) || textfile.Exists(Absolute(p.Tree.Root, literal)))
		}}
}

// SplitPattern cuts a path pattern before the first part that contains a wildcard.
func SplitPattern(pattern string) (literal, glob string) {
	wildcard := strings.IndexAny(pattern, "*?{[")
	if wildcard < 0 {
		return pattern, ""
	}
	cut := strings.LastIndexByte(pattern[:wildcard], '/') + 1
	return pattern[:cut], pattern[cut:]
}

// locatePattern rewrites a pattern that starts outside the project's root. Files in the
// project are matched by their relative path, and all others by their resolved absolute path.
func (p *Project) locatePattern(pattern string, ownFile bool) (string, error) {
	literal, glob := SplitPattern(pattern)
	first, _, _ := strings.Cut(literal, "/")
	hasDrive := len(first) == 2 && first[1] == ':'
	if literal == "" || (first != "" && first != "~" && first != ".." && !hasDrive) {
		return pattern, nil
	}
	// As in .gitignore, /name is in the project's root.
	top, _, nested := strings.Cut(strings.Trim(literal, "/"), "/")
	if first == "" && (!nested || textfile.Exists(p.Tree.Root, top)) && !IsWithin(p.Tree.Root, filepath.FromSlash(literal)) {
		return pattern, nil
	}
	absolute := Resolve(Absolute(p.Tree.Root, strings.TrimSuffix(literal, "/")+"/"))
	for _, root := range []string{p.Tree.Root, p.identity} {
		if relative, inside := Within(root, absolute); inside && (!hasDrive || platform.Windows) {
			return anchored(path.Join(relative, glob)), nil
		}
	}
	inHome := slices.Contains([]string{"home", "Users"}, top) && !IsWithin(userHome(), absolute)
	if (hasDrive && !platform.Windows) || (!ownFile && (inHome || hasDrive) && !textfile.Exists(absolute)) {
		return "", errors.New("is a path on another machine, and matches nothing here; start it at the project's root")
	}
	if first == "" && !textfile.Exists("/"+top) {
		return pattern, nil
	}
	return path.Join(filepath.ToSlash(absolute), glob), nil
}

func anchored(relative string) string {
	if relative == "." {
		return "**"
	}
	return "./" + relative
}

// reportMisnamedConfigs names the files that a user would expect to be read as a config, but that are not.
func (p *Project) reportMisnamedConfigs() {
	report := func(dir, right string, names ...string) {
		for _, name := range names {
			if found := filepath.Join(dir, name); textfile.IsFile(found) {
				p.Problems = append(p.Problems, fmt.Sprintf("%s is not read; move its settings to %s", found, right))
			}
		}
	}
	shared := p.Tree.Abs(ConfigPath)
	for _, right := range []string{p.UserConfigPath(), shared} {
		if !textfile.IsDir(filepath.Dir(right)) {
			continue
		}
		report(filepath.Dir(right), right, "config.yml", "config.yaml.txt", "config.toml")
		if !textfile.Exists(right) {
			report(filepath.Dir(right), right, "Config.yaml", "config.json")
		}
	}
	report(p.Tree.Root, shared, ".chainguard.yaml", ".chainguard.yml")
	if p.Start != p.Tree.Root {
		report(p.Start, shared, ConfigPath)
	}
}
