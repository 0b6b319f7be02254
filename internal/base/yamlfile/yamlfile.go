// Package yamlfile changes YAML files that people also edit. Comments, order,
// quoting and unknown keys survive, parallel writers lose nothing, and a file
// that cannot be read is never overwritten.
package yamlfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/textfile"
)

const lockTimeout = 30 * time.Second

// A File names a YAML file and how it is handled.
type File struct {
	Path string

	// Lock is the file that writers lock. It is left in place.
	Lock string

	// Limit is the maximum size to read or write, in bytes. Mode is the permissions of a new file.
	Limit int64
	Mode  fs.FileMode
}

// Read returns the top node. A missing or empty file is an empty mapping.
func (f File) Read() (*yaml.Node, error) {
	document, _, err := f.read()
	if err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

// Parse is Read for decoded text.
func Parse(text []byte) (*yaml.Node, error) {
	document, err := parse(text)
	if err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

func (f File) read() (document *yaml.Node, raw []byte, err error) {
	raw, err = textfile.ReadRaw(f.Path, f.Limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if _, err = textfile.DecodeStrict(raw); err == nil {
		document, err = parse(textfile.Decode(raw))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return document, raw, nil
}

// parse is ParseDocument with an empty mapping in place of an empty file.
func parse(text []byte) (*yaml.Node, error) {
	document, err := ParseDocument(text)
	if err != nil {
		return nil, err
	}
	if document == nil {
		return &yaml.Node{Kind: yaml.DocumentNode, HeadComment: strings.TrimSpace(string(text)), Content: []*yaml.Node{Mapping()}}, nil
	}
	if top := document.Content[0]; IsNull(top) {
		Replace(top, Mapping())
	}
	return document, nil
}

// Edit lets change alter the top node under the lock, and saves the result
// unless change fails.
func (f File) Edit(change func(top *yaml.Node) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	unlock, err := textfile.Lock(ctx, f.Lock)
	if err != nil {
		return fmt.Errorf("cannot lock %s for writing: %w", f.Path, err)
	}
	defer unlock()
	document, raw, err := f.read()
	if err != nil {
		return err
	}
	if err := change(document.Content[0]); err != nil {
		return err
	}
	return f.write(document, bytes.Contains(raw, []byte("\r\n")))
}

func (f File) write(document *yaml.Node, crlf bool) error {
	text, err := Encode(document)
	if err != nil {
		return fmt.Errorf("%s is left as it was, because the change would break it: %w", f.Path, err)
	}
	if crlf {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if int64(len(text)) > f.Limit {
		return fmt.Errorf("%s is left as it was: it would exceed the limit of %d bytes", f.Path, f.Limit)
	}
	textfile.RemoveTempFiles(textfile.Target(f.Path))
	return textfile.Rewrite(f.Path, text, f.Mode)
}
