package project

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/words"
)

// Absolute turns a path from a tool call into an absolute one. A relative path starts at dir.
func Absolute(dir, path string) string {
	path = cmp.Or(platform.Path(dir, path), path)
	if strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(userHome(), path[2:])
	}
	if platform.Windows && strings.HasPrefix(path, "/") {
		path = filepath.VolumeName(dir) + path // not a Git Bash mount, so read it as a Windows program would
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Resolve returns the canonical form of an absolute path, which need not exist:
// links are followed, dangling ones too, and letter case is the disk's.
func Resolve(path string) string {
	const maxLinks = 40
	missing := ""
	for links := 0; ; {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			// On Windows that has already given every name as the disk has it.
			if !platform.Windows && IgnoresCase(real) {
				real = caseOnDisk(real)
			}
			return platform.Composed(filepath.Join(real, missing))
		}
		if target, err := os.Readlink(path); err == nil && links < maxLinks {
			path = Absolute(Resolve(filepath.Dir(path)), target)
			links++
			continue
		}
		if path == filepath.Dir(path) {
			return filepath.Join(path, missing)
		}
		missing = filepath.Join(filepath.Base(path), missing)
		path = filepath.Dir(path)
	}
}

// IgnoresCase reports whether an existing path is also found in other letter case.
func IgnoresCase(path string) bool {
	name := filepath.Base(path)
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	if other == name {
		return runtime.GOOS != "linux"
	}
	twin, err := os.Lstat(filepath.Join(filepath.Dir(path), other))
	if err != nil {
		return false
	}
	info, err := os.Lstat(path)
	return err == nil && os.SameFile(info, twin)
}

// caseOnDisk returns path in the letter case that its folders list.
func caseOnDisk(path string) string {
	parent := filepath.Dir(path)
	name := filepath.Base(path)
	if parent == path {
		return path
	}
	parent = caseOnDisk(parent)
	folder, err := os.Open(parent)
	if err != nil {
		return filepath.Join(parent, name)
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	spelling := name
	for _, listed := range names {
		if listed == name {
			return filepath.Join(parent, name)
		}
		if strings.EqualFold(platform.Composed(listed), platform.Composed(name)) {
			spelling = listed
		}
	}
	return filepath.Join(parent, spelling)
}

// Within returns path relative to dir, with forward slashes, if it is dir itself or inside it. It follows no links.
func Within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	if dir == "" || err != nil || relative == ".." || strings.HasPrefix(relative, ".."+string(filepath.Separator)) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}

// IsWithin is [Within] for a caller that does not need the relative path.
func IsWithin(dir, path string) bool {
	_, inside := Within(dir, path)
	return inside
}

// ClientHome is the folder of the user's own Claude Code settings.
func ClientHome() string {
	if folder := os.Getenv("CLAUDE_CONFIG_DIR"); folder != "" {
		return folder
	}
	return filepath.Join(userHome(), ".claude")
}

// InstructionFiles lists the files in a project's root from which the client reads instructions.
func InstructionFiles() []string {
	return []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/AGENTS.md"}
}

// IsScratch reports whether a resolved path is a temporary file, or one of the
// plans and notes that the client has the agent write. Scopes do not apply to them.
func (p *Project) IsScratch(path string) bool {
	if _, inside, ok := p.Locate(path); ok {
		return words.HasAnyPrefix(inside, ".git/", ".claude/plans/", ".claude/agent-memory/", ".claude/agent-memory-local/") ||
			p.isPlan(path)
	}
	client := ClientHome()
	for _, folder := range []string{"plans", "projects", "todos", "agent-memory"} {
		if IsWithin(Resolve(filepath.Join(client, folder)), path) {
			return true
		}
	}
	for _, temp := range []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"} {
		temp = Resolve(temp)
		file, ok := Within(temp, path)
		if !ok {
			continue
		}
		// If the project itself is in the temporary folder, files next to it are not scratch files.
		root, _ := Within(temp, p.Tree.Root)
		if top, _, nested := strings.Cut(root, "/"); !nested || !strings.HasPrefix(file, top+"/") {
			return true
		}
	}
	return false
}
