package instinct

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/words"
	"chainguard/internal/base/yamlfile"
)

// MaxFileSize is the largest file that is read or written.
const MaxFileSize = 8 << 20

// A Book is the content of one instincts file, converted to the current format if the file uses an older one.
type Book struct {
	// Rules are the valid entries, in file order.
	Rules []*Instinct

	// Problems describes the invalid entries, which are kept in the file, and the lines of valid ones that cannot work as meant.
	Problems []string

	// LeftOut has those of the problems that cost a rule.
	LeftOut []string

	// entries maps each id to its entry, valid or not.
	entries *yaml.Node
}

func fileAt(path string) yamlfile.File {
	return yamlfile.File{Path: path, Lock: path + ".lock", Limit: MaxFileSize, Mode: 0o600}
}

// Read reads an instincts file. A missing file gives an empty book.
func Read(path string) (*Book, error) {
	top, err := fileAt(path).Read()
	if err != nil {
		return nil, err
	}
	return open(path, top)
}

// Parse is like [Read], but takes the text instead of reading it from path.
func Parse(path, text string) (*Book, error) {
	top, err := yamlfile.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return open(path, top)
}

// Edit locks a file, applies change to its book, and saves the result.
func Edit(path string, change func(*Book) error) error {
	return fileAt(path).Edit(func(top *yaml.Node) error {
		book, err := open(path, top)
		if err != nil {
			return err
		}
		return change(book)
	})
}

func open(path string, top *yaml.Node) (*Book, error) {
	entries, err := normalise(top)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	book := &Book{entries: entries}
	seen := map[string]bool{}
	// A duplicate id gets the next unused number. FreeID is not used, because it would search from 2 each time.
	taken := map[string]bool{}
	numbers := map[string]int{}
	for pair := range slices.Chunk(entries.Content, 2) {
		taken[pair[0].Value] = true
	}
	for pair := range slices.Chunk(entries.Content, 2) {
		key, entry := pair[0], pair[1]
		// Duplicates are renamed because other YAML parsers reject a file with a duplicate key.
		if id := key.Value; seen[id] {
			for ; taken[id]; numbers[key.Value]++ {
				id = fmt.Sprintf("%s-%d", key.Value, numbers[key.Value]+2)
			}
			taken[id] = true
			rename(key, entry, id)
		}
		seen[key.Value] = true
		if rule, err := decode(key.Value, entry); err != nil {
			mistake, _ := errors.AsType[keyError](err)
			book.Problems = append(book.Problems, fmt.Sprintf("%s:%d: rule %s is left out: %v",
				path, lineOf(entry, mistake.key), words.Line(key.Value, maxIDLength), err))
			book.LeftOut = append(book.LeftOut, book.Problems[len(book.Problems)-1])
		} else {
			book.Rules = append(book.Rules, rule)
			for _, d := range rule.doubts(entry) {
				book.Problems = append(book.Problems, fmt.Sprintf("%s:%d: rule %s: %s", path, d.line, rule.ID, d.text))
			}
		}
	}
	if err := checkTopLevel(top); err != nil {
		book.Problems = append(book.Problems, path+":"+err.Error())
		book.LeftOut = append(book.LeftOut, path+":"+err.Error())
	}
	return book, nil
}

// normalise converts the top node to the current format, and returns the map of entries.
func normalise(top *yaml.Node) (*yaml.Node, error) {
	if top.Kind == yaml.SequenceNode {
		list := *top
		*top = *yamlfile.Mapping()
		top.Content = []*yaml.Node{yamlfile.Text("instincts"), &list}
	}
	entries := yamlfile.Get(top, "instincts")
	version := yamlfile.Get(top, "version")
	if top.Kind != yaml.MappingNode || (entries == nil && version == nil && len(top.Content) > 0) {
		return nil, errors.New("expected the keys version and instincts, or a list of rules")
	}
	if version == nil {
		top.Content = slices.Insert(top.Content, 0, yamlfile.Text("version"), yamlfile.Text("1.0"))
	} else if major, _, _ := strings.Cut(version.Value, "."); major != "1" {
		return nil, fmt.Errorf("line %d: version %q is not supported; only version 1.0 is", version.Line, version.Value)
	} else if version.ShortTag() != "!!str" {
		yamlfile.Replace(version, yamlfile.Text("1.0"))
	}
	switch {
	case yamlfile.IsNull(entries):
		err := yamlfile.Set(top, "instincts", yamlfile.Mapping())
		return yamlfile.Get(top, "instincts"), err
	case entries.Kind == yaml.SequenceNode:
		keyEntries(entries)
	case entries.Kind != yaml.MappingNode:
		return nil, fmt.Errorf("line %d: instincts must be a map from id to rule", entries.Line)
	}
	return entries, nil
}

