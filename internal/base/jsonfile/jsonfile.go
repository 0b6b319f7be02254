// Package jsonfile changes JSON files that belong to other programs. Only the
// bytes of the changed value differ afterwards: order, indentation, line ends and
// encoding stay, and a file that cannot be read is never overwritten.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"chainguard/internal/base/textfile"
)

// Limit is the maximum size of a file, in bytes.
const Limit = 8 << 20

// A File is a JSON object, changed in memory until it is saved. Values are named
// by their keys from the top down; an item of a list by its index, as text.
type File struct {
	Path string

	// Exists reports whether there was a file to read.
	Exists bool

	raw            []byte
	original, text string
	encoding       textfile.Encoding
	layout         layout
}

// Read reads path. A missing or blank file is an empty object.
func Read(path string) (*File, error) {
	raw, err := textfile.ReadRaw(path, Limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &File{Path: path, Exists: err == nil, raw: raw}
	text, encoding, err := textfile.Unwrap(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + textfile.LineEnd(text))
	}
	if err := validate(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.original = string(text)
	f.text = string(text)
	f.encoding = encoding
	f.layout = layoutOf(text)
	return f, nil
}

func validate(text []byte) error {
	var syntax *json.SyntaxError
	if err := json.Unmarshal(text, new(json.RawMessage)); errors.As(err, &syntax) {
		line := 1 + bytes.Count(textfile.Decode(text[:max(syntax.Offset-1, 0)]), []byte("\n"))
		return fmt.Errorf("line %d is not valid JSON: %w", line, err)
	}
	if !gjson.ParseBytes(text).IsObject() {
		return errors.New("the file must hold a JSON object")
	}
	return nil
}

// Get returns a value, or without keys the whole object.
func (f *File) Get(keys ...string) gjson.Result {
	if len(keys) == 0 {
		return gjson.Parse(f.text)
	}
	return gjson.Get(f.text, pathOf(keys))
}

// Set replaces or adds a member, and the objects that lead to it.
// A json.RawMessage puts back a value from Get, byte for byte.
func (f *File) Set(value any, keys ...string) error {
	if err := f.checkNoDuplicates(keys); err != nil {
		return err
	}
	parents := keys[:len(keys)-1]
	key := keys[len(keys)-1]
	parent := f.Get(parents...)
	switch {
	case isAbsent(parent):
		return f.Set(map[string]any{key: value}, parents...)
	case !parent.IsObject():
		return f.mismatch(parents, "an object")
	}
	encoded, err := f.layout.encode(value, len(keys))
	if err != nil {
		return err
	}
	if f.Get(keys...).Exists() {
		return f.replace(keys, encoded)
	}
	name, _ := f.layout.encode(key, 0)
	return f.replace(parents, f.layout.extend(parent.Raw, name+f.layout.colon()+encoded, len(parents)))
}

// Append adds an item to a list, which is created if need be.
func (f *File) Append(value any, keys ...string) error {
	if err := f.checkNoDuplicates(keys); err != nil {
		return err
	}
	list := f.Get(keys...)
	switch {
	case isAbsent(list):
		return f.Set([]any{value}, keys...)
	case !list.IsArray():
		return f.mismatch(keys, "a list")
	}
	encoded, err := f.layout.encode(value, len(keys)+1)
	if err != nil {
		return err
	}
	return f.replace(keys, f.layout.extend(list.Raw, encoded, len(keys)))
}

// Delete removes a member or an item, if it is there.
func (f *File) Delete(keys ...string) error {
	if err := f.checkNoDuplicates(keys); err != nil || !f.Get(keys...).Exists() {
		return err
	}
	parents := keys[:len(keys)-1]
	before := strings.TrimSpace(f.Get(parents...).Raw)
	after, err := sjson.Delete(before, pathOf(keys[len(parents):]))
	if err != nil {
		return err
	}
	return f.replace(parents, closeUp(before, after))
}

func (f *File) replace(keys []string, raw string) (err error) {
	text := strings.Replace(f.text, strings.TrimSpace(f.text), raw, 1)
	if len(keys) > 0 {
		text, err = sjson.SetRaw(f.text, pathOf(keys), raw)
	}
	if err = errors.Join(err, validate([]byte(text))); err != nil {
		return fmt.Errorf("%s is left as it was, because the change would break it: %w", f.Path, err)
	}
	f.text = text
	return nil
}

// checkNoDuplicates refuses a key that appears twice: we would change the first, and the file's owner reads the last.
func (f *File) checkNoDuplicates(keys []string) error {
	for depth, key := range keys {
		count := 0
		for name := range f.Get(keys[:depth]...).ForEach {
			if name.Str == key {
				count++
			}
		}
		if count > 1 {
			return fmt.Errorf("%s: %q appears twice; keep one of them", f.Path, strings.Join(keys[:depth+1], "."))
		}
	}
	return nil
}

func (f *File) mismatch(keys []string, wanted string) error {
	return fmt.Errorf("%s: %q must be %s", f.Path, strings.Join(keys, "."), wanted)
}

// Changed reports whether Save has anything to write.
func (f *File) Changed() bool { return f.text != f.original }

// Backup copies the file as it was read to PATH.backup-TIME, for its owner only,
// and returns that name. Without a file it returns "".
func (f *File) Backup() (string, error) {
	if !f.Exists {
		return "", nil
	}
	path := f.Path + ".backup-" + time.Now().Format("20060102-150405.000")
	return path, textfile.Write(path, f.raw, 0o600)
}

// Save writes the changes in one step, through links. mode is for a new file.
func (f *File) Save(mode fs.FileMode) error {
	if !f.Changed() {
		return nil
	}
	if now, _ := textfile.ReadRaw(f.Path, Limit); !bytes.Equal(now, f.raw) {
		return fmt.Errorf("%s was changed by another program meanwhile, and is left as it is; try again", f.Path)
	}
	raw := f.encoding.Wrap([]byte(f.text))
	if err := textfile.Rewrite(f.Path, raw, mode); err != nil {
		return err
	}
	f.raw = raw
	f.original = f.text
	f.Exists = true
	return nil
}

func isAbsent(value gjson.Result) bool { return value.Type == gjson.Null }

func pathOf(keys []string) string {
	escaped := make([]string, len(keys))
	for i, key := range keys {
		escaped[i] = gjson.Escape(key)
	}
	return strings.Join(escaped, ".")
}
