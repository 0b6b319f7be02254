package column

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"chainguard/internal/lang/dbschema"
)

// A scratch is an empty database in memory.
type scratch struct{ *sql.DB }

func newScratch() scratch {
	db, _ := sql.Open("sqlite", ":memory:") // it fails only for an unknown driver
	db.SetMaxOpenConns(1)
	return scratch{db}
}

// prepare returns SQLite's error for a query against empty copies of
// tables, or "". EXPLAIN compiles it, and runs nothing.
func (db scratch) prepare(ctx context.Context, tables map[string][]string, query string) (string, error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = tx.Rollback() }()
	var script strings.Builder
	for name, columns := range tables {
		script.WriteString("CREATE TABLE " + dbschema.SQLite.Quote(name) + " (")
		for i, column := range columns {
			if script.WriteString(strings.Repeat(",", min(i, 1)) + dbschema.SQLite.Quote(column)); i == 0 {
				script.WriteString(" UNIQUE") // without a key, an upsert's update is not compiled
			}
		}
		script.WriteString(");")
	}
	if _, err = tx.ExecContext(ctx, script.String()+"EXPLAIN "+query); err == nil {
		return "", nil
	}
	message := strings.TrimPrefix(err.Error(), "SQL logic error: ")
	return strings.TrimSuffix(message, " (1)"), ctx.Err()
}

// A miss is a name that the statement's tables lack.
type miss struct {
	token

	// tables is where the column was looked for. It is empty if a table is what is missing.
	tables []*dbschema.Table

	// exact is set if no table that is added to the statement later could supply it.
	exact bool
}

// maxMisses bounds the tries for one statement.
const maxMisses = 8

// misses lets SQLite find each unknown name, and keeps those that no rule of the real dialect can explain.
func (s *statement) misses(ctx context.Context, db scratch) ([]miss, error) {
	copies := map[string][]string{}
	for name, table := range s.tables {
		for _, column := range table.Columns {
			copies[name] = append(copies[name], key(s.engine, column.Name))
		}
	}
	var found []miss
	query := translator{s.engine}.statement(s.tokens)
	for range maxMisses {
		message, err := db.prepare(ctx, copies, query)
		if strings.HasPrefix(message, "ON CONFLICT clause does not match") {
			before, target, _ := strings.Cut(query, " conflict ")
			_, after, _ := strings.Cut(target, " do ")
			query = before + " conflict do " + after
			continue
		}
		if name, isTable := strings.CutPrefix(message, "no such table: "); isTable {
			if t, _ := s.locate("", name); t.kind != absent {
				found = append(found, miss{token: t})
			}
		}
		if name, isColumn := strings.CutPrefix(message, "no such column: "); isColumn &&
			len(s.order) > 0 && wordLength(name) == len(name) && s.mayDefine(name) {
			copies[s.order[0]] = append(copies[s.order[0]], name) // so that it hides no later name
			continue
		}
		m, names := s.confirm(message)
		if err != nil || len(names) == 0 || slices.Contains(copies[names[0]], s.keyOf(m.token)) {
			return found, err
		}
		// With the column supplied, SQLite goes on to the next.
		found = append(found, m)
		copies[names[0]] = append(copies[names[0]], s.keyOf(m.token))
	}
	return found, nil
}

// confirm returns the miss behind an error, and the keys of its tables.
func (s *statement) confirm(message string) (m miss, names []string) {
	var qualifier, name string
	if missing, found := strings.CutPrefix(message, "no such column: "); found {
		if qualifier, name, found = strings.Cut(missing, "."); !found {
			qualifier, name = "", missing
		}
	} else if table, column, found := strings.Cut(message, " has no column named "); found {
		name = column
		names = []string{strings.TrimPrefix(table, "table ")}
	} else if rest, found := strings.CutPrefix(message, "cannot join using column "); found {
		name, _, _ = strings.Cut(rest, " - ")
	}
	if plain, err := strconv.Unquote(name); err == nil {
		name = plain
	}
	t, isString := s.locate(qualifier, name)
	if t.kind == absent || (isString && names == nil) || among(name, builtIn) ||
		(s.engine == dbschema.Postgres && qualifier != "" && among(name, rowFunctions)) {
		return miss{}, nil
	}
	if qualifier != "" {
		names = s.tablesCalled(qualifier)
	}
	if m = (miss{token: t, exact: names != nil}); !m.exact {
		if s.mayDefine(name) || !s.knows(qualifier) {
			return miss{}, nil
		}
		names = s.order
	}
	for _, table := range names {
		if s.tables[table] == nil || s.hasColumn(s.tables[table], name) {
			return miss{}, nil
		}
		m.tables = append(m.tables, s.tables[table])
	}
	return m, names
}

// knows reports whether the statement itself introduces a qualifier, unlike a trigger's NEW.
func (s *statement) knows(qualifier string) bool {
	found := qualifier == "" || qualifier == "excluded"
	s.walk(func(ts tokens, i int) {
		found = found || (ts[i].isName() && s.keyOf(ts[i]) == qualifier && !ts.at(i+1).is("."))
	})
	return found
}
