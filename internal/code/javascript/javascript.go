// Package javascript reads JavaScript and resolves its names.
package javascript

import "chainguard/internal/code/resolve"

// Language is JavaScript's line in the table of languages.
var Language resolve.Language
