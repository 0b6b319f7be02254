package project

import (
	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// Redactor returns the project's one redaction point. The databases, the hooks' replies, the tools' results and
// the commands' output all pass it, so other code needs it only for a file of its own, or before it compares or reshapes text.
func (p *Project) Redactor() *redact.Redactor { return p.Tree.Redactor }

// Secrets returns the secrets in the project's .env files, which a failing test or an error page may print without their names.
func (p *Project) Secrets() redact.Known { return p.Redactor().Known() }

// Redact returns text without its secrets.
func (p *Project) Redact(text string) string { return p.Redactor().Text(text) }

// ExpectNewSecrets makes sure that a .env file which is new, at any depth, is found before text is next redacted.
func (p *Project) ExpectNewSecrets() {
	if p.Redactor().Loaded() {
		return
	}
	for _, tree := range p.treesWithSecrets() {
		if tree.PostponeEnvSearch() != nil {
			p.Secrets()
		}
	}
}

// treesWithSecrets includes the main checkout, because its .env files are not in a linked worktree.
func (p *Project) treesWithSecrets() []worktree.Tree {
	main := p.TreeAt(p.identity)
	if main.Root == p.Tree.Root || main.GitDir == "" {
		return []worktree.Tree{p.Tree}
	}
	main.ReadOnly = p.Tree.ReadOnly
	return []worktree.Tree{p.Tree, main}
}

func (p *Project) readSecrets() (secrets redact.Known) {
	search := worktree.EveryFolder
	if !p.Scannable() {
		search = worktree.RootOnly
	} else if p.Hurried {
		search = worktree.NearRoot
	}
	for _, tree := range p.treesWithSecrets() {
		secrets = append(secrets, tree.EnvSecrets(search)...)
	}
	return secrets
}

func (p *Project) hasFile(path string) bool { return textfile.Exists(Absolute(p.Tree.Root, path)) }
