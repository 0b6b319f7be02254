package weaken

import (
	"path"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/makefile"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"chainguard/internal/base/nesting"
	"chainguard/internal/project/languages"
)

// A setting is one value in a configuration, with the keys around it.
type setting struct {
	path         string
	role         role
	place, value string
	line         int

	newFile, newPlace bool
}

func (s setting) String() string { return strings.TrimPrefix(s.place+": "+s.value, ": ") }

// settingsOf reads JSON by its structure, and every other format by its
// sections and indentation, which works for configuration written as code too.
func settingsOf(file, text string, fileRole role) []setting {
	var settings []setting
	add := func(place, value string, line int) {
		settings = append(settings, setting{path: file, role: fileRole, place: strings.TrimSpace(place), value: value, line: line})
	}
	switch {
	case isJSON(file, text):
		readJSON(gjson.Parse(strictJSON(text)), "", add)
	case fileRole == pom:
		project, _ := parsePOM(text)
		readPOM(project, add)
	case fileRole == recipes:
		readRecipes(makefile.Rules(text, strings.EqualFold(path.Base(file), "justfile")), add)
	default:
		readIndented(text, languages.Python.Owns(file) || fileRole == script, add)
	}
	return settings
}

func isJSON(file, text string) bool {
	return strings.HasPrefix(path.Ext(file), ".json") || strings.HasPrefix(strings.TrimSpace(text), "{")
}

// strictJSON drops comments and trailing commas.
func strictJSON(text string) string { return string(pretty.Spec([]byte(text))) }

// isBroken leaves a file that does not parse to the syntax check.
func isBroken(file, text string) bool {
	if text != "" && roleOf(file, nil) == pom {
		_, ok := parsePOM(text)
		return !ok
	}
	return text != "" && isJSON(file, text) && !nesting.ValidJSON(strictJSON(text))
}

type adder func(place, value string, line int)

func readJSON(value gjson.Result, place string, add adder) {
	const maxDepth = 8
	if (!value.IsObject() && !value.IsArray()) || strings.Count(place, " ") > maxDepth {
		// A bare switch or number means nothing without its key.
		if at := strings.LastIndexByte(place, ' '); value.Type != gjson.String || value.Str == "off" {
			add(place[:max(at, 0)], strings.TrimSpace(place[max(at, 0):])+" "+value.String(), 0)
		} else {
			add(place, value.Str, 0)
		}
		return
	}
	value.ForEach(func(key, member gjson.Result) bool {
		readJSON(member, strings.TrimRight(place+" "+key.Str, " "), add)
		return true
	})
}

func readRecipes(rules []makefile.Rule, add adder) {
	for _, rule := range rules {
		for target := range strings.FieldsSeq(rule.Targets) {
			for need := range strings.FieldsSeq(rule.Needs) {
				add(target, "needs "+need, rule.Line)
			}
			for _, line := range rule.Recipe {
				if command := strings.Join(strings.Fields(line.Text), " "); command != "" && command[0] != '#' {
					add(target, command, line.Number)
				}
			}
		}
	}
}

var (
	section = pattern{source: `^\[\[?[\w.:" -]+\]\]?$`}
	noise   = pattern{source: `(?s)<!--.*?-->`}
	listed  = pattern{source: `^([^=:\[]+?)\s*[=:]\s*\[(.*?)\]?,?$`}
)

func readIndented(text string, isProgram bool, add adder) {
	type level struct {
		indent int
		key    string
	}
	var levels []level
	text = noise.get().ReplaceAllStringFunc(text, func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) })
	for i, line := range strings.Split(text, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line, _, _ = strings.Cut(strings.TrimSpace(line), " # ")
		if words.HasAnyPrefix(line, "#", "//", "/*", "* ", "*/", ";") || plain(line) == "" || words.HasAnyPrefix(line, "</", "import ") {
			continue
		}
		if !isProgram && section.matches(line) {
			levels = []level{{-1, line}}
			continue
		}
		// YAML lets a list's items have the same indent as their key.
		if strings.HasPrefix(line, "- ") {
			indent++
		}
		for len(levels) > 0 && levels[len(levels)-1].indent >= indent {
			levels = levels[:len(levels)-1]
		}
		place := ""
		for _, l := range levels {
			place += " " + l.key
		}
		key := plain(line)
		if list := listed.get().FindStringSubmatch(line); list != nil && !isProgram {
			key = plain(list[1])
			for item := range strings.SplitSeq(list[2], ",") {
				if plain(item) != "" {
					add(place+" "+key, plain(item), i+1)
				}
			}
		} else if isProgram || !strings.ContainsAny(line[len(line)-1:], ":={") {
			add(place, key, i+1)
		}
		if !isProgram {
			levels = append(levels, level{indent, keyOf(key)})
		}
	}
}

// plain drops the punctuation in which formats and formatters differ.
func plain(text string) string {
	text = strings.NewReplacer(`"`, "", "'", "", ": ", " ").Replace(strings.TrimPrefix(text, "- "))
	return strings.Trim(strings.Join(strings.Fields(text), " "), " ,;:=[]{}()")
}

// keyOf names a line as a place: an element without its attributes, a key without its value.
func keyOf(line string) string {
	key, _, _ := strings.Cut(line, " ")
	return strings.Trim(key, "<>")
}
