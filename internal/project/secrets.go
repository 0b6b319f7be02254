package project

import "chainguard/internal/base/redact"

// Secrets returns the secrets in the worktree's .env files, which a failing
// test or an error page may print without their names.
func (p *Project) Secrets() redact.Known {
	p.readSecrets.Do(func() { p.secrets = p.Tree.EnvSecrets() })
	return p.secrets
}

// Redact is redact.Text that also hides the project's Secrets.
func (p *Project) Redact(text string) string { return redact.Text(p.Secrets().Hide(text)) }
