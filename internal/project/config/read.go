package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/glob"
	"chainguard/internal/base/spelling"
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
	r := reader{layer: layer}
	// A project adds to the user's protected paths; it cannot take any away.
	protected := c.Protect
	c.Protect = nil
	r.section(document.Content[0], reflect.ValueOf(c).Elem(), "")
	c.Protect = slices.Concat(protected, c.Protect)
	return r.problems, nil
}

type reader struct {
	layer    Layer
	problems []string
}

func (r *reader) report(at *yaml.Node, key, problem string) {
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, fmt.Sprintf("%s:%d: %s: %s", r.layer.Name, at.Line, words.Line(key, 100), words.Line(problem, 500)))
	}
}

func (r *reader) section(node *yaml.Node, section reflect.Value, prefix string) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind != yaml.MappingNode {
		if node.Tag != "!!null" {
			r.report(node, sectionName(prefix), "expected lines of the form `key: value`")
		}
		return
	}
	names := make([]string, section.NumField())
	for i := range names {
		names[i] = section.Type().Field(i).Tag.Get("yaml")
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		value := pair[1]
		index := slices.Index(names, key.Value)
		if index < 0 {
			if len(r.problems) < maxProblems { // a suggestion is costly
				r.report(key, prefix+key.Value, "unknown key; "+spelling.OneOf(key.Value, names))
			}
			continue
		}
		if seen[key.Value] {
			r.report(key, prefix+key.Value, "given twice; the later value is used")
		}
		seen[key.Value] = true
		switch field, tag := section.Field(index), section.Type().Field(index).Tag; {
		case tag.Get("user") != "" && !r.layer.User:
			r.report(key, prefix+key.Value, "only your own config.yaml under CHAINGUARD_HOME may set this")
		case field.Kind() == reflect.Struct:
			r.section(value, field, prefix+key.Value+".")
		case field.Type() == reflect.TypeFor[[]Suite]():
			field.Set(reflect.ValueOf(r.suites(value, prefix+key.Value)))
		case value.Tag != "!!null":
			if problem := assign(value, field, tag); problem != "" {
				r.report(key, prefix+key.Value, problem)
			}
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
func assign(node *yaml.Node, field reflect.Value, tag reflect.StructTag) (problem string) {
	if field.Kind() == reflect.Slice && node.Kind == yaml.ScalarNode {
		node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	}
	if kind := field.Kind(); node.Kind == yaml.ScalarNode && (kind == reflect.Bool || kind == reflect.Int || kind == reflect.Float64) {
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: strings.ToLower(strings.TrimSpace(node.Value))} // quotes change nothing
	}
	decoded := reflect.New(field.Type())
	if err := yamlfile.Decode(node, decoded.Interface()); err != nil || (field.Kind() == reflect.Int && node.ShortTag() == "!!float") {
		return "expected " + expectation(field.Kind())
	}
	value := decoded.Elem()
	if strings.ContainsRune(fmt.Sprint(value), utf8.RuneError) {
		problem = "the text is not valid UTF-8; convert the file to UTF-8"
		if tag.Get("glob") == "" { // the other patterns of a list must still apply
			return problem
		}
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
	if patterns, ok := field.Addr().Interface().(*[]string); ok && tag.Get("glob") != "" {
		return cmp.Or(cleanPatterns(patterns), problem)
	}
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

// cleanPatterns keeps the valid patterns of a list and names an invalid one.
func cleanPatterns(patterns *[]string) (problem string) {
	var valid []string
	for _, pattern := range *patterns {
		pattern = strings.ReplaceAll(strings.TrimSpace(pattern), `\`, "/")
		switch err := glob.Check(pattern); {
		case pattern == "" || pattern[0] == '!':
			problem = fmt.Sprintf("%q is not a valid glob", pattern)
		case err != nil:
			problem = fmt.Sprintf("%q %v", pattern, err)
		default:
			valid = append(valid, pattern)
		}
	}
	*patterns = valid
	return problem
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
