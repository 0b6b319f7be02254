// Package csharp reads C# and resolves its names.
package csharp

import "chainguard/internal/code/resolve"

// Language is C#'s line in the table of languages.
var Language resolve.Language
