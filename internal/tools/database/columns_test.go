//go:build unix

package database

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/check/column"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project/workspace"
)

// The column check is tested here because the real engines say what is valid.

func findings(t *testing.T, in *Inspector, path, content string) []diagnostic.Finding {
	t.Helper()
	ws := &workspace.Workspace{Context: t.Context(), Root: in.Session.Project.Tree.Root, StateDir: in.Session.Project.Tree.StateDir}
	defer ws.Close()
	found, err := column.Check.Run(&check.Pass{Workspace: ws, Path: path, Content: []byte(content)})
	if err != nil && !errors.Is(err, check.ErrCannotTell) {
		t.Fatalf("%s: %v", content, err)
	}
	return found
}

// corpus returns an engine's statements, and each of its expressions in three settings.
func corpus(engine dbschema.Engine) (queries []string) {
	applies := false
	for line := range strings.SplitSeq(string(must(os.ReadFile("testdata/queries.txt"))), "\n") {
		expression, isExpression := strings.CutPrefix(line, "= ")
		switch {
		case strings.HasPrefix(line, "#"):
			applies = strings.Contains(line, string(engine))
		case !applies || line == "":
		case isExpression:
			queries = append(queries, "SELECT "+expression+" FROM users",
				"SELECT o.total FROM orders o JOIN users u ON u.id = o.user_id WHERE ("+expression+") IS NOT NULL",
				"WITH c AS (SELECT "+expression+" AS v FROM users) SELECT v FROM c")
		default:
			queries = append(queries, line)
		}
	}
	return queries
}

// refusal is the engine's verdict on a query, which is not run.
func (s *server) refusal(query string) error {
	if s.app.Engine == dbschema.SQLite {
		_, err := s.db.Exec("EXPLAIN "+query, make([]any, strings.Count(query, "?"))...)
		return err
	}
	statement, err := s.db.Prepare(query)
	if err != nil {
		return err
	}
	return statement.Close()
}

// misspelt changes one column's name so that the engine refuses the query. A checksum chooses which.
func (s *server) misspelt(query string, names *regexp.Regexp) (changed, name string) {
	places := names.FindAllStringIndex(query, -1)
	for i := range places {
		at := places[(i+int(crc32.ChecksumIEEE([]byte(query))>>1))%len(places)]
		name = query[at[0]:at[1]] + "x"
		if changed = query[:at[0]] + name + query[at[1]:]; s.refusal(changed) != nil {
			return changed, name
		}
	}
	return "", ""
}

func (s *server) queries(t *testing.T) {
	in := inspect(t, s.app)
	must(in.Schema(t.Context(), true))
	names := regexp.MustCompile(`\b(id|email|name|age|profile|created_at|user_id|status|total|placed_at|order_id|sku|quantity|price|actor|seenAt)\b`)
	queries := corpus(s.app.Engine)
	changed := 0
	caught := 0
	for _, query := range queries {
		if err := s.refusal(query); err != nil {
			t.Errorf("the engine refuses %s: %v", query, err)
			continue
		}
		for _, finding := range findings(t, in, "q.sql", query) {
			t.Errorf("false finding in %s: %s", query, finding.Message)
		}
		if wrong, name := s.misspelt(query, names); wrong != "" {
			changed++
			if slices.ContainsFunc(findings(t, in, "q.sql", wrong), func(f diagnostic.Finding) bool { return f.Name == name }) {
				caught++
			} else {
				t.Log("missed:", wrong)
			}
		}
	}
	t.Logf("%d valid queries; %d of %d changed ones caught", len(queries), caught, changed)
	if changed < 100 || caught*10 < changed*9 {
		t.Error("too few are caught")
	}
}

