package project

import (
	"context"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// sealMark starts the comment that replaces a line with a secret in a saved copy of a config. The line's hash follows,
// by which the line can be found again. Redacting it instead would change what the setting means.
const sealMark = "#sealed "

func sealOf(line string) string { return sealMark + string(worktree.VersionOf([]byte(line))) }

func configLines(content []byte) []string {
	return strings.Split(string(textfile.Decode(content)), "\n")
}

// SealConfig returns the project's config with each line that has a secret replaced by its hash.
// It returns "" if the saved copy of that version can be used as it is.
func SealConfig(tree worktree.Tree, version worktree.Version) string {
	redacted, kept := tree.Copy(version)
	if !kept || version == worktree.Absent || worktree.VersionOf(redacted) == version {
		return ""
	}
	now, content := tree.Read(ConfigPath)
	if now != version {
		return ""
	}
	return seal(content, redacted)
}

// seal replaces each line of content that redaction changed with its hash.
func seal(content, redacted []byte) string {
	harmless := map[string]bool{}
	for _, line := range configLines(redacted) {
		harmless[line] = true
	}
	lines := configLines(content)
	for i, line := range lines {
		if !harmless[line] {
			lines[i] = sealOf(line)
		}
	}
	return strings.Join(lines, "\n")
}

// unseal restores the sealed lines from the file's current content, or else from the last commit.
// Lines that are in neither stay comments, and complete is then false.
func (p *Project) unseal(sealed string, current []byte) (text string, complete bool) {
	fill := func(source []byte) {
		originals := map[string]string{}
		for _, line := range configLines(source) {
			originals[sealOf(line)] = line
		}
		lines := strings.Split(sealed, "\n")
		for i, line := range lines {
			if original, ok := originals[line]; ok {
				lines[i] = original
			}
		}
		sealed = strings.Join(lines, "\n")
	}
	if strings.Contains(sealed, sealMark) {
		fill(current)
	}
	if strings.Contains(sealed, sealMark) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		fill(p.Tree.Committed(ctx, ConfigPath))
	}
	return sealed, !strings.Contains(sealed, sealMark)
}

// lostLineNote is the end of a message about a config that unseal returned.
func lostLineNote(complete bool) string {
	if complete {
		return ""
	}
	return ", except for a line with a secret, of which no copy is kept"
}
