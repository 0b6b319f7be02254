package copies

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// A Side is one of the two contents that [Diff] compares, with the label that goes before its path.
type Side struct {
	Label   string
	Content []byte
}

// Diff returns a unified diff without secrets, or one line that says why there is none.
func Diff(path string, before, after Side, hideSecrets func(string) string) string {
	isText := func(side Side) bool { return len(side.Content) == 0 || worktree.Checkable(side.Content) }
	isSecret := func(side Side) bool { return redact.SecretContent(path, string(textfile.Decode(side.Content))) }
	switch {
	case isSecret(before) || isSecret(after):
		return path + ": changed; it holds secrets, so no line is shown"
	case !isText(before) || !isText(after):
		return fmt.Sprintf("%s: changed, from %d to %d bytes; binary or too large to compare", path, len(before.Content), len(after.Content))
	}
	// Each side is redacted whole, since a hunk may start in the middle of a secret.
	shown := func(side Side) []byte { return []byte(hideSecrets(string(textfile.Decode(side.Content)))) }
	unified := string(diff.Diff(before.Label+"/"+path, shown(before), after.Label+"/"+path, shown(after)))
	if unified == "" {
		return path + ": changed only in a secret, its line ends or its encoding"
	}
	_, unified, _ = strings.Cut(unified, "\n") // the first line repeats the next two
	return strings.TrimSuffix(unified, "\n")
}
