package target

import (
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project"
)

func TestAnotherHostNeedsTLSUnlessTheUserSaysOtherwise(t *testing.T) {
	const allowing = "trust: {unencrypted_databases: [db.test]}\n"
	for name, c := range map[string]struct{ url, userConfig, projectConfig, env, want string }{
		"by default":              {url: "postgres://app@db.test/shop", want: "require"},
		"an address":              {url: "mysql://app@192.0.2.7/shop", want: "require"},
		"the agent disables it":   {url: "mysql://app@db.test/shop?tls=false", want: "require"},
		"a stricter mode":         {url: "postgres://app@db.test/shop?sslmode=verify-full", want: "verify-full"},
		"this machine":            {url: "postgres://app@127.0.0.1/shop", want: "prefer"},
		"the user's config":       {url: "postgres://app@db.test/shop", userConfig: allowing, want: "prefer"},
		"another host is allowed": {url: "postgres://app@db2.test/shop", userConfig: allowing, want: "require"},
		"the repository's config": {url: "postgres://app@db.test/shop", projectConfig: allowing, want: "require"},
		"the .env is silent":      {env: "DATABASE_URL=postgres://app@db.test/shop\n", want: "require"},
		"the .env disables it":    {env: "DATABASE_URL=postgres://app@db.test/shop?sslmode=disable\n", want: "disable"},
		"the .env is about another host": {url: "postgres://app@db2.test/shop?sslmode=disable",
			env: "DATABASE_URL=postgres://app@db.test/shop?sslmode=disable\n", want: "require"},
	} {
		t.Run(name, func(t *testing.T) {
			home, root := t.TempDir(), t.TempDir()
			t.Setenv("CHAINGUARD_HOME", home)
			testenv.Write(t, home, "config.yaml", c.userConfig)
			testenv.Write(t, root, project.ConfigPath, c.projectConfig)
			testenv.Write(t, root, ".env", c.env)
			p, err := project.Find(root)
			if err != nil {
				t.Fatal(err)
			}
			chosen, err := Choice{Database: c.url}.Resolve(p)
			if got := chosen.Secured(p).TLS; err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}
