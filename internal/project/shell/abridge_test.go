package shell

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestNoPasswordSurvivesAbridging(t *testing.T) {
	dir := t.TempDir()
	for _, line := range []string{
		"echo PW | docker login -u ada --password-stdin",
		"printf '%s\\n' PW | sudo -S make install",
		"sudo -S make install <<< PW",
		"gh secret set DEPLOY --body PW",
		"kubectl create secret generic db --from-literal=url=PW",
		"htpasswd -b users ada PW",
		"zip -P PW out.zip notes",
		"7z a -pPW out.7z notes",
		"openssl enc -aes-256-cbc -k PW",
		"redis-cli auth PW",
		"vault login PW",
		"DB_PASS=PW ./migrate",
		"export X=PW; ./login $X",
		"echo PW > .env",
		"cat > settings.ini <<EOF\nPW\nEOF",
		"make deploy # with PW",
		"sh -c 'zip -P PW a.zip b'",
		"zip -P PW 'unclosed",
	} {
		for _, password := range []string{"Plum-Tree-7741", "correcthorsebattery", "plumtree"} {
			line := strings.ReplaceAll(line, "PW", password)
			script := Parse(line+" ", dir)
			for _, kept := range []Abridged{script.Name(line), script.Outline(line)} {
				if strings.Contains(kept.Text, password) {
					t.Errorf("%q became %q", line, kept.Text)
				}
			}
		}
	}
}

func TestAbridgingKeepsWhatIdentifiesACommand(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, "api/Cart_test.py", "")
	isTest := func(step Step) bool { return step.Program() == "pytest" }
	for _, c := range []struct{ line, name, outline, only string }{
		{line: "git push --force"},
		{line: "sudo systemctl restart nginx 2>&1"},
		{line: "rm -rf api/Cart_test.py > /dev/null"},
		{line: "./deploy.sh staging", name: "./deploy.sh …"},
		{line: "echo 'listen 8443' > site.conf", name: "echo … > site.conf"},
		{line: "./deploy.sh Plum-Tree-7741 eu", name: "./deploy.sh …", outline: "./deploy.sh … eu", only: "./deploy.sh … eu"},
		{line: "cd api && CI=1 pytest -k 'Cart and not Slow' | tail -5",
			name: "cd api && CI=… pytest -k … | tail -5", outline: "cd api && CI=1 pytest -k … | tail -5"},
		{line: "./load plumtree && DSN=Plum-Tree-7741 pytest -q",
			name: "./load … && DSN=… pytest -q", outline: "./load plumtree && DSN=… pytest -q", only: "DSN=… pytest -q"},
	} {
		script := Parse(c.line, dir)
		got := []string{script.Name(c.line).Text, script.Outline(c.line).Text, script.Only(c.line, isTest).Text}
		for i, want := range []string{c.name, c.outline, c.only} {
			if got[i] != want && (want != "" || got[i] != c.line) {
				t.Errorf("%q became %q at level %d, want %q", c.line, got[i], i, want)
			}
		}
	}
}

func TestWithheldWordsAreHiddenInOutput(t *testing.T) {
	const line = "zip -P correcthorsebattery out.zip production && ./check Plum-Tree-7741"
	got := Parse(line, t.TempDir()).Name(line).Withheld.Hide("production: bad correcthorsebattery, Plum-Tree-7741")
	if want := "production: bad [redacted], [redacted]"; got != want {
		t.Errorf("got %q", got)
	}
}
