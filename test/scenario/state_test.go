package scenario

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

func TestBrokenStateBlocksNoWorkAndOffStillWorks(t *testing.T) {
	c := newClient(t, map[string]string{configFile: "scope: {required: true}\nprotect: [deploy]\n"})
	testenv.Write(t, stateHome(c), "config.yaml", "")
	// Root may write anywhere, but not through a link that leads nowhere.
	if err := os.Symlink(filepath.Join(t.TempDir(), "gone", "away"), filepath.Join(stateHome(c), "projects")); err != nil {
		t.Fatal(err)
	}
	if first := must(c.Write("a.txt", "a")); first.Has("deny") || first.Has("model") || !first.Has("user") {
		t.Errorf("got %q", first)
	}
	wantText(t, must(c.Write("deploy/a", "a")), "ask: ")
	wantText(t, must(c.Prompt("/chainguard:off")), "Chainguard is off")
	wantText(t, must(c.Write("deploy/a", "a")), "")
	wantText(t, must(c.Prompt("/chainguard:on")), "Chainguard is on")
	wantText(t, must(c.Write("deploy/b", "b")), "ask: ")
}

func TestAScopeThatCannotBeWidenedIsNoDeadEnd(t *testing.T) {
	c := newClient(t, nil)
	must(c.Prompt("/chainguard:scope src/"))
	holder := must(sql.Open("sqlite", database(t, c)))
	holder.SetMaxOpenConns(1)
	must(holder.Exec("BEGIN IMMEDIATE"))
	wantText(t, must(c.Write("a.txt", "a")), "deny: ")
	wantText(t, must(c.Write("a.txt", "a")), "user: Chainguard: scopes are not enforced while nothing can be stored: the database is locked")
	if err := holder.Close(); err != nil {
		t.Fatal(err)
	}
	wantText(t, must(c.Write("b.txt", "b")), "deny: ")
}

func TestTheUserHearsOfADamagedDatabaseWhoeverMeetsIt(t *testing.T) {
	c := newClient(t, nil)
	must(c.Write("a.txt", "a"))
	testenv.Write(t, filepath.Dir(database(t, c)), "memory.db", strings.Repeat("junk", 4096))
	command := exec.Command(filepath.Join(c.Plugin, "build", "chainguard"), "memory", "export")
	command.Dir = c.Project
	command.Env = c.Env
	_ = command.Run() // nobody reads what it says
	wantText(t, must(c.Write("b.txt", "b")), "user: Chainguard: the database memory.db was damaged. It is kept as ")
	c.Session = "second"
	wantText(t, must(c.Write("c.txt", "c")), "")
}

func shellIn(t *testing.T, c *play.Client, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", `PATH="$0/build:$PATH"; `+script, c.Plugin)
	command.Dir = dir
	command.Env = c.Env
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func TestStateFollowsARepositoryAndNoOther(t *testing.T) {
	c := newClient(t, nil)
	parent := c.Project
	at := func(folder string) *play.Client {
		there := &play.Client{Plugin: c.Plugin, Project: filepath.Join(parent, folder), Session: c.Session, Env: c.Env}
		t.Cleanup(there.Close)
		return there
	}
	shellIn(t, c, parent, `git init -q shop; cd shop; echo a > a.txt; echo trees > .gitignore; git add -A; git commit -qm a
		git worktree add -q trees/inner; git worktree add -q ../beside; chainguard checkpoint save before a.txt`)
	for _, folder := range []string{"shop", "shop/trees/inner", "beside"} {
		must(at(folder).Prompt("/chainguard:scope src/"))
		must(at(folder).Write("src/"+filepath.Base(folder), "x"))
	}
	must(at("shop").Tool(t.Context(), "chainguard_set_base_url", `{"base_url": "http://127.0.0.1:8123"}`))
	shellIn(t, c, parent, `cp -a shop copy; git clone -q shop clone; mv shop store; git -C store worktree repair trees/inner
		git -C store worktree move ../beside ../apart; git clone -q store shop`)
	for _, stranger := range []string{"copy", "clone", "shop"} {
		wantText(t, must(at(stranger).Write("free.txt", "x")), "")
		if got := status(t, at(stranger)).ChangedFiles; !slices.Equal(got, []string{"free.txt"}) {
			t.Errorf("%s has the changes %q", stranger, got)
		}
	}
	for folder, file := range map[string]string{"store": "src/shop", "store/trees/inner": "src/inner", "apart": "src/beside"} {
		wantText(t, must(at(folder).Write("free.txt", "x")), "deny: ")
		if got := status(t, at(folder)).ChangedFiles; !slices.Equal(got, []string{file}) {
			t.Errorf("%s has the changes %q", folder, got)
		}
	}
	wantText(t, must(at("store").Tool(t.Context(), "chainguard_set_base_url", `{"base_url": "http://127.0.0.1:8124"}`)), "8124")
	wantText(t, must(at("store").Tool(t.Context(), "chainguard_finish", `{"force": true}`)), "8123")
	got := shellIn(t, c, filepath.Join(parent, "store"), "git status --short --ignored; chainguard checkpoint")
	if !strings.HasPrefix(got, "?? src/\n!! trees/\n") || !strings.Contains(got, "before") {
		t.Errorf("the work tree and its checkpoints:\n%s", got)
	}
}
