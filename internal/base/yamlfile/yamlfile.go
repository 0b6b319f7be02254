// Package yamlfile changes YAML files that people also edit. Comments, order,
// quoting and unknown keys survive, parallel writers lose nothing, and a file
// that cannot be read is never overwritten.
package yamlfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/textfile"
)

const lockPatience = 30 * time.Second

// A File names a YAML file and how it is handled.
type File struct {
	Path string

	// Lock is the file that writers lock. It is left in place.
	Lock string

	// Limit is the most bytes that are read or written, and Mode a new file's.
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
	if document, err = parse(textfile.Decode(raw)); err != nil {
		return nil, nil, fmt.Errorf("%s: %s", f.Path, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return document, raw, nil
}

func parse(text []byte) (*yaml.Node, error) {
	decoder, document := yaml.NewDecoder(bytes.NewReader(text)), &yaml.Node{}
	switch err := decoder.Decode(document); {
	case errors.Is(err, io.EOF): // nothing, or only comments
		return &yaml.Node{Kind: yaml.DocumentNode, HeadComment: strings.TrimSpace(string(text)), Content: []*yaml.Node{Mapping()}}, nil
	case err != nil:
		return nil, err
	}
	var next yaml.Node
	switch err := decoder.Decode(&next); {
	case err == nil && !IsNull(next.Content[0]):
		return nil, fmt.Errorf("line %d: a second document begins; the file must hold one", next.Line)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	}
	if top := document.Content[0]; IsNull(top) {
		Replace(top, Mapping())
	}
	return document, CheckAliases(document)
}

// Edit lets change alter the top node under the lock, and saves the result
// unless change fails.
func (f File) Edit(change func(top *yaml.Node) error) error {
	if err := os.MkdirAll(filepath.Dir(f.Lock), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(f.Lock)
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s for writing: %w", f.Path, err)
	}
	defer lock.Close()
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
	text, err := encode(document)
	if err != nil {
		return fmt.Errorf("%s is left as it was, because the change would break it: %w", f.Path, err)
	}
	if crlf {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if int64(len(text)) > f.Limit {
		return fmt.Errorf("%s is left as it was: it would pass the limit of %d bytes", f.Path, f.Limit)
	}
	path, mode := f.Path, f.Mode
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a link into a dotfiles folder stays a link
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	textfile.RemoveDrafts(path)
	return textfile.Write(path, text, mode)
}
