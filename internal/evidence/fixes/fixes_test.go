package fixes

import (
	"testing"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
)

func TestSignatureLeavesOutWhatVaries(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"open /srv/a/1.db: permission denied", "open ./b.db: permission denied", true},
		{`cart.py:12: <Cart at 0x7f3a10> is frozen after 12ms`, `C:\shop\till.py:7: <Cart at 0xdeadbeef> is frozen after 3.5s`, true},
		{"dial tcp 127.0.0.1:5432: refused", "dial tcp 10.0.0.7:6432: refused", true},
		{"commit 3fa9c1e is not signed", "commit b71d0aa is not signed", true},
		{"No module named 'yaml'", "No module named 'toml'", false},
		{"Cannot find module '@shop/cart'", "Cannot find module '@shop/till'", false},
		{"error[E0308]: aborting", "error[E0425]: aborting", false},
	} {
		if a, b := signature(c.a), signature(c.b); (a == b) != c.same {
			t.Errorf("%q and %q", a, b)
		}
	}
}

func TestErrorLine(t *testing.T) {
	for output, want := range map[string]string{
		"Traceback (most recent call last):\n  File \"a.py\", line 1\n    raise KeyError(x)\nKeyError: 'coupon'\n": "KeyError: 'coupon'",
		"node:internal/x:12\n  throw err;\n\nError: Cannot find module 'zod'\n    at Module.load\n\nNode.js v22\n": "Error: Cannot find module 'zod'",
		"\x1b[31msh: 1: tsc: not found\x1b[0m\nmake: *** Error 127\n":                                              "sh: 1: tsc: not found",
		"": "",
	} {
		if got := errorLine(output); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPruningSparesLessons(t *testing.T) {
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	p, err := project.Find(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := session.NewBlocking(p, "one")
	defer s.Close()
	m, err := open(s)
	if err != nil {
		t.Fatal(err)
	}
	defer m.release()
	err = m.Write(m.insert(s.Project.Tree.Root, Record{Message: "ledger locked"}), m.insert(s.Project.Tree.Root, Record{Message: "ledger full", Lesson: "rotate it"}),
		sqlite.Do("UPDATE errors SET at = 0"), m.insert(s.Project.Tree.Root, Record{Message: "ledger missing"}), m.prune())
	if err != nil {
		t.Fatal(err)
	}
	records, err := Recall(s, "ledger", 5)
	if err != nil || len(records) != 2 || records[0].Lesson != "rotate it" || records[1].Message != "ledger missing" {
		t.Errorf("got %+v, %v", records, err)
	}
}
