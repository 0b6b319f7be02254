// Package contexts holds the contexts that ship inside the executables.
package contexts

import "embed"

// Files are the built-in contexts.
//
//go:embed *_context.json
var Files embed.FS