func (s *server) literals(t *testing.T) {
	in := inspect(t, s.app)
	must(in.Schema(t.Context(), true))
	for _, c := range []struct {
		path, source string
		checked      bool
	}{
		{"a.py", "db.execute(\"\"\"SELECT COLUMN\n FROM users WHERE id = %s\"\"\", [1])", true},
		{"a.py", `db.execute("SELECT COLUMN " "FROM users WHERE id = :id")`, true},
		{"a.js", `db.query('SELECT COLUMN ' + 'FROM users WHERE id = ?', [1])`, true},
		{"a.ts", "const r: Row[] = await sql`SELECT COLUMN FROM users WHERE id = ${id}`", true},
		{"a.php", `<?php $db->query('SELECT COLUMN FROM users WHERE name = \'a\'');`, true},
		{"a.php", "<?php $db->query(<<<SQL\n SELECT COLUMN FROM users\n SQL);", true},
		{"a.go", "package a\nfunc f() { db.Query(`SELECT COLUMN FROM users`) }", true},
		{"a.rs", `fn f() { sqlx::query!(r#"SELECT COLUMN FROM users"#); }`, true},
		{"a.cs", `class A { void F() { db.Query(@"SELECT COLUMN FROM users WHERE id = @id"); } }`, true},
		{"a.py", `db.execute(f"SELECT COLUMN FROM users WHERE id IN ({ids})")`, true},
		{"a.py", `db.execute("SELECT id FROM users WHERE COLUMN = 'a' AND {} = 1".format(key))`, true},
		{"a.go", "package a\nvar q = fmt.Sprintf(`SELECT COLUMN FROM users WHERE %s = 1`, key)", true},
		{"a.js", `db.query("SELECT COLUMN FROM users ORDER BY " + key)`, true},
		{"a.php", `<?php $db->query("SELECT COLUMN FROM users WHERE name = '$name'");`, true},
		{"a.js", "db.query(`SELECT id, ${more} FROM users WHERE COLUMN = 1`)", false},
		{"a.js", "db.query(`SELECT COLUMN FROM users JOIN orders o ON o.id = 1 AND ${more}`)", false},
		{"a.py", `db.execute("SELECT COLUMN FROM users %s WHERE id = 1" % joins)`, false},
		{"a.py", `db.execute(f"SELECT COLUMN FROM users {joins}")`, false},
		{"a.py", "q = 'SELECT COLUMN FROM users'\nq += ' JOIN contacts USING (id)'", false},
		{"a.py", `label = "Select COLUMN from users"`, false},
		{"a.py", `label = "select COLUMN from users"`, false},
		{"a.go", "package a\nvar e = errors.New(`select COLUMN from users failed`)", false},
		{"a.js", `log("delete from users where COLUMN")`, false},
		{"a.py", "db.execute(\n  'select COLUMN from users')", true},
		{"a.py", `q = "select id, COLUMN from users"`, true},
		{"a.js", `db.query("SELECT COLUMN FROM users " + joins)`, false},
		{"a.js", `// SELECT COLUMN FROM users`, false},
		{"a.php", `<?php $db->query("SELECT COLUMN FROM users $joins");`, false},
		{"a.go", "package a\nvar q = fmt.Sprintf(`SELECT COLUMN FROM users %s`, joins)", false},
		{"a.rs", `fn f() { format!("SELECT COLUMN FROM users {}", joins); }`, false},
		{"a.cs", `class A { string q = $"SELECT COLUMN FROM users {joins}"; }`, false},
		{"a.sql", `SELECT TOP 5 COLUMN FROM users WITH (NOLOCK)`, false},
		{"a.sql", "ALTER TABLE users ADD mail text;\nSELECT COLUMN FROM users", false},
	} {
		for _, name := range []string{"email", "mail"} {
			source := strings.Replace(c.source, "COLUMN", name, 1)
			want := "[]"
			if c.checked && name == "mail" {
				want = "[`users` has no column `mail`; did you mean `email`?]"
			}
			var got []string
			for _, finding := range findings(t, in, c.path, source) {
				got = append(got, finding.Message)
			}
			if fmt.Sprint(got) != want {
				t.Errorf("%s: got %v, want %s", source, got, want)
			}
		}
	}
}
