package redact

import (
	"strings"
	"testing"
)

func knowing(env string) *Redactor {
	return New(func() Known { return InEnv(env) }, func(path string) bool { return strings.HasSuffix(path, ".py") })
}

func TestValuesOfEnvFilesAreHiddenWithoutTheirNames(t *testing.T) {
	for _, c := range []struct{ env, text, want string }{
		{"DB_PW=plum tree seventy", "got plum tree seventy.", "got [redacted]."},
		{"SMTP_PASS=korrektpferdbatterie", "535 korrektpferdbatterie", "535 [redacted]"},
		{"LICENCE=9f8e7d6c5b4a39281706", "bad 9f8e7d6c5b4a39281706", "bad [redacted]"},
		{"# OLD_SECRET=Winter-2019!", "Winter-2019! expired", "[redacted] expired"},
		{`DB_PASSWORD='a"b&c/d4567'`, `"a\"b&c/d4567" a%22b%26c%2Fd4567`, `"[redacted]" [redacted]`},
		{"DSN=mysql://shop:s3same%21open@db/shop", "denied: s3same!open", "denied: [redacted]"},
		{"ALERTS=https://chat.test/in/Zq81LmXw02PkTr", "url: /in/Zq81LmXw02PkTr", "url: /in/[redacted]"},
		{"DEPLOY_HOOK_URL=https://ci.test/run/purple-otter", "POST https://ci.test/run/purple-otter", "POST https://[redacted]"},
		{"MAPS=https://maps.test/v1?k=Zq81LmXw02PkTr", "bad Zq81LmXw02PkTr", "bad [redacted]"},
		{"SENTRY=https://7c1d9e0a44b2f3a1@errors.test/42", "7c1d9e0a44b2f3a1", "[redacted]"},
		{"SIGNER=\"Zq81LmXw02PkTr\nYw72KnVx13QjSs\"", "Zq81LmXw02PkTr\nYw72KnVx13QjSs", "[redacted]\n[redacted]"},
		{"CARD_PIN=481516", "pin 481516 at 1748151699 in ab481516", "pin [redacted] at 1748151699 in ab481516"},
		{"API_KEY=Zq81LmXw02PkTr", "x = Zq81LmXw… or …Xw02PkTr;", "x = [redacted]… or …[redacted];"},
	} {
		if got := knowing(c.env).Text(c.text); got != c.want {
			t.Errorf("with %s: got %q, want %q", c.env, got, c.want)
		}
	}
}

func TestOrdinaryValuesOfEnvFilesStay(t *testing.T) {
	const env = `APP_URL=http://localhost:8000/api/orders
STRIPE_WEBHOOK_URL=http://localhost:8000/webhooks/stripe
AUTH_DRIVER=session-cookie
AUTH_ENABLED=false
DB_PASSWORD=shop_dev
ADMIN_PASSWORD=Password
JWT_KEY_FILE=config/jwt/private.pem
TOKEN_TTL=3600000
LLM_MODEL=Qwen2.5-Coder-32B
DJANGO_SETTINGS_MODULE=config.settings.local
LOG=/var/log/Shop2024/app.log
API_KEY=${OTHER_KEY}
`
	if known := InEnv(env); len(known) > 0 {
		t.Errorf("taken for secrets: %q", known)
	}
}

func TestValueKeepsStructureKeysAndPaths(t *testing.T) {
	r := knowing("API_KEY=Zq81LmXw02PkTr")
	for value, want := range map[string]string{
		`{"b": 1.50, "Zq81LmXw02PkTr" : ["is Zq81LmXw02PkTr\n", "\u003c\\"]}`: `{"b": 1.50, "Zq81LmXw02PkTr" : ["is [redacted]\n", "\u003c\\"]}`,
		`{"path": "Zq81LmXw02PkTr.py", "text": "password=\"tr0ub4dor\""}`:     `{"path": "Zq81LmXw02PkTr.py", "text": "password=\"[redacted]\""}`,
		`Zq81LmXw02PkTr.py`:    `Zq81LmXw02PkTr.py`,
		`{"cut Zq81LmXw02PkTr`: `{"cut [redacted]`,
	} {
		if got := r.Value(value); got != want {
			t.Errorf("%s became %s", value, got)
		}
	}
}

func TestTokensInURLPaths(t *testing.T) {
	for text, want := range map[string]string{
		"GET /password-reset/Zq81LmXw02PkTr answered":          "GET /password-reset/[redacted] answered",
		"see https://shop.test/reset/MQ/9f8e7d6c5b4a3928.":     "see https://shop.test/reset/MQ/[redacted].",
		"https://git.test/shop/commit/9f8e7d6c5b4a39281706":    "",
		"https://docs.test/tokens/rotating-keys GET /orders/7": "",
		"/tmp/verify/9f8e7d6c5b4a3928/cart.py":                 "",
	} {
		if got := Text(text); got != want && (want != "" || got != text) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSecretContent(t *testing.T) {
	const manifest = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  url: cG9zdGdyZXM=\n"
	for _, c := range []struct {
		file, text string
		secret     bool
	}{
		{"passwords.txt", "bank: plum tree\n", true},
		{"github_token.txt", "abc\n", true},
		{"deploy/secrets/db_password", "plumtree\n", true},
		{"db_password", "Plum-Tree-7741\n", true},
		{"notes/passwords.md", "- bank: Plum-Tree-7741\n", true},
		{".deploy", "9f8e7d6c5b4a39281706\n", true},
		{"k8s/all.yaml", "apiVersion: v1\nkind: Service\n---\n" + manifest, true},
		{"k8s/db.json", `{"apiVersion":"v1","kind":"Secret","stringData":{"a":"b"}}`, true},
		{"k8s/sealed.yaml", "apiVersion: v1\nkind: SealedSecret\ndata:\n", false},
		{"k8s/db.example.yaml", manifest, false},
		{"lexer/token.go", "package lexer\n", false},
		{"password_reset.py", "SALT = 'Zq81LmXw02PkTr'\n", false},
		{"secrets/store.rb", "class Store; end\n", false},
		{"bin/reset-password", "#!/bin/sh\nexec tool Zq81LmXw02PkTr\n", false},
		{"docs/passwords.md", "# Passwords\n\nThey are hashed with argon2.\n", false},
		{"lang/en/passwords.json", `{"reset": "Your password has been reset."}`, false},
		{"design/tokens.json", `{"blue": "#0044ff"}`, false},
		{"requirements-auth.txt", "authlib\n", false},
	} {
		if got := SecretContent(c.file, c.text); got != c.secret {
			t.Errorf("SecretContent(%s) = %v", c.file, got)
		}
	}
}
