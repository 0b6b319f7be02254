package column

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/dbschema"
)

func countInPlace(t *testing.T, source string, ts tokens) (count int) {
	end := 0
	ts.walk(func(siblings tokens, i int) {
		if token := siblings[i]; token.raw != "" {
			if token.start < end || !strings.HasPrefix(source[token.start:], token.raw) {
				t.Fatalf("%+v is out of place", token)
			}
			end, count = token.start+len(token.raw), count+1
		}
	})
	return count
}

// Tokens lie where they say, and no column is missed that the table has.
func FuzzStatements(f *testing.F) {
	testenv.Seed(f, `SELECT u.id, nope, count(*) AS n FROM public.users u JOIN (select 1 x) y USING (id) WHERE name ILIKE $1::text -- c`,
		"insert into `users` (id, \"name\") values (?, e'a\\'b') on duplicate key update name = :n; update users set nope = %(x)s /* c */",
		"with recursive t(a) as (select [id] from users) select extract(year from a), a->>'b', $q$;$q$, interval 1 day from t limit 1, 2",
		"insert into users set id = 1 on conflict (id) do update set name = excluded.name returning *; delete u from users u using users")
	users := &dbschema.Table{Schema: "public", Name: "users", Columns: []dbschema.Column{{Name: "id"}, {Name: "name"}}}
	db := newScratch()
	defer db.Close()
	f.Fuzz(func(t *testing.T, source string) {
		for _, engine := range []dbschema.Engine{dbschema.Postgres, dbschema.MySQL, dbschema.SQLite} {
			for _, ts := range statements(source, engine) {
				size := countInPlace(t, source, ts)
				if ts = query(ts); ts == nil || size > maxTokens {
					continue
				}
				s := bind(ts, &dbschema.Snapshot{Engine: engine, SearchPath: []string{"public"}}, map[string][]*dbschema.Table{"users": {users}})
				if s == nil {
					continue
				}
				misses, err := s.misses(t.Context(), db)
				for _, m := range misses {
					if err != nil || (len(m.tables) > 0 && s.hasColumn(users, s.keyOf(m.token))) || !strings.HasPrefix(source[m.start:], m.raw) {
						t.Errorf("%s: missed %+v, %v", engine, m, err)
					}
				}
			}
		}
	})
}
