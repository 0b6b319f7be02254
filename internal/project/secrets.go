package project

import (
	"chainguard/internal/redact"
	"chainguard/internal/textfile"
)

const maxEnvSize = 256 << 10

// Secrets returns the secrets in the worktree's .env files, which a failing
// test or an error page may print without their names.
func (p *Project) Secrets() redact.Known {
	p.readSecrets.Do(func() {
		for _, name := range [...]string{".env", ".env.local", ".env.test", ".env.testing"} {
			if text, err := textfile.Read(p.Abs(name), maxEnvSize); err == nil {
				p.secrets = append(p.secrets, redact.InEnv(string(text))...)
			}
		}
	})
	return p.secrets
}

// Redact is redact.Text that also hides the project's Secrets.
func (p *Project) Redact(text string) string { return redact.Text(p.Secrets().Hide(text)) }
