package syntax

import (
	"testing"

	"chainguard/internal/check"
)

func TestSettings(t *testing.T) {
	for _, c := range []struct{ path, content, want string }{
		{"php.ini", "\ufeff; c\r\ntop = 1\r\n[PHP]\r\nx[] = \"a\r\n[b\"\r\n", ""},
		{"my.cnf", "!includedir /etc/x\n[mysqld]\nskip-networking\n", ""},
		{"hosts.ini", "[web]\nweb[1:3] user=x\nweb4 # spare\n[web:vars]\na=1\n", ""},
		{"tox.ini", "[tox]\ndeps =\n    [a\n\n    pytest -q\n", ""},
		{"a.service", "[Service]\nExecStart=/bin/x \\\n# c\n  --y z\n", ""},
		{"a.service", "<?xml version=\"1.0\"?>\n<service-group/>\n", ""},
		{"a.ini", "{% if x %}\n[a\n{% endif %}\n", ""},
		{"a.ini", "[a]\nb = 1\n[c\n", "3:1"},
		{"a.ini", "[a]\nb]\n", "2:1"},
		{"a.ini", "[a]\n= 1\n", "2:1"},
		{"a.ini", "[a]\nport 80\n", "2:1?"},
		{"a.ini", "[a]\nb = \"c\n", "2:1?"},
		{"a.ini", "[a]\n<<<<<<< HEAD\n", "2:1"},
		{"setup.cfg", "name = x\n", "1:1"},
		{"a.service", "[Service]\nRestart always\n", "2:1"},
		{".env", "# c\nexport A=1\nB = two words # c\nC\nD: 1\nE=\nF=it's\nG=\"a\\\"b\" # c\nH='C:\\'\nI=a\\\n b c\n", ""},
		{".env", "KEY=\"-----BEGIN\nabc def==\"\nJSON='{\n \"a\": 1\n}'\n", ""},
		{"prod.env", "set -a\nA=1\n", ""},
		{".env.local", "A=1\nB=\"x\n", "2:1"},
		{".env", "A=\"x\nB=\"y\"\n", "1:1"},
		{".env", "A=1\nMY KEY=2\n", "2:1"},
		{".env.example", "A=1\njust some words\n", "2:1"},
		{".env", "=1\n", "1:1"},
	} {
		if !Settings.Applies(c.path) {
			t.Fatalf("the check does not apply to %s", c.path)
		}
		findings, err := Settings.Run(&check.Pass{Path: c.path, Content: []byte(c.content)})
		if got := verdict(findings); err != nil || got != c.want {
			t.Errorf("%s %q: got %q, want %q: %v %v", c.path, c.content, got, c.want, findings, err)
		}
	}
}

func TestSettingsLeaveOtherFilesAlone(t *testing.T) {
	for _, path := range []string{"haproxy.cfg", "nginx.conf", ".envrc", ".env.json", ".env.j2", "user.service.ts"} {
		if Settings.Applies(path) {
			t.Errorf("the check applies to %s", path)
		}
	}
}
