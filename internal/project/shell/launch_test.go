package shell

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSyntaxParse(t *testing.T) {
	short := Syntax{Options: "-k= -m= --tb= -j? -ws +"}
	for _, c := range []struct {
		syntax     Syntax
		line, want string
	}{
		{short, "-xk name a", "[-x -k name a]"},
		{short, "-qmslow", "[-q -m slow]"},
		{short, "-k=name -xk=other", "[-k name -x -k other]"},
		{short, "-ka=b", "[-k a=b]"},
		{short, "--tb short --tb=long --new=1 --new a", "[--tb short --tb long --new 1 --new a]"},
		{short, "-j4 -j 4", "[-j 4 -j 4]"},
		{short, "-ws -20 +nightly - -k", "[-ws -20 +nightly - -k]"},
		{Syntax{Options: "-run=", NoClusters: true}, "-race -run A -count=1", "[-race -run A -count 1]"},
	} {
		if got := fmt.Sprint(c.syntax.Parse(strings.Fields(c.line))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.line, got, c.want)
		}
	}
	got := Operands(short.Parse(strings.Fields("a -xk b -j c --new d -- -k e")))
	if want := []string{"a", "c", "d", "-k", "e"}; !slices.Equal(got, want) {
		t.Errorf("got the operands %q, want %q", got, want)
	}
}

func innermost(line, dir string) Step {
	layers := slices.Collect(Parse(line, dir).Steps[0].Layers(true))
	return layers[len(layers)-1]
}

func TestLaunchersAreLookedThrough(t *testing.T) {
	const command = "prog -m a -c b"
	for launcher := range strings.SplitSeq(`npx -y -p pkg|npm exec --|npm -w a x|pnpm --filter a exec|yarn workspace a exec|bun x|corepack|`+
		`cross-env A=1|c8 -r text|python3.12 -W error -m|python -um|uv run -p 3.11 --with x|uv --project a run --|uvx --from x|poetry -P a run|`+
		`pdm run --venv a|hatch -e a run +py=3.10|pipenv run|pixi run -e a|conda run -n a|coverage run --source a -m|php -d a=1|composer exec|`+
		`bundle exec|mise exec node@20 go@1 --|mise x --|direnv exec .|nix develop -c|nix develop .#ci --command|doppler run -c dev --|`+
		`dotenv -e .env --|dotenv -c --|dotenv -f .env run|xvfb-run -as opts|rtk|rtk -v proxy|rtk test|docker compose -f a.yml exec -T app|`+
		`docker run --rm -v a:b image|ddev exec|vendor/bin/sail|timeout 5 doppler run -- env A=1 uv run python -m`, "|") {
		if got := strings.Join(innermost(launcher+" "+command, "").Args, " "); got != command {
			t.Errorf("%s: got %q", launcher, got)
		}
	}
}

func TestCommandsThatLaunchNothing(t *testing.T) {
	for line := range strings.SplitSeq(`uv run|uv run --help pytest|uv add pytest|python -c pytest|python a.py -m pytest|node a.js|php -l a.php|`+
		`mise exec node@20|mise exec --|nix develop .#ci|direnv exec .|docker exec app|pdm run --list test|git -C a status`, "|") {
		if launch, ok := Parse(line, "").Steps[0].Launch(); ok {
			t.Errorf("%s: got %q", line, launch.Inner.Args)
		}
	}
}

func TestLaunchersMoveOnlyWhereTheirOptionsSaySo(t *testing.T) {
	root := t.TempDir()
	sub := filepath.Join(root, "sub")
	for line, want := range map[string]string{
		"uv run --directory sub a": sub, "poetry -C sub run a": sub, "mise -C sub x -- a": sub, "pnpm -C sub exec a": sub,
		"uv run -C k=v a": root, "conda run --prefix sub a": root, "direnv exec sub a": root,
		`uv run --directory "$D" a`: "",
	} {
		if got := innermost(line, root).Dir; got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
