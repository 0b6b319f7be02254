package redact

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
)

// A Redactor is what all text passes on its way to a database, a file, the model or the screen.
// Besides what [Text] recognises, it hides the secrets of one project. A nil Redactor knows none.
type Redactor struct {
	load   func() Known
	isFile func(path string) bool

	mutex  sync.Mutex
	known  Known
	loaded bool
}

// New returns a Redactor that calls load when it first needs the secrets. isFile reports whether a path exists in the project.
func New(load func() Known, isFile func(path string) bool) *Redactor {
	return &Redactor{load: load, isFile: isFile}
}

// Known returns the project's secrets.
func (r *Redactor) Known() Known {
	if r == nil {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.loaded {
		r.known = r.load()
		r.loaded = true
	}
	return r.known[:len(r.known):len(r.known)] // so that a caller's append copies
}

// Loaded reports whether the secrets have been read.
func (r *Redactor) Loaded() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.loaded
}

// Reload makes the next use read the secrets again.
func (r *Redactor) Reload() {
	if r != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.loaded = false
	}
}

// Text returns text without its secrets.
func (r *Redactor) Text(text string) string {
	if len(text) < minKnownLength {
		return text
	}
	return Text(r.Known().Hide(text))
}

// Value is like Text for a whole field. The path of a file stays as it is, because it
// may be used to find the file. In a JSON object or array, only the string values change.
func (r *Redactor) Value(value string) string {
	if (at(value, 0) == '{' || at(value, 0) == '[') && json.Valid([]byte(value)) {
		return r.inJSON(value)
	}
	return r.field(value)
}

func (r *Redactor) field(value string) string {
	clean := r.Text(value)
	if clean != value && r != nil && r.isFile(value) {
		return value
	}
	return clean
}

// inJSON edits valid JSON in place, so that the order of keys, the numbers and the layout stay.
func (r *Redactor) inJSON(document string) string {
	var out strings.Builder
	for {
		start := strings.IndexByte(document, '"')
		if start < 0 {
			return out.String() + document
		}
		end := start + 1
		for ; document[end] != '"'; end++ {
			if document[end] == '\\' {
				end++
			}
		}
		literal, rest := document[start:end+1], document[end+1:]
		if isKey := strings.HasPrefix(strings.TrimLeft(rest, " \t\r\n"), ":"); !isKey {
			literal = r.inLiteral(literal)
		}
		out.WriteString(document[:start])
		out.WriteString(literal)
		document = rest
	}
}

func (r *Redactor) inLiteral(literal string) string {
	value := literal[1 : len(literal)-1]
	if strings.Contains(value, `\`) {
		_ = json.Unmarshal([]byte(literal), &value) // it is part of a valid document
	}
	if clean := r.field(value); clean != value {
		return jsonString(clean)
	}
	return literal
}

func jsonString(value string) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a string always encodes
	return strings.TrimSuffix(encoded.String(), "\n")
}
