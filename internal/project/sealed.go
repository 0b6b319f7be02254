package project

import (
	"context"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// sealMark starts the comment that stands for a line with a secret. The line's hash follows.
const sealMark = "#sealed "

func sealOf(line string) string { return sealMark + string(worktree.VersionOf([]byte(line))) }

func configLines(content []byte) []string {
	return strings.Split(string(textfile.Decode(content)), "\n")
}

// SealConfig returns the config with a seal for each line that redaction alters, which
// would mean something else. It is "" if the copy of that version can stand in for it.
func SealConfig(tree worktree.Tree, version worktree.Version) string {
	redacted, kept := tree.Copy(version)
	if !kept || version == worktree.Absent || worktree.VersionOf(redacted) == version {
		return ""
	}
	now, content := tree.Read(ConfigPath)
	if now != version {
		return ""
	}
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

// unseal finds the sealed lines again, in the file or else in its last commit. Those that are in neither stay comments.
func (p *Project) unseal(sealed string) (text string, whole bool) {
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
		fill(contentOf(p.Tree, ConfigPath))
	}
	if strings.Contains(sealed, sealMark) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		fill(p.Tree.Committed(ctx, ConfigPath))
	}
	return sealed, !strings.Contains(sealed, sealMark)
}
