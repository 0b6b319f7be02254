package manifest

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// A TSConfig is a tsconfig.json or jsconfig.json with what it extends.
type TSConfig struct {
	Path    string
	BaseURL string

	// Partial is set if a file that it extends is not there, as with a
	// package that is not installed or a file that a framework generates.
	Partial bool

	paths      gjson.Result
	pathsDir   string
	references []string
}

type tsconfigFile struct{ gjson.Result }

func parseTSConfig(_ string, text []byte) (*tsconfigFile, error) {
	if len(bytes.TrimSpace(pretty.Spec(text))) == 0 {
		return &tsconfigFile{}, nil
	}
	document, err := parseJSON(text)
	return &tsconfigFile{document}, err
}

// TSConfigs returns the configurations that may govern a file in dir, nearest
// first: every tsconfig*.json and jsconfig*.json at and above it, and those that they refer to.
func (r *Reader) TSConfigs(dir string) ([]*TSConfig, error) {
	return memo(r, "tsconfigs", dir, func() ([]*TSConfig, error) {
		var paths []string
		for _, dir := range r.Ancestors(dir) {
			paths = append(paths, r.tsconfigPaths(dir)...)
		}
		var configs []*TSConfig
		for i, own := 0, len(paths); i < len(paths); i++ {
			config, err := r.tsconfig(paths[i])
			if err != nil {
				return nil, err
			}
			if config == nil {
				continue
			}
			configs = append(configs, config)
			for _, reference := range config.references {
				// A reference to another folder's project does not govern this one.
				if i < own && !slices.Contains(paths, reference) && filepath.Base(reference) != "tsconfig.json" {
					paths = append(paths, reference)
				}
			}
		}
		return configs, nil
	})
}

func (r *Reader) tsconfigPaths(dir string) []string {
	var paths []string
	for _, entry := range r.Entries(dir) {
		switch name := entry.Name(); {
		case name == "tsconfig.json" || name == "jsconfig.json":
			paths = slices.Insert(paths, 0, filepath.Join(dir, name))
		case strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig.") || strings.HasPrefix(name, "jsconfig.")):
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func (r *Reader) tsconfig(path string) (*TSConfig, error) {
	return memo(r, "tsconfig", path, func() (*TSConfig, error) {
		file, err := load(r, path, parseTSConfig)
		if file == nil {
			return nil, err
		}
		config := &TSConfig{Path: path}
		dir := filepath.Dir(path)
		for _, name := range stringsOf(file.Get("extends")) {
			base, err := r.tsconfig(r.extendedPath(dir, name))
			if err == errCycle { //nolint:errorlint // A wrapped one has been reported.
				err = r.unreadable(path, err)
			}
			if err != nil {
				return nil, err
			}
			config.inherit(base)
		}
		if base := file.Get("compilerOptions.baseUrl"); base.Type == gjson.String {
			config.BaseURL = resolve(dir, base.Str)
		}
		if paths := file.Get("compilerOptions.paths"); paths.IsObject() {
			config.paths = paths
			config.pathsDir = dir
		}
		for _, reference := range stringsOf(file.Get("references.#.path")) {
			if strings.HasSuffix(reference, ".json") {
				config.references = append(config.references, resolve(dir, reference))
			}
		}
		return config, nil
	})
}

func (c *TSConfig) inherit(base *TSConfig) {
	if base == nil {
		c.Partial = true
		return
	}
	c.Partial = c.Partial || base.Partial
	if base.BaseURL != "" {
		c.BaseURL = base.BaseURL
	}
	if base.paths.Exists() {
		c.paths = base.paths
		c.pathsDir = base.pathsDir
	}
}

func (r *Reader) extendedPath(dir, name string) string {
	path := resolve(dir, name)
	if !strings.HasPrefix(name, ".") && !filepath.IsAbs(name) {
		pkg, subpath := SplitSpecifier(name)
		home := r.NodeModule(dir, pkg)
		if home == "" {
			if members, _ := r.NodeWorkspace(dir); members[pkg] != nil {
				home = members[pkg].Dir
			}
		}
		if home != "" {
			path = resolve(home, subpath)
		}
	}
	switch {
	case textfile.IsFile(path):
		return path
	case textfile.IsDir(path) && !textfile.IsFile(path+".json"):
		return filepath.Join(path, "tsconfig.json")
	}
	return path + ".json"
}

// Alias applies the best pattern of "paths" to a specifier. The targets may lack
// an extension and need not exist. The pattern is "" if none fits.
func (c *TSConfig) Alias(specifier string) (pattern string, targets []string) {
	longest := -1
	star := ""
	var substitutes gjson.Result
	for key, value := range c.paths.All() {
		prefix, suffix, wild := strings.Cut(key.Str, "*")
		if !wild && key.Str == specifier {
			pattern = key.Str
			substitutes = value
			star = ""
			break
		}
		rest, hasPrefix := strings.CutPrefix(specifier, prefix)
		rest, hasSuffix := strings.CutSuffix(rest, suffix)
		if wild && hasPrefix && hasSuffix && len(prefix) > longest {
			pattern = key.Str
			substitutes = value
			star = rest
			longest = len(prefix)
		}
	}
	base := c.BaseURL
	if base == "" {
		base = c.pathsDir
	}
	for _, target := range stringsOf(substitutes) {
		target = strings.Replace(target, "${configDir}", filepath.Dir(c.Path), 1)
		targets = append(targets, resolve(base, strings.Replace(target, "*", star, 1)))
	}
	return pattern, targets
}
