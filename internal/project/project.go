// Package project finds the project around a folder, and where its state lives.
package project

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/config"
	"chainguard/internal/project/worktree"
)

// A Project is a git repository with all its worktrees, or else a folder.
type Project struct {
	// Tree is the worktree that the project was found from, and Start the folder in it.
	Tree  worktree.Tree
	Start string

	// Home is CHAINGUARD_HOME.
	Home string

	// Remote is set if the user's terminal is not known to be in the project, so commands for the user need a cd.
	Remote bool

	// Hurried limits the search for new .env files to the folders near the root.
	Hurried bool

	Config config.Config

	// Problems describes what is wrong in the config files.
	Problems []string

	// Unapproved are the project's settings that would loosen the user's, and do not apply yet.
	Unapproved []config.Change

	// changes are all keys in which the project's config differs from the user's.
	changes []config.Change

	// identity is the same for all worktrees, and survives `git init`.
	identity string

	registration registration
}

// Home returns the folder under which all state lives.
func Home() (string, error) {
	if home := os.Getenv("CHAINGUARD_HOME"); home != "" {
		return filepath.Abs(cmp.Or(platform.Path("", home), home))
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "chainguard"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no place for Chainguard's state: set CHAINGUARD_HOME (%w)", err)
	}
	return filepath.Join(user, ".local", "share", "chainguard"), nil
}

// Find returns the project that a client was started in. It runs no program.
func Find(dir string) (*Project, error) { return find(dir, &Project{}, false) }

// Around is like [Find], for a folder that may be deep inside a project without git: a
// folder above it that has state or a config is then the root.
func Around(dir string) (*Project, error) { return find(dir, &Project{}, true) }

// FindReadOnly is like [Find], for a caller that must change nothing.
func FindReadOnly(dir string) (*Project, error) {
	return find(dir, &Project{Tree: worktree.Tree{ReadOnly: true}}, false)
}

// AroundReadOnly is like [Around], for a caller that must change nothing.
func AroundReadOnly(dir string) (*Project, error) {
	return find(dir, &Project{Tree: worktree.Tree{ReadOnly: true}}, true)
}

func find(dir string, p *Project, searchParents bool) (*Project, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(cmp.Or(platform.Path("", dir), dir)); err != nil {
		return nil, err
	}
	dir = Resolve(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, errors.Join(fmt.Errorf("%s is not a folder", dir), err)
	}
	p.Start = dir
	p.Home = home
	user := userHome()
	p.Tree.Root, p.Tree.GitDir, p.identity = repositoryAbove(dir, func(string) bool { return true })
	// A home folder under git holds dotfiles, not every project below it.
	if p.Tree.Root == "" || (p.Tree.Root == user && dir != user) {
		p.Tree.Root = dir
		p.Tree.GitDir = ""
		if searchParents {
			p.Tree.Root = p.knownAbove(dir, user)
		}
		p.identity = p.Tree.Root
	}
	p.findState()
	p.Tree.Redactor = redact.New(p.readSecrets, p.hasFile)
	p.LoadConfig()
	return p, nil
}

func userHome() string {
	user, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return Resolve(user)
}

// stateName is the name of a state folder for a project that is first seen at identity.
func stateName(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	name := []rune(strings.Trim(filepath.Base(identity), `./\`))
	return fmt.Sprintf("%s-%x", string(name[:min(len(name), 40)]), sum[:6])
}

func (p *Project) knownAbove(start, user string) string {
	for dir := start; dir != user && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if p.hasState(dir) || textfile.Exists(filepath.Join(dir, ConfigPath)) {
			return dir
		}
	}
	return start
}

// repositoryAbove returns the nearest worktree at or above dir whose identity is wanted.
func repositoryAbove(dir string, wanted func(identity string) bool) (root, gitDir, identity string) {
	for ; ; dir = filepath.Dir(dir) {
		if gitDir, identity := readGitLink(dir); gitDir != "" && wanted(identity) {
			return dir, gitDir, identity
		}
		if dir == filepath.Dir(dir) {
			return "", "", ""
		}
	}
}

func readGitLink(root string) (gitDir, identity string) {
	gitDir = filepath.Join(root, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return "", ""
	}
	common := gitDir
	if !info.IsDir() {
		gitDir = readPointer(gitDir, "gitdir:")
		if common = readPointer(filepath.Join(gitDir, "commondir"), ""); common == "" {
			common = gitDir
		}
	}
	// In old repositories HEAD is a link, which may dangle.
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); gitDir == "" || err != nil {
		return "", ""
	}
	return gitDir, strings.TrimSuffix(common, string(filepath.Separator)+".git")
}

// readPointer reads one of git's files that hold a path relative to themselves.
func readPointer(file, prefix string) string {
	text, err := textfile.Read(file, 4096)
	target, ok := strings.CutPrefix(string(text), prefix)
	if err != nil || !ok {
		return ""
	}
	if target = filepath.FromSlash(strings.TrimSpace(target)); !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return Resolve(target)
}

// Locate returns the project's worktree that holds a resolved path, and the
// path within it. A nested repository counts as part of the tree around it.
func (p *Project) Locate(resolved string) (tree worktree.Tree, path string, ok bool) {
	tree = p.Tree
	if p.Tree.GitDir != "" {
		tree.Root, tree.GitDir, _ = repositoryAbove(resolved, func(identity string) bool { return identity == p.identity })
	}
	path, ok = Within(tree.Root, resolved)
	return tree, path, ok
}

// Elsewhere returns the project for a tool's working_dir.
func (p *Project) Elsewhere(dir string) (*Project, error) {
	dir = Absolute(p.Start, dir)
	if IsWithin(p.Tree.Root, Resolve(dir)) && p.Tree.GitDir == "" && p.Scannable() {
		return Around(dir)
	}
	return Find(dir)
}

// Identity is the path that identifies the project. It is the same in all its worktrees.
func (p *Project) Identity() string { return p.identity }

// Enter makes another of the project's worktrees the current one.
func (p *Project) Enter(tree worktree.Tree) {
	p.Tree = tree
	p.Start = tree.Root
	p.Redactor().Reload()
	p.LoadConfig()
}

// TreeAt returns the worktree with the given root, which may be gone by now.
func (p *Project) TreeAt(root string) worktree.Tree {
	if root == p.Tree.Root {
		return p.Tree
	}
	gitDir, _ := readGitLink(root)
	return worktree.Tree{Root: root, GitDir: gitDir, StateDir: p.Tree.StateDir, Redactor: p.Redactor()}
}

// Scannable is false if the root is a home folder or the top of a drive, which are too large to scan.
func (p *Project) Scannable() bool {
	return p.Tree.Root != userHome() && p.Tree.Root != filepath.Dir(p.Tree.Root)
}

const cacheKeyLength = 12

// CacheDir holds what can be rebuilt about one worktree.
func (p *Project) CacheDir(tree worktree.Tree) string {
	return filepath.Join(p.Tree.StateDir, "cache", string(worktree.VersionOf([]byte(tree.Root)))[:cacheKeyLength])
}

// SharedCacheDir holds what can be rebuilt about toolchains and dependencies.
func (p *Project) SharedCacheDir() string { return filepath.Join(p.Home, "cache") }
