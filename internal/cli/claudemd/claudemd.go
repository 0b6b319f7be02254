// Package claudemd keeps Chainguard's block in a CLAUDE.md. Every byte outside
// the block's markers stays as it is.
package claudemd

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/templates"
)

// Limit is the most bytes that are read.
const Limit = 1 << 20

// Names lists the files, from a project's root, that Claude Code reads instructions from.
// It reads an AGENTS.md only where there is none of the others.
func Names() []string {
	return project.InstructionFiles()
}

// A State says what a file holds.
type State string

// The states of a file.
const (
	Absent   State = "absent"   // no block
	Current  State = "current"  // one block, as this release writes it
	Outdated State = "outdated" // a block with other text, or several
	Legacy   State = "legacy"   // a block of Chainguard 6.x, perhaps beside ours
)

// A File is a file of instructions, changed in memory until it is saved.
type File struct {
	Path string

	original, text []byte
	encoding       textfile.Encoding
	blocks         []block
}

// Read reads path. A missing file is an empty one.
func Read(path string) (*File, error) {
	raw, err := textfile.ReadRaw(path, Limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &File{Path: path}
	if f.original, f.encoding, err = textfile.Unwrap(raw); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, f.become(f.original)
}

func (f *File) become(text []byte) (err error) {
	f.text = text
	if f.blocks, err = findBlocks(text); err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

// State reports whether `chainguard init` has a block to add or to replace.
func (f *File) State() State {
	switch {
	case len(f.blocks) == 0:
		return Absent
	case slices.ContainsFunc(f.blocks, func(b block) bool { return b.legacy }):
		return Legacy
	case len(f.blocks) == 1 && f.holds(f.blocks[0], f.Template()):
		return Current
	}
	return Outdated
}

// Template names the template of the file's block, or is empty.
func (f *File) Template() string {
	for _, b := range f.blocks {
		if _, known := templates.Block(b.template); known && !b.legacy {
			return b.template
		}
	}
	return ""
}

// holds ignores white space, so that we and a formatter do not keep rewriting each other's output.
func (f *File) holds(b block, template string) bool {
	return slices.Equal(strings.Fields(string(f.text[b.from:b.to])), strings.Fields(Render(template)))
}

// Render returns a template between its markers.
func Render(template string) string {
	body, _ := templates.Block(template)
	return startMarker(template) + "\n\n" + body + "\n" + endMarker
}

// Put leaves one block of the template: in the place of the first, or else at the end.
func (f *File) Put(template string) error {
	if _, known := templates.Block(template); !known {
		return fmt.Errorf("there is no template %q", template)
	}
	text := f.withFirst(1)
	lineEnd := textfile.LineEnd(f.text)
	if len(f.blocks) == 0 && bytes.HasSuffix(text, []byte("\r")) {
		lineEnd = "\r" // a line feed would merge with it
	}
	rendered := strings.ReplaceAll(Render(template), "\n", lineEnd)
	switch {
	case len(f.blocks) > 0:
		if first := f.blocks[0]; !f.holds(first, template) {
			text = slices.Concat(text[:first.from], []byte(rendered), text[first.to:])
		}
	case len(text) == 0:
		text = []byte(rendered + lineEnd)
	case endsLine(text):
		text = slices.Concat(text, []byte(lineEnd+rendered+lineEnd))
	default:
		text = slices.Concat(text, []byte(lineEnd+lineEnd+rendered))
	}
	if err := f.become(text); err != nil || len(f.blocks) == 1 {
		return err
	}
	return fmt.Errorf("%s ends inside a code fence, which would swallow the block; close the fence first", f.Path)
}

// Remove takes every block out.
func (f *File) Remove() error { return f.become(f.withFirst(0)) }

// withFirst returns the text with no more than the first count blocks.
func (f *File) withFirst(count int) []byte {
	text := f.text
	for _, b := range slices.Backward(f.blocks[min(count, len(f.blocks)):]) {
		text = without(text, b)
	}
	return text
}

// Changed reports whether Save has anything to write.
func (f *File) Changed() bool { return !bytes.Equal(f.text, f.original) }

// Save writes the changes in one step, through links. A regular file that held only the block is deleted.
func (f *File) Save() error {
	if !f.Changed() {
		return nil
	}
	raw := f.encoding.Wrap(f.text)
	if info, err := os.Lstat(f.Path); len(raw) == 0 && err == nil && info.Mode().IsRegular() {
		return os.Remove(f.Path)
	}
	return textfile.Rewrite(f.Path, raw, 0o644)
}
