//go:build unix

package database

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/database/target"
)

// Each engine starts once, and its steps run in order: the last one stops it.
func TestEngines(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	t.Setenv("CHAINGUARD_KEYCHAIN", "off")
	for _, engine := range []dbschema.Engine{dbschema.Postgres, dbschema.MySQL, dbschema.SQLite} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			s := start(t, engine)
			s.run(t, shop(engine))
			t.Run("catalogue", s.catalogue)
			t.Run("odd names", s.oddNames)
			t.Run("read-only", s.readOnly)
			t.Run("queries", s.queries)
			t.Run("literals", s.literals)
			t.Run("2000 tables", s.manyTables)
			if engine != dbschema.SQLite {
				t.Run("wrong password", s.wrongPassword)
				t.Run("no rights", s.noRights)
				t.Run("time limit", s.timeLimit)
				t.Run("TLS required", s.tlsRequired)
				t.Run("stopped", s.stopped)
			}
		})
	}
}

func shop(engine dbschema.Engine) string {
	before, status, document := "", "text", "json"
	switch engine {
	case dbschema.Postgres:
		before = "CREATE TYPE state AS ENUM ('new', 'it''s paid');\n"
		status = "state"
		document = "jsonb"
	case dbschema.MySQL:
		status = "enum('new', 'it''s paid')"
	}
	return before + `CREATE TABLE users (id integer PRIMARY KEY, email varchar(80) NOT NULL, name varchar(80) DEFAULT 'anon', age integer,
		password_hash varchar(80), profile ` + document + `, created_at timestamp NULL);
CREATE UNIQUE INDEX by_email ON users (email);
CREATE TABLE orders (id integer PRIMARY KEY, user_id integer NOT NULL, status ` + status + `, total decimal(10,2), placed_at timestamp NULL,
		FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE);
CREATE TABLE items (order_id integer, sku varchar(20), quantity integer, price decimal(10,2), PRIMARY KEY (sku, order_id));
CREATE VIEW adults AS SELECT id, email FROM users WHERE age >= 18;
INSERT INTO users (id, email, password_hash) VALUES (1, 'a@x', 'hunter2'), (2, 'b@x', 'hunter2'), (3, 'c@x', 'hunter2'), (4, 'd@x', 'hunter2'), (5, 'e@x', 'hunter2'), (6, 'f@x', 'hunter2')`
}

// inspect makes a new project.
func inspect(t *testing.T, to target.Target) *Inspector {
	s := session.NewBlocking(must(project.Find(t.TempDir())), "test")
	t.Cleanup(s.Close)
	return &Inspector{Session: s, Target: to}
}

func described(t *testing.T, in *Inspector, table string) string {
	t.Helper()
	details, err := in.Table(t.Context(), table, true, false)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(details.Lines, "\n")
}

// expect wants each part in got or, if it starts with !, not.
func expect(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text, unwanted := strings.CutPrefix(part, "!"); strings.Contains(fmt.Sprint(got), text) == unwanted {
			t.Errorf("want %q of:\n%v", part, got)
		}
	}
}

func (s *server) catalogue(t *testing.T) {
	in := inspect(t, s.app)
	expect(t, described(t, in, "users"), "(80) NOT NULL", "NULL DEFAULT 'anon'", "PRIMARY KEY (id)", "UNIQUE by_email (email)", "5 rows", masked, "!hunter2")
	expect(t, described(t, in, "orders"), "FOREIGN KEY (user_id) -> users (id) ON DELETE CASCADE")
	expect(t, described(t, in, "items"), "PRIMARY KEY (sku, order_id)")
	expect(t, described(t, inspect(t, s.owner), "adults"), "[view]", "email")
	if s.app.Engine != dbschema.SQLite {
		expect(t, described(t, in, "orders"), `(new, "it's paid")`)
	}
	if s.app.Engine == dbschema.MySQL {
		s.run(t, "CREATE SEQUENCE tickets")
	}
	s.run(t, "ALTER TABLE items ADD note text")
	expect(t, described(t, in, "items"), "!note")
	expect(t, must(in.Table(t.Context(), "items", false, true)).Lines, "note")
	if s.app.Engine == dbschema.Postgres {
		s.run(t, "CREATE SCHEMA audit;\nCREATE TABLE audit.users (actor integer REFERENCES public.users, \"seenAt\" date)")
		expect(t, described(t, in, "audit.users"), "seenAt", "-> users (id)", "!email")
		s.run(t, "CREATE TABLE people (first text);\nCREATE FUNCTION label(people) RETURNS text RETURN $1.first")
		expect(t, described(t, in, "people"), "some columns may be hidden")
		expect(t, len(findings(t, in, "q.sql", "SELECT p.label FROM people p")), "0")
	}
}

func (s *server) oddNames(t *testing.T) {
	quote := s.app.Engine.Quote
	for _, name := range []string{"a\"b`c'; DROP TABLE users; --", "заказы 注文", "select", "what? $1", "a.b", `back\slash`} {
		s.run(t, fmt.Sprintf("CREATE TABLE %[1]s (%[1]s text);\nINSERT INTO %[1]s VALUES ('Zoë')", quote(name)))
		details := must(inspect(t, s.app).Table(t.Context(), name, true, false))
		if details.Name != name || details.Columns[0].Name != name {
			t.Errorf("%q is read as %+v", name, details.Table)
		}
		expect(t, details.Lines, `"Zoë"`)
	}
	if s.app.Engine != dbschema.SQLite {
		s.run(t, "CREATE TABLE "+quote("Items")+" (twin integer)")
		expect(t, described(t, inspect(t, s.app), "Items"), "twin", "!sku")
		s.run(t, "DROP TABLE "+quote("Items"))
	}
}

