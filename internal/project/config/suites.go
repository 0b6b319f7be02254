package config

import (
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Suite is a test command and the folder that it runs in.
type Suite struct {
	Path    string `yaml:"path"`
	Command string `yaml:"command"`

	// Covers are the files that it tests. Without them, that is the code under Path that the command can reach.
	Covers []string `yaml:"covers" glob:"true"`
}

// suites reads a list of suites, and leaves out those that cannot be run.
func (r *reader) suites(node *yaml.Node, key string) (suites []Suite) {
	if node.Kind != yaml.SequenceNode {
		if node.Tag != "!!null" {
			r.report(node.Line, key, "expected a list in which each item has a `path` and a `command`")
		}
		return nil
	}
	for _, item := range node.Content {
		var suite Suite
		r.section(item, reflect.ValueOf(&suite).Elem(), key+".")
		maps.DeleteFunc(r.seen, func(name string, _ bool) bool { return strings.HasPrefix(name, key+".") }) // the next item has the same keys
		suite.Path = path.Clean(strings.ReplaceAll(strings.TrimSpace(suite.Path), `\`, "/"))
		switch {
		case strings.TrimSpace(suite.Command) == "":
			r.report(item.Line, key, "this suite has no `command`")
		case !filepath.IsLocal(suite.Path):
			r.report(item.Line, key+".path", "expected a folder inside the project, relative to its root")
		default:
			suites = append(suites, suite)
		}
	}
	return suites
}
