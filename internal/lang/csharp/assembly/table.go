package assembly

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
)

// Format must change whenever the rows of an assembly might, to discard cached tables.
const Format = "1"

const maxImageSize = 256 << 20

// A Table collects the names in assemblies as rows for [code.FromTable]. Its top level holds the namespaces by their
// full names, and they hold types and extension members. A reference to a type is written as a module with the type's
// full name, tagged with its arity. A type parameter is written as its position. The zero Table is empty.
type Table struct {
	// Keep, if set, chooses the namespaces to include.
	Keep func(namespace string) bool

	rows       map[string]bool
	namespaces map[string]string // the owner of each one's rows
	bodies     int
}

// Add reads the assembly at path.
func (t *Table) Add(path string) (err error) {
	image, err := textfile.ReadRaw(path, maxImageSize)
	if err != nil {
		return err
	}
	// Every offset comes from the file, so Go's bounds checks serve as the validation.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s is not a readable .NET assembly: %v", path, cause)
		}
	}()
	if t.rows == nil {
		t.rows = map[string]bool{}
		t.namespaces = map[string]string{}
	}
	newReader(t, readMetadata(image)).types()
	return nil
}

// String returns the sorted rows.
func (t *Table) String() string {
	return code.SortTable(strings.Join(slices.Sorted(maps.Keys(t.rows)), "\n"))
}

// put adds a row. The body is the owner of the definition's members, if it has any.
func (t *Table) put(owner string, def *code.Def, body string) {
	if def.Name == "" || strings.ContainsFunc(def.Name, func(r rune) bool { return r <= ' ' || strings.ContainsRune("<>|%$", r) }) {
		return // not a name that source code can contain
	}
	written := func(exprs ...*code.Expr) string {
		var texts []string
		for _, e := range exprs {
			texts = append(texts, e.String())
		}
		return strings.Join(texts, " ")
	}
	optional := func(text, absent string) string {
		if text == absent {
			return ""
		}
		return text
	}
	row := strings.Join([]string{
		owner, def.Name, string(def.Kind), optional(strconv.Itoa(int(def.Flags)), "0"), "",
		optional(written(def.Type), "?"), written(def.Bases...), optional(written(def.Value), "?"), "", "", body,
	}, "\t")
	t.rows[strings.TrimRight(row, "\t")] = true
}

// newBody returns a new key for the owner of a set of members. It is short because every member's row repeats it.
func (t *Table) newBody() string {
	t.bodies++
	return strconv.FormatInt(int64(t.bodies), 36)
}

func (t *Table) namespace(name string) string {
	body, known := t.namespaces[name]
	if !known {
		body = t.newBody()
		t.namespaces[name] = body
		t.put("/", &code.Def{Kind: code.Namespace, Name: cmp.Or(name, Global)}, body)
		if dot := strings.LastIndexByte(name, '.'); dot > 0 {
			t.namespace(name[:dot])
		}
	}
	return body
}