// keyEntries turns a legacy list into a map. An entry without an id is named after its rule.
func keyEntries(list *yaml.Node) {
	items := list.Content
	list.Kind = yaml.MappingNode
	list.Tag = "!!map"
	list.Content = nil
	for _, entry := range items {
		field := func(name string) string { return cmp.Or(yamlfile.Get(entry, name), &yaml.Node{}).Value }
		opening := strings.Fields(field("rule"))
		key := yamlfile.Text("")
		key.HeadComment, entry.HeadComment = entry.HeadComment, ""
		rename(key, entry, cmp.Or(Slug(field("id")), Slug(strings.Join(opening[:min(5, len(opening))], " ")), "instinct"))
		list.Content = append(list.Content, key, entry)
	}
}

func rename(key, entry *yaml.Node, id string) {
	key.Value, key.Tag = id, "!!str"
	if entry.Kind == yaml.MappingNode {
		_ = yamlfile.Set(entry, "id", yamlfile.Text(id)) // cannot fail for a value that is already a node
	}
}

func decode(id string, entry *yaml.Node) (*Instinct, error) {
	if entry.Kind != yaml.MappingNode {
		return nil, errors.New("expected lines of the form `key: value`")
	}
	for _, name := range []string{"tags", Trigger, "tools", "paths", "except", Forbid, NeedsChange} {
		if value := yamlfile.Get(entry, name); !yamlfile.IsNull(value) && value.Kind == yaml.ScalarNode {
			items := []*yaml.Node{yamlfile.Text(value.Value)}
			items[0].Line = value.Line
			yamlfile.Replace(value, &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: items})
		}
	}
	for _, name := range []string{"confidence", "min_confidence", "usage_count", "active", "in_comments"} {
		if value := yamlfile.Get(entry, name); value != nil && value.Kind == yaml.ScalarNode && json.Valid([]byte(value.Value)) {
			value.Tag, value.Style = "", 0 // accept a number or boolean in quotes
		}
	}
	if value := yamlfile.Get(entry, MustPass); value != nil && value.Kind == yaml.SequenceNode {
		return nil, errorIn(MustPass, "must_pass takes one command; join several with &&, or write a rule for each")
	}
	if yamlfile.Get(entry, "id") == nil {
		_ = yamlfile.Set(entry, "id", yamlfile.Text(id)) // cannot fail for a value that is already a node
	}
	rule := &Instinct{Confidence: 1, MinConfidence: DefaultThreshold, Active: true}
	if err := yamlfile.Decode(entry, rule); err != nil {
		return nil, errors.New(words.Line(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:"), 300))
	}
	rule.ID = id
	rule.ReadAsMeant()
	if err := rule.Validate(); err != nil {
		if typos := misspeltKeys(entry); len(rule.kinds()) == 0 && len(typos) > 0 {
			return nil, errorIn(typos[0].key, "%s", typos[0].text)
		}
		return nil, err
	}
	return rule, nil
}

// Find returns the valid rule with an id, or nil.
func (b *Book) Find(id string) *Instinct {
	if n := slices.IndexFunc(b.Rules, func(rule *Instinct) bool { return rule.ID == id }); n >= 0 {
		return b.Rules[n]
	}
	return nil
}

// Has reports whether an id is taken, even by a broken entry.
func (b *Book) Has(id string) bool { return yamlfile.Get(b.entries, id) != nil }

// FreeID returns id if it is unused, or else id with the first unused numeric suffix.
func (b *Book) FreeID(id string) string {
	free := id
	for n := 2; b.Has(free); n++ {
		free = fmt.Sprintf("%s-%d", id, n)
	}
	return free
}

// Remove deletes an entry.
func (b *Book) Remove(id string) {
	yamlfile.Delete(b.entries, id)
	b.Rules = slices.DeleteFunc(b.Rules, func(rule *Instinct) bool { return rule.ID == id })
}

// Adopt copies an entry from another book unchanged, including its comments and unknown keys.
func (b *Book) Adopt(from *Book, id string) error {
	b.Rules = append(b.Rules, from.Find(id))
	return yamlfile.Set(b.entries, id, standalone(yamlfile.Get(from.entries, id)))
}

// standalone returns a deep copy of a node with its YAML aliases expanded. Expansion stops
// after 100,000 nodes, and any alias left then makes the write fail.
func standalone(node *yaml.Node) *yaml.Node {
	budget := 100_000
	var clone func(*yaml.Node) *yaml.Node
	clone = func(node *yaml.Node) *yaml.Node {
		if budget--; node.Alias != nil && budget > 0 {
			return clone(node.Alias)
		}
		copied := *node
		copied.Anchor, copied.Content = "", nil
		for _, child := range node.Content {
			copied.Content = append(copied.Content, clone(child))
		}
		return &copied
	}
	return clone(node)
}

// detach replaces every YAML alias of a node with a copy. Otherwise approving or rejecting
// one rule would also change the rules that refer to it.
func detach(within, node *yaml.Node) {
	if node == nil || node.Anchor == "" || within == node {
		return
	}
	for _, child := range within.Content {
		if child.Alias == node {
			yamlfile.Replace(child, standalone(node))
		} else {
			detach(child, node)
		}
	}
}

// Put adds a rule, or changes just those keys of its entry that differ.
func (b *Book) Put(rule *Instinct) error {
	old := b.Find(rule.ID)
	if old == nil {
		b.Rules = append(b.Rules, rule)
		return yamlfile.Set(b.entries, rule.ID, rule)
	}
	b.Rules[slices.Index(b.Rules, old)] = rule
	entry := yamlfile.Get(b.entries, rule.ID)
	var errs []error
	for field, value := range reflect.ValueOf(*rule).Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if reflect.DeepEqual(value.Interface(), reflect.ValueOf(*old).FieldByIndex(field.Index).Interface()) {
			continue
		}
		detach(b.entries, entry)
		detach(b.entries, yamlfile.Get(entry, name))
		switch {
		case field.Name == "Outcomes":
			for _, outcome := range rule.Outcomes[min(len(old.Outcomes), len(rule.Outcomes)):] {
				errs = append(errs, yamlfile.Append(entry, name, outcome))
			}
		case value.IsZero() && option == "omitempty":
			yamlfile.Delete(entry, name)
		default:
			errs = append(errs, yamlfile.Set(entry, name, value.Interface()))
		}
	}
	return errors.Join(errs...)
}

// SharedFile returns a file that holds only this rule, without anything that differs from one user or day to the next.
func (i *Instinct) SharedFile() ([]byte, error) {
	entry, entries, top := yamlfile.Mapping(), yamlfile.Mapping(), yamlfile.Mapping()
	personal := []string{"id", "project", "confidence", "min_confidence", "usage_count", "approved_by", "active",
		"created_at", "updated_at", "source_session", "outcome_log"}
	if i.Domain == defaultDomain && slices.Equal(i.Tags, []string{defaultDomain}) {
		personal = append(personal, "domain", "tags")
	}
	var errs []error
	for field, value := range reflect.ValueOf(*i).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if !value.IsZero() && !slices.Contains(personal, name) {
			errs = append(errs, yamlfile.Set(entry, name, value.Interface()))
		}
	}
	errs = append(errs, yamlfile.Set(entries, i.ID, entry), yamlfile.Set(top, "version", "1.0"), yamlfile.Set(top, "instincts", entries))
	text, err := yamlfile.Encode(&yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{top}})
	return text, errors.Join(append(errs, err)...)
}
