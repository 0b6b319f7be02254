package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/base/yamlfile"
)

// MaxFileSize is the largest config file that is read.
const MaxFileSize = 256 << 10

const maxProblems = 20

// A Layer is the text of one config file.
type Layer struct {
	// Name is how problems refer to the file.
	Name string
	Text []byte

	// User is set for the user's own file, which may set keys that a project's may not.
	User bool

	// Locate, if set, rewrites a path pattern for the project, or says why it cannot match there.
	Locate func(pattern string) (string, error)

	// Exists, if set, reports whether a pattern with a space in it names something that exists.
	Exists func(pattern string) bool
}

// Apply overlays a layer and returns its problems, each with file, line and key. A bad key keeps
// its earlier value, and the other keys apply. If the text is not valid YAML, Apply changes nothing
// and returns an error that names the line.
func (c *Config) Apply(layer Layer) (problems []string, err error) {
	if len(layer.Text) == 0 {
		return nil, nil
	}
	document, err := yamlfile.ParseDocument(layer.Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", layer.Name, words.Line(err.Error(), 500))
	}
	if document == nil {
		return nil, nil
	}
	r := reader{layer: layer, lines: strings.Split(string(layer.Text), "\n"), seen: map[string]bool{}}
	r.section(document.Content[0], reflect.ValueOf(c).Elem(), "")
	return r.problems, nil
}

type reader struct {
	layer    Layer
	lines    []string
	seen     map[string]bool
	problems []string
}

func (r *reader) report(line int, key, problem string) {
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, fmt.Sprintf("%s:%d: %s: %s", r.layer.Name, line, words.Line(key, 100), words.Line(problem, 500)))
	}
}

func (r *reader) section(node *yaml.Node, section reflect.Value, prefix string) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind != yaml.MappingNode {
		if node.Tag != "!!null" {
			r.report(node.Line, sectionName(prefix), "expected lines of the form `key: value`")
		}
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		r.key(pair[0].Value, pair[0].Line, pair[1], section, prefix)
	}
}

// key applies one key of a section. Its name may be dotted, as the manual writes it.
func (r *reader) key(name string, line int, value *yaml.Node, section reflect.Value, prefix string) {
	names := make([]string, section.NumField())
	for i := range names {
		names[i] = section.Type().Field(i).Tag.Get("yaml")
	}
	first, rest, dotted := strings.Cut(name, ".")
	index := slices.Index(names, first)
	if index < 0 || (dotted && section.Field(index).Kind() != reflect.Struct) {
		if len(r.problems) < maxProblems { // a suggestion is costly
			r.report(line, prefix+name, "unknown key; "+spelling.OneOf(name, names))
		}
		return
	}
	key := prefix + first
	switch field, tag := section.Field(index), section.Type().Field(index).Tag; {
	case tag.Get("project") == mayNot && !r.layer.User:
		r.report(line, key, "only your own config.yaml under CHAINGUARD_HOME may set this")
	case dotted:
		r.key(rest, line, value, field, key+".")
	case field.Kind() == reflect.Struct:
		r.section(value, field, key+".")
	case value.Tag != "!!null":
		if r.seen[key] {
			r.report(line, key, "given twice; the later value is used")
		}
		r.seen[key] = true
		if problem := r.assign(key, value, field, tag); problem != "" {
			r.report(line, key, problem)
		}
	}
}

func sectionName(prefix string) string {
	if prefix == "" {
		return "top level"
	}
	return strings.TrimSuffix(prefix, ".")
}

// assign sets field from node, or says what is wrong with it.
func (r *reader) assign(key string, node *yaml.Node, field reflect.Value, tag reflect.StructTag) (problem string) {
	switch {
	case field.Type() == reflect.TypeFor[[]Suite]():
		field.Set(reflect.ValueOf(r.suites(node, key)))
		return ""
	case field.Type() == reflect.TypeFor[[]CheckCommand]():
		field.Set(reflect.ValueOf(r.checkCommands(node, key)))
		return ""
	case tag.Get("glob") != "" && field.Type() == reflect.TypeFor[[]string]():
		field.Set(reflect.ValueOf(r.patterns(key, r.entries(key, node, true))))
		return ""
	case field.Type() == reflect.TypeFor[[]string]():
		// A command or a phrase may contain a comma.
		byComma := key != "trust.commands" && key != "instill.phrases"
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, e := range r.entries(key, node, byComma) {
			list.Content = append(list.Content, yamlfile.Text(e.text))
		}
		node = list
	case node.Kind == yaml.ScalarNode:
		unquoted := *node
		unquoted.Value = yamlfile.Unquote(node.Value)
		node = &unquoted
	}
	if field.Kind() == reflect.Slice && node.Kind == yaml.ScalarNode {
		node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	}
	return decode(node, field, tag)
}

func decode(node *yaml.Node, field reflect.Value, tag reflect.StructTag) (problem string) {
	if kind := field.Kind(); node.Kind == yaml.ScalarNode && (kind == reflect.Bool || kind == reflect.Int || kind == reflect.Float64) {
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: strings.ToLower(strings.TrimSpace(node.Value))} // quotes change nothing
	}
	decoded := reflect.New(field.Type())
	if err := yamlfile.Decode(node, decoded.Interface()); err != nil || (field.Kind() == reflect.Int && node.ShortTag() == "!!float") {
		return "expected " + expectation(field.Kind())
	}
	value := decoded.Elem()
	if strings.ContainsRune(fmt.Sprint(value), utf8.RuneError) {
		return textfile.ErrNotUTF8.Error()
	}
	if problem := matchAllowed(value, strings.Fields(tag.Get("oneof"))); problem != "" {
		return problem
	}
	if bounds := tag.Get("range"); bounds != "" {
		var low, high float64
		_, _ = fmt.Sscan(bounds, &low, &high)
		if number := value.Convert(reflect.TypeFor[float64]()).Float(); !(number >= low && number <= high) {
			return fmt.Sprintf("%s is not between %s", node.Value, strings.Replace(bounds, " ", " and ", 1))
		}
	}
	field.Set(value)
	return ""
}

// matchAllowed checks a word, or each word of a list, against the allowed ones, and gives it their spelling.
func matchAllowed(value reflect.Value, allowed []string) (problem string) {
	if len(allowed) == 0 {
		return ""
	}
	if value.Kind() == reflect.Slice {
		for i := 0; i < value.Len() && problem == ""; i++ {
			problem = matchAllowed(value.Index(i), allowed)
		}
		return problem
	}
	index := slices.IndexFunc(allowed, func(word string) bool { return strings.EqualFold(word, strings.TrimSpace(value.String())) })
	if index < 0 {
		return fmt.Sprintf("%q is not one of %s", value.String(), strings.Join(allowed, ", "))
	}
	value.SetString(allowed[index])
	return ""
}

func expectation(kind reflect.Kind) string {
	switch kind {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list of strings"
	}
	return "a string"
}
