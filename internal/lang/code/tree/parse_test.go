package tree

import (
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

func TestAParseThatDoesNotEndIsOneError(t *testing.T) {
	defer func(usual time.Duration) { maxParseTime = usual }(maxParseTime)
	maxParseTime = time.Microsecond
	if root, err := Parse(t.Context(), typescript.GetLanguage(), "a.ts", strings.Repeat(`"`, 100_000)); err != nil || !root.HasError() || root.Child(0).Exists() {
		t.Errorf("got %v, %v", root, err)
	}
}

// languagePointer depends on this layout.
func TestTheGrammarWrapperIsOnePointer(t *testing.T) {
	wrapper := reflect.TypeFor[sitter.Language]()
	if wrapper.NumField() != 1 || wrapper.Field(0).Type.Kind() != reflect.UnsafePointer {
		t.Fatalf("%s has changed its fields; update languagePointer", wrapper)
	}
	var target int
	if pointer := unsafe.Pointer(&target); languagePointer(sitter.NewLanguage(pointer)) != pointer {
		t.Errorf("%s no longer holds the pointer that it is given; update languagePointer", wrapper)
	}
}
