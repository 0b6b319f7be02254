package tree

import (
	"strings"
	"testing"
	"time"

	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

func TestAParseThatDoesNotEndIsOneError(t *testing.T) {
	defer func(usual time.Duration) { longestParse = usual }(longestParse)
	longestParse = time.Microsecond
	if root, err := Parse(t.Context(), typescript.GetLanguage(), "a.ts", strings.Repeat(`"`, 100_000)); err != nil || !root.HasError() || root.Child(0).Exists() {
		t.Errorf("got %v, %v", root, err)
	}
}
