// Package php reads PHP and resolves its names.
package php

import "chainguard/internal/code/resolve"

// Language is PHP's line in the table of languages.
var Language resolve.Language
