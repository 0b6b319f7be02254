package column

import (
	"slices"
	"strings"

	"chainguard/internal/lang/dbschema"
)

// A statement is a query whose tables have been looked up.
type statement struct {
	tokens
	engine dbschema.Engine

	// tables holds what it names of the snapshot, by key.
	tables map[string]*dbschema.Table
	order  []string
}

func (s *statement) keyOf(t token) string { return key(s.engine, t.text) }

// query returns the part of a statement that can be checked, or nil.
func query(ts tokens) tokens {
	if ts.at(0).is("create") && ts.find("view") < 5 && ts.has("as") {
		ts = ts[ts.find("as")+1:]
	}
	known := ts.at(0).is("select with insert replace update delete")
	ts.walk(func(siblings tokens, i int) { known = known && siblings[i].kind != foreign })
	if !known {
		return nil
	}
	return ts
}

// bind finds the statement's tables, and drops their schemas. It returns nil if one is ambiguous.
func bind(ts tokens, snapshot *dbschema.Snapshot, byKey map[string][]*dbschema.Table) *statement {
	s := &statement{engine: snapshot.Engine, tables: map[string]*dbschema.Table{}}
	sound := true
	var rewrite func(ts tokens) tokens
	rewrite = func(ts tokens) (out tokens) {
		for i := 0; i < len(ts); i++ {
			t, path := ts[i], snapshot.SearchPath
			if t.inner = rewrite(t.inner); t.isName() && ts.at(i+1).is(".") {
				candidates := byKey[s.keyOf(ts.at(i+2))]
				if at := slices.IndexFunc(candidates, func(c *dbschema.Table) bool { return key(s.engine, c.Schema) == s.keyOf(t) }); at >= 0 &&
					(startsTable(ts, i) || ts.at(i+3).is(".")) {
					path = []string{candidates[at].Schema}
					i += 2
					t = ts[i]
					out = append(out, t)
					sound = s.add(t, byKey, path) && sound
					continue
				}
			} else if t.isName() && startsTable(ts, i) {
				sound = s.add(t, byKey, path) && sound
			}
			out = append(out, t)
		}
		return out
	}
	if s.tokens = rewrite(ts); !sound {
		return nil
	}
	return s
}

// startsTable reports whether a table's name may appear at i.
func startsTable(ts tokens, i int) bool {
	if !ts.at(i - 1).is(",") {
		return (i == 0 && ts.has("join")) || (ts.at(i-1).is("from join into update using only insert") && !ts.at(i-2).is("key"))
	}
	for ; i >= 0; i-- {
		if ts[i].is("select set by from update using returning") {
			return ts[i].is("from update using") && !ts.at(i-1).is("key")
		}
	}
	return false
}

func (s *statement) add(t token, byKey map[string][]*dbschema.Table, path []string) bool {
	name := s.keyOf(t)
	for _, schema := range path {
		found := slices.DeleteFunc(slices.Clone(byKey[name]), func(c *dbschema.Table) bool { return c.Schema != schema })
		if len(found) == 0 {
			continue
		}
		earlier, again := s.tables[name]
		if !again {
			s.tables[name] = found[0]
			s.order = append(s.order, name)
		}
		return len(found) == 1 && !found[0].Partial && (!again || earlier == found[0])
	}
	return true
}

func (s *statement) hasColumn(table *dbschema.Table, name string) bool {
	return slices.ContainsFunc(table.Columns, func(c dbschema.Column) bool { return key(s.engine, c.Name) == name })
}

// tablesCalled returns the keys of the tables that a qualifier may stand for.
// For a subquery's or CTE's name, that is none.
func (s *statement) tablesCalled(qualifier string) (names []string) {
	derived := false
	s.walk(func(ts tokens, i int) {
		if !ts[i].isName() || (!startsTable(ts, i) && !ts[i].is("excluded")) {
			derived = derived || (ts[i].isQuery() && s.keyOf(aliasAfter(ts, i)) == qualifier)
			return
		}
		name := s.keyOf(ts[i])
		if (name == qualifier && !ts.at(i+1).is(".")) || s.keyOf(aliasAfter(ts, i)) == qualifier {
			derived = derived || s.tables[name] == nil || s.definesQuery(name)
			names = append(names, name)
		}
	})
	if derived {
		return nil
	}
	return slices.Compact(names)
}

