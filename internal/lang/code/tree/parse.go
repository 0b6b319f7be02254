// Package tree parses a file and copies the whole syntax tree into Go memory in
// one C call, which is far cheaper than a call for each node.
package tree

// #include <stdlib.h>
// #include "flatten.h"
import "C"

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

type flatTree struct {
	*vocabulary
	source string
	nodes  []C.flat_node
}

// A vocabulary names a grammar's node kinds and fields by their numbers.
type vocabulary struct{ kinds, fields []string }

var vocabularies sync.Map

// maxParseTime ends the parser's error recovery, which can take quadratic time. The tree is then one error.
var maxParseTime = 20 * time.Second

// Parse returns the root of source. The path is only for error messages.
// It gives up with the context's error at the deadline.
func Parse(ctx context.Context, grammar *sitter.Language, path, source string) (Node, error) {
	if err := ctx.Err(); err != nil {
		return Node{}, err
	}
	language := languagePointer(grammar)
	vocab := vocabularyOf(language)
	shared, isNew := share(vocab, source)
	if !isNew {
		if <-shared.done; shared.tree != nil {
			return Node{shared.tree, 1}, nil
		}
		return parseAnew(ctx, language, path, source)
	}
	defer close(shared.done)
	root, err := parseAnew(ctx, language, path, source)
	if shared.tree = root.tree; err != nil {
		forget(shared)
	}
	return root, err
}

// ParsePart is Parse for a piece of a file, which no other check reads. It does not displace the trees that they share.
func ParsePart(ctx context.Context, grammar *sitter.Language, path, source string) (Node, error) {
	return parseAnew(ctx, languagePointer(grammar), path, source)
}

func parseAnew(ctx context.Context, language unsafe.Pointer, path, source string) (Node, error) {
	vocab := vocabularyOf(language)
	timeout := maxParseTime
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline))
	}
	var count C.uint32_t
	text := (*C.char)(unsafe.Pointer(unsafe.StringData(source)))
	nodes := C.flat_parse(language, text, C.uint32_t(len(source)), C.uint64_t(max(1, timeout.Microseconds())), &count)
	if nodes == nil && timeout == maxParseTime {
		return Node{&flatTree{vocab, source, []C.flat_node{{}, {has_error: 1}}}, 1}, nil
	}
	if nodes == nil {
		return Node{}, fmt.Errorf("parsing %s: %w", path, context.DeadlineExceeded)
	}
	defer C.free(unsafe.Pointer(nodes))
	return Node{&flatTree{vocab, source, slices.Clone(unsafe.Slice(nodes, count))}, 1}, nil
}

// languagePointer reads the wrapper's private C pointer, which flat_parse needs. The library exports no
// way to get it, and its public tree costs several cgo calls for each node. A test checks the wrapper's layout.
func languagePointer(wrapper *sitter.Language) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(wrapper))
}

func vocabularyOf(language unsafe.Pointer) *vocabulary {
	if known, ok := vocabularies.Load(language); ok {
		return known.(*vocabulary)
	}
	vocab := &vocabulary{fields: []string{""}}
	for id := range C.ts_language_symbol_count(language) {
		vocab.kinds = append(vocab.kinds, C.GoString(C.ts_language_symbol_name(language, C.uint16_t(id))))
	}
	for id := range C.ts_language_field_count(language) {
		vocab.fields = append(vocab.fields, C.GoString(C.ts_language_field_name_for_id(language, C.uint16_t(id+1))))
	}
	known, _ := vocabularies.LoadOrStore(language, vocab)
	return known.(*vocabulary)
}

var absent C.flat_node

func (n Node) raw() *C.flat_node {
	if n.index == 0 {
		return &absent
	}
	return &n.tree.nodes[n.index]
}