func (s *server) readOnly(t *testing.T) {
	writes := []string{"DELETE FROM users", "CREATE TABLE made (id integer)", "DROP TABLE items"}
	switch s.app.Engine {
	case dbschema.Postgres:
		writes = append(writes, "WITH changed AS (UPDATE users SET age = 1 RETURNING id) SELECT * FROM changed")
	case dbschema.SQLite:
		writes = append(writes, "WITH one AS (SELECT 1) UPDATE users SET age = 1")
	}
	for _, write := range writes {
		err := read(t.Context(), s.owner, time.Minute, func(r *reader) error { return r.each(write, func([]string) {}) })
		expect(t, strings.NewReplacer(" ", "", "-", "").Replace(strings.ToLower(fmt.Sprint(err))), "readonly")
	}
}

func (s *server) manyTables(t *testing.T) {
	storage := ""
	if s.app.Engine == dbschema.MySQL {
		storage = " ENGINE=MEMORY" // the quickest to make
	}
	for i := range 2000 {
		s.run(t, fmt.Sprintf("CREATE TABLE bulk_%04d (id integer PRIMARY KEY, c%[1]d integer)%s", i, storage))
	}
	snapshot := must(inspect(t, s.app).Schema(t.Context(), true))
	tables := snapshot.Matching("bulk_*")
	if _, lines := snapshot.Overview("bulk_"); len(lines) != 2000 {
		t.Fatalf("%d tables are listed", len(lines))
	}
	for i, table := range tables {
		if expect(t, strings.ToLower(snapshot.Brief(table)), " pk, ", fmt.Sprintf("c%d int", i)); t.Failed() {
			return
		}
	}
}

// saved is the inspector of a later call, which is given no password.
func saved(in *Inspector) *Inspector {
	return &Inspector{Session: in.Session, Target: must(target.Choice{}.Resolve(in.Session.Project))}
}

func (s *server) wrongPassword(t *testing.T) {
	in := inspect(t, s.app)
	file := vault(in.Session.Project.Tree.StateDir).file()
	expect(t, must(in.Connect(t.Context(), true)), "a file that only you can read", "!"+appPassword)
	expect(t, must(os.Stat(file)).Mode(), "-rw-------")

	mistyped := saved(in)
	mistyped.Target.Password = "mistyped"
	_, err := mistyped.Connect(t.Context(), true)
	expect(t, err, "rejected", "!mistyped", "!forgotten", "!db connect URL")
	_, err = inspect(t, mistyped.Target).Connect(t.Context(), true)
	expect(t, err, "db connect URL")
	expect(t, described(t, saved(in), "users"), "5 rows")

	change := "ALTER USER app PASSWORD '%s'"
	if s.app.Engine == dbschema.MySQL {
		change = "ALTER USER app IDENTIFIED BY '%s'"
	}
	s.run(t, fmt.Sprintf(change, "another"))
	defer s.run(t, fmt.Sprintf(change, appPassword))
	_, err = saved(in).Schema(t.Context(), true)
	expect(t, err, "the saved password is forgotten", "db connect", "!"+appPassword)
	if _, err := os.Stat(file); err == nil {
		t.Error("the rejected password is kept")
	}
}

func (s *server) noRights(t *testing.T) {
	guest := s.app
	guest.User = "guest"
	in := inspect(t, guest)
	if s.app.Engine == dbschema.Postgres {
		s.run(t, "CREATE USER guest PASSWORD '"+appPassword+"';\nREVOKE CONNECT ON DATABASE shop FROM public;\nGRANT CONNECT ON DATABASE shop TO app")
	} else {
		s.run(t, "CREATE USER guest IDENTIFIED BY '"+appPassword+"'")
	}
	_, err := in.Connect(t.Context(), true)
	expect(t, err, "denied", "!rejected", "!"+appPassword)
	if s.app.Engine == dbschema.Postgres {
		s.run(t, "GRANT CONNECT ON DATABASE shop TO guest")
		expect(t, described(t, in, "users"), "email", "No sample", "permission denied")
	} else {
		s.run(t, "GRANT SELECT (id) ON users TO guest")
		expect(t, described(t, in, "users"), "some columns may be hidden", "!email")
		expect(t, len(findings(t, in, "q.sql", "SELECT email FROM users")), "0")
	}
}

func (s *server) sleep(r *reader) error {
	if s.app.Engine == dbschema.Postgres {
		return r.each("SELECT pg_sleep(20)", func([]string) {})
	}
	return r.each("SELECT sleep(20)", func([]string) {})
}

func (s *server) timeLimit(t *testing.T) {
	expect(t, read(t.Context(), s.app, 300*time.Millisecond, s.sleep), "no answer within 300ms")
}

// The test's servers have no certificate.
func (s *server) tlsRequired(t *testing.T) {
	strict := s.app
	strict.TLS = "require"
	_, err := inspect(t, strict).Connect(t.Context(), false)
	expect(t, err, "TLS")
}

func (s *server) stopped(t *testing.T) {
	in := inspect(t, s.app)
	must(in.Connect(t.Context(), true))
	done := make(chan struct{})
	err := saved(in).read(t.Context(), func(r *reader) error {
		time.AfterFunc(100*time.Millisecond, func() { s.stop(); close(done) })
		return s.sleep(r)
	})
	expect(t, err, "the connection was lost", "!"+appPassword)
	select {
	case <-done:
	case <-time.After(time.Minute):
		t.Fatal("the server was not stopped")
	}
	_, err = saved(in).Schema(t.Context(), true)
	expect(t, err, "refused", "!forgotten")
	expect(t, must(vault(in.Session.Project.Tree.StateDir).password(s.app)), appPassword)
}
