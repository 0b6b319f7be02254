package runner

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

var manyProjects = map[string]string{
	"go.mod": "module m\n", "a_test.go": "", "sub/b_test.go": "", "sub/deep/c_test.go": "",
	"api/tests/test_a.py": "", "api/tests/test_b.py": "", "api/.git/HEAD": "", "jobs/test_c.py": "",
	"web/package.json": `{"scripts": {"test": "jest"}}`, "web/a.test.js": "",
}

func TestEachRunHasItsOwnResult(t *testing.T) {
	root := testenv.Tree(t, manyProjects)
	const red = "FAILED test_c.py::test_c - assert 0\n1 failed in 0.1s\n"
	for _, c := range []struct {
		command, output string
		exit            int
		want            string
	}{
		{"cd api && pytest; cd ../web && npm test", red + jestGreen, 0, "failed api pytest [] [] | passed web jest [] []"},
		{"(cd api; pytest); (cd jobs; pytest)", pytestGreen + "\n" + red, 1, "passed api pytest [] [] | failed jobs pytest [] []"},
		{"cd api && pytest tests/test_a.py::test_x -v", pytestGreen, 0, "passed api pytest [api/tests/test_a.py] [tests/test_a.py::test_x]"},
		{"pytest -o testpaths=x", pytestGreen, 0, "passed . pytest [] [-o testpaths=x]"},
		{"go test . ./sub/... -run A", goGreen, 0, "passed . go test [* sub] [-run A]"},
	} {
		var got []string
		for _, p := range judged(t, root, "", c.command, c.output, c.exit).Each() {
			got = append(got, fmt.Sprint(p.Outcome, " ", p.Dir, " ", p.Program, " ", p.Paths, " ", p.Filters))
		}
		if strings.Join(got, " | ") != c.want {
			t.Errorf("%s: got %q, want %s", c.command, got, c.want)
		}
	}
}

func TestSelectionsCompare(t *testing.T) {
	root := testenv.Tree(t, manyProjects)
	for _, c := range []struct {
		a, b         string
		same, covers bool
	}{
		{"go test ./sub", "NO_COLOR=1 go test -v -count=1 ./sub/ 2>&1 | tail", true, true},
		{"go test -tags=a,b ./...", "go test --tags 'b a' ./...", true, true},
		{"go test ./...", "go test -tags=integration ./...", false, false},
		{"go test -tags=integration ./...", "go test ./sub", false, true},
		{"go test ./...", "go test -race ./...", false, true},
		{"go test ./sub/...", "go test ./sub/deep -run A", false, true},
		{"go test ./sub", "go test ./sub/deep", false, false},
		{"go test ./sub/...", "go test ./...", false, false},
		{"cd web && npm test", "cd web && npx jest --verbose", true, true},
		{"cd api && pytest", "cd jobs && pytest", false, false},
	} {
		a, b := Selections(c.a, root)[0], Selections(c.b, root)[0]
		if (a.Key() == b.Key()) != c.same || a.Covers(b) != c.covers {
			t.Errorf("%s and %s: got %+v and %+v, want same %v and covers %v", c.a, c.b, a, b, c.same, c.covers)
		}
	}
}

func TestResultStoredWithoutParts(t *testing.T) {
	var stored Result
	if err := json.Unmarshal([]byte(`{"outcome":"partial","runner":"pytest","passed":2,"reason":"limited to -k a"}`), &stored); err != nil {
		t.Fatal(err)
	}
	if parts := stored.Each(); len(parts) != 1 || parts[0].Outcome != Passed || parts[0].Whole() || len(parts[0].Languages) != 1 {
		t.Errorf("got %+v", parts)
	}
}
