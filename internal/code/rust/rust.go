// Package rust reads Rust and resolves its names.
package rust

import "chainguard/internal/code/resolve"

// Language is Rust's line in the table of languages.
var Language resolve.Language
