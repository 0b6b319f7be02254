package prisma

import (
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/check/orm/field"
	"chainguard/internal/project/workspace"
)

// A model is a model or a view. If several schemas in the project have one of that name, it has the fields of all.
type model struct {
	name string

	// fields gives each field's type.
	fields map[string]string

	// keys are the names of its compound keys.
	keys []string
}

// models reads the project's schemas. The key is the model's name in the client, which starts in lower case.
func models(p *field.Project) map[string]*model {
	return workspace.Shared(p.Workspace, (*model)(nil), func() map[string]*model {
		all := map[string]*model{}
		for _, path := range p.Paths() {
			if strings.HasSuffix(path, ".prisma") {
				readSchema(p.Read(path).Text, all)
			}
		}
		return all
	})
}

func clientName(name string) string {
	return strings.ToLower(name[:min(1, len(name))]) + name[min(1, len(name)):]
}

// readSchema relies on the language's rule of one field for each line.
func readSchema(text string, all map[string]*model) {
	heading := regexp.MustCompile(`^(?:model|view)\s+(\w+)\s*\{`)
	member := regexp.MustCompile(`^(\S+)\s+(\w+)`)
	var current *model
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if match := heading.FindStringSubmatch(line); match != nil {
			if current = all[clientName(match[1])]; current == nil {
				current = &model{name: match[1], fields: map[string]string{}}
				all[clientName(match[1])] = current
			}
			continue
		}
		switch match := member.FindStringSubmatch(line); {
		case current == nil, strings.HasPrefix(line, "//"):
		case strings.HasPrefix(line, "}"):
			current = nil
		case strings.HasPrefix(line, "@@"):
			current.keys = append(current.keys, compoundKeys(line)...)
		case match != nil:
			current.fields[match[1]] = match[2]
		}
	}
}

// compoundKeys returns what a line such as @@unique([a, b(sort: Desc)], name: "c") may be called in a query: a_b and c.
func compoundKeys(line string) []string {
	_, list, _ := strings.Cut(line, "[")
	list, _, _ = strings.Cut(list, "]")
	list = regexp.MustCompile(`\([^)]*\)|\s`).ReplaceAllString(list, "")
	keys := []string{strings.ReplaceAll(strings.Trim(list, ","), ",", "_")}
	if match := regexp.MustCompile(`name\s*:\s*"([^"]+)"`).FindStringSubmatch(line); match != nil {
		keys = append(keys, match[1])
	}
	return keys
}

func (m *model) has(name string) bool { return m.fields[name] != "" || slices.Contains(m.keys, name) }