func aliasAfter(ts tokens, i int) token {
	if ts.at(i + 1).is("as") {
		i++
	}
	if next := ts.at(i + 1); next.isName() {
		return next
	}
	return token{}
}

// definesQuery reports whether name is that of a CTE.
func (s *statement) definesQuery(name string) (found bool) {
	s.walk(func(ts tokens, i int) {
		if ts.at(i-1).is("with recursive ,") && ts[i].isName() && s.keyOf(ts[i]) == name {
			if ts.at(i+1).kind == group {
				i++
			}
			found = found || (ts.at(i+1).is("as") && (ts.at(i+2).kind == group || ts.at(i+2).is("materialized not")))
		}
	})
	return found
}

// builtIn are the words that some engine takes as a value, and its hidden columns.
const builtIn = "current_user session_user system_user current_role current_schema current_catalog localtime localtimestamp " +
	"utc_timestamp utc_date utc_time sysdate systimestamp rownum unknown nextval currval ctid xmin xmax cmin " +
	"cmax tableoid oid rowid _rowid _rowid_ " +
	"row_start row_end binary interval straight_join array row nfc nfd nfkc nfkd"

// rowFunctions are PostgreSQL's functions of a whole row, which u.count calls as count(u).
const rowFunctions = "count row_to_json to_json to_jsonb json_agg jsonb_agg array_agg any_value json_build_array jsonb_build_array " +
	"concat pg_typeof pg_column_size quote_literal quote_nullable num_nulls num_nonnulls record_out record_send hash_record hstore"

// resultNames are what PostgreSQL calls the results of expressions that do not spell them, as int4 for a cast to integer.
const resultNames = "int2 int4 int8 float4 float8 numeric bool bpchar varchar varbit timestamptz timetz timezone btrim ltrim rtrim " +
	"date_part case exists overlaps is_normalized pg_collation_for"

// mayDefine reports whether the statement or its dialect may give name a
// meaning that SQLite does not see: as an alias, a whole row, the name that a
// call or cast gives its result, or a keyword.
func (s *statement) mayDefine(name string) bool {
	found := among(name, builtIn) || (name == "user" && s.engine == dbschema.Postgres)
	s.walk(func(ts tokens, i int) {
		previous := ts.at(i - 1)
		t := ts[i]
		next := ts.at(i + 1)
		if t.kind == group && previous.isName() && (ts.at(i-2).is("as with recursive") || (next.is("as") && ts.at(i+2).isQuery())) {
			found = found || slices.ContainsFunc(t.inner, func(column token) bool { return s.keyOf(column) == name })
		}
		// A subquery's column may be named after its expression, as in `count(*)`.
		found = found || (t.isQuery() && (wordLength(name) < len(name) || (s.engine == dbschema.Postgres && among(name, resultNames))))
		if s.keyOf(t) != name || (t.kind == text && !previous.is("as select , distinct") && !next.is(", from")) {
			return
		}
		prefixed := s.engine == dbschema.MySQL && previous.is("interval binary "+noise) && !ts.at(i-2).is(".")
		afterGroup := previous.kind == group && !ts.at(i-2).is("on")
		afterValue := previous.kind == value || previous.kind == text || previous.is("as :: end null")
		follows := t.kind == text || (previous.isName() && !prefixed) || afterGroup || afterValue
		found = found || follows || (next.kind == group && next.raw == "(") || next.kind == text ||
			next.is(".") || (startsTable(ts, i) && ts.has("select update delete into join")) ||
			(next.is("as") && ts.at(i+2).kind == group) // a named window
	})
	return found
}

// locate returns the first use of a column, with the given qualifier if there is one.
func (s *statement) locate(qualifier, name string) (found token, isString bool) {
	s.walk(func(ts tokens, i int) {
		qualified := ts.at(i - 1).is(".")
		if found.kind != absent || !ts[i].isName() || s.keyOf(ts[i]) != name ||
			qualified != (qualifier != "") || (qualified && s.keyOf(ts.at(i-2)) != qualifier) {
			return
		}
		// SQLite reads a name in double quotes as a string, if there is no such column.
		found = ts[i]
		isString = s.engine == dbschema.SQLite && !qualified && strings.HasPrefix(ts[i].raw, `"`)
	})
	return found, isString
}
