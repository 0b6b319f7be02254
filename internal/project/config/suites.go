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
	for _, item := range r.items(node, key, "a `path` and a `command`") {
		var suite Suite
		r.item(item, reflect.ValueOf(&suite).Elem(), key)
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

// items returns the items of a list of sections. keys says what each must have.
func (r *reader) items(node *yaml.Node, key, keys string) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	if node.Tag != "!!null" {
		r.report(node.Line, key, "expected a list in which each item has "+keys)
	}
	return nil
}

func (r *reader) item(node *yaml.Node, section reflect.Value, key string) {
	r.section(node, section, key+".")
	maps.DeleteFunc(r.seen, func(name string, _ bool) bool { return strings.HasPrefix(name, key+".") }) // the next item has the same keys
}
