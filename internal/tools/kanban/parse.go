package kanban

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/yamlfile"
)

// content is what a board or an archive says.
type content struct {
	columns []string
	cards   []*Card
	unknown string
}

// A document is a parsed board or archive.
type document struct {
	content
	text []byte

	// root is nil for an empty file, and list for a file without a list of cards.
	root, list *yaml.Node
}

func errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

func parseBoard(text []byte) (*document, error) {
	d, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	if d.root != nil {
		if d.root.Kind != yaml.MappingNode {
			return nil, errorAt(d.root, "a board is a mapping with the keys columns and cards")
		}
		var unknown strings.Builder
		err = eachField(d.root, func(key string, value *yaml.Node) (err error) {
			switch key {
			case "columns":
				d.columns, err = texts(key, value)
			case "cards":
				d.list = value
			default:
				summarise(&unknown, key, value)
			}
			return err
		})
		d.unknown = unknown.String()
		err = cmp.Or(err, misplacedCards(d.root))
	}
	if err != nil {
		return nil, err
	}
	if d.columns = unique(d.columns); len(d.columns) == 0 {
		d.columns = presetColumns(defaultPreset)
	}
	return d, d.readCards(d.columns[0])
}

func parseArchive(text []byte) (*document, error) {
	d, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	d.list = d.root
	return d, d.readCards("")
}

func parseYAML(text []byte) (*document, error) {
	parsed, err := yamlfile.ParseDocument(text)
	if err != nil {
		return nil, err
	}
	d := &document{text: text}
	if parsed != nil && !yamlfile.IsNull(parsed.Content[0]) {
		d.root = parsed.Content[0]
	}
	return d, nil
}

func (d *document) readCards(firstColumn string) error {
	if yamlfile.IsNull(d.list) {
		return nil
	}
	if d.list.Kind != yaml.SequenceNode {
		return errorAt(d.list, "a list of cards is expected")
	}
	for _, node := range d.list.Content {
		card, err := readCard(node)
		if err != nil {
			return err
		}
		card.Title = cmp.Or(card.Title, "Untitled")
		card.Column = cmp.Or(columnNamed(d.columns, card.Column), card.Column, firstColumn)
		card.Priority = cmp.Or(card.Priority, defaultPriority)
		d.cards = append(d.cards, card)
	}
	deriveIDs(d.cards)
	return nil
}

// deriveIDs gives cards written by hand ids that stay the same from one reading
// to the next, also when a card of the same title has had its id written.
func deriveIDs(cards []*Card) {
	taken := map[string]bool{}
	titleCount := map[string]int{}
	for _, card := range cards {
		taken[card.ID] = true
	}
	for _, card := range cards {
		for card.ID == "" {
			titleCount[card.Title]++
			if id := derivedID(card.Title, titleCount[card.Title]); !taken[id] {
				card.ID = id
			}
		}
	}
}

func derivedID(title string, nth int) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(title+strconv.Itoa(nth))))[:idLength]
}

func readCard(node *yaml.Node) (*Card, error) {
	if node.Kind != yaml.MappingNode {
		return nil, errorAt(node, "a card is a mapping, such as \"- title: Write the docs\"")
	}
	card := &Card{Tags: []string{}, DependsOn: []string{}}
	var unknown strings.Builder
	err := eachField(node, func(key string, value *yaml.Node) (err error) {
		switch text, list := card.field(key); {
		case text != nil:
			*text, err = scalar(key, value)
		case list != nil:
			*list, err = texts(key, value)
		default:
			summarise(&unknown, key, value)
		}
		return err
	})
	card.unknown = unknown.String()
	return card, err
}

// cardKeys is the order of a new card's lines. The first and the last never
// change, so git can merge a move with a card added next to it.
func cardKeys() []string {
	return []string{"id", "title", "column", "priority", "tags", "depends_on", "detail_file", "taken_at", "archived_at", "updated_at",
		"created_at"}
}

// field returns where the card keeps a key, which is a text or a list.
func (c *Card) field(key string) (text *string, list *[]string) {
	switch key {
	case "id":
		return &c.ID, nil
	case "title":
		return &c.Title, nil
	case "column":
		return &c.Column, nil
	case "priority":
		return &c.Priority, nil
	case "detail_file":
		return &c.DetailFile, nil
	case "created_at":
		return &c.CreatedAt, nil
	case "updated_at":
		return &c.UpdatedAt, nil
	case "taken_at":
		return &c.TakenAt, nil
	case "archived_at":
		return &c.ArchivedAt, nil
	case "tags":
		return nil, &c.Tags
	case "depends_on":
		return nil, &c.DependsOn
	}
	return nil, nil
}

// eachField visits what a mapping takes in with "<<", and then its own keys.
func eachField(mapping *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	var pairs []*yaml.Node
	if _, merged := yamlfile.Lookup(mapping, "<<"); merged != nil && merged.Alias != nil && merged.Alias.Kind == yaml.MappingNode {
		pairs = merged.Alias.Content
	}
	pairs = slices.Concat(pairs, mapping.Content)
	seen := make(map[string]bool, 16)
	for i := 0; i < len(pairs); i += 2 {
		key := pairs[i]
		if seen[key.Value] {
			return errorAt(key, "the key %q appears twice", key.Value)
		}
		seen[key.Value] = i >= len(pairs)-len(mapping.Content)
		if err := visit(key.Value, pairs[i+1]); err != nil {
			return err
		}
	}
	return nil
}

// scalar returns a value as it is written, so that an id such as 123456e7 is no number.
func scalar(key string, node *yaml.Node) (string, error) {
	value := cmp.Or(node.Alias, node)
	switch {
	case value.Kind != yaml.ScalarNode:
		return "", errorAt(node, "%s must be plain text; put it in quotes", key)
	case yamlfile.IsNull(value):
		return "", nil
	}
	return value.Value, nil
}

// texts also takes a list that is typed as one value, such as a, b.
func texts(key string, node *yaml.Node) ([]string, error) {
	items := []*yaml.Node{node}
	if list := cmp.Or(node.Alias, node); list.Kind == yaml.SequenceNode {
		items = list.Content
	} else if list.Kind == yaml.ScalarNode && list.Style == 0 && !yamlfile.IsNull(list) {
		return append([]string{}, yamlfile.SplitList(list.Value)...), nil
	}
	values := []string{}
	for _, item := range items {
		value, err := scalar("an item of "+key, item)
		if err != nil {
			return nil, err
		}
		if value != "" {
			values = append(values, value)
		}
	}
	return values, nil
}

// summarise writes a key's value without its layout. It follows no alias, so its size stays bounded.
func summarise(text *strings.Builder, key string, node *yaml.Node) {
	text.WriteString(key + strconv.Quote(strings.TrimRight(node.Value, "\n")) + "(")
	for _, child := range node.Content {
		summarise(text, "", child)
	}
	text.WriteString(")")
}

// unique keeps the first of each value that is not empty.
func unique(values []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(append([]string{}, values...), func(value string) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}
