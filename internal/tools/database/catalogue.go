package database

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/tools/database/target"
)

// A catalogue is an engine's queries. All but the first yield rows that start
// with a schema and a table, and a flag is true if it is "1".
type catalogue struct {
	searchPath  string // schema
	tables      string // is a view, is partial
	columns     string // name, type, is nullable, default, extra, enum values as in MySQL's type
	indexes     string // name, is unique, is primary, column
	foreignKeys string // name, column, other schema, other table, other column, on delete
}

type tableKey struct{ schema, name string }

// A builder gathers rows into a snapshot.
type builder struct {
	*dbschema.Snapshot
	byName map[tableKey]*dbschema.Table
}

// readSchema needs five queries, however many tables there are.
func readSchema(r *reader, t target.Target) (*dbschema.Snapshot, error) {
	b := &builder{&dbschema.Snapshot{Engine: t.Engine, Source: t.String(), Taken: time.Now()}, map[tableKey]*dbschema.Table{}}
	queries := catalogueOf(t.Engine)
	for _, step := range []struct {
		query string
		row   func([]string)
	}{
		{queries.searchPath, func(row []string) { b.SearchPath = append(b.SearchPath, row[0]) }},
		{queries.tables, b.addTable},
		{queries.columns, b.inTable(addColumn)},
		{queries.indexes, b.inTable(addIndex)},
		{queries.foreignKeys, b.inTable(b.addForeignKey)},
	} {
		if err := r.each(step.query, step.row); err != nil {
			return nil, err
		}
	}
	if t.Engine == dbschema.SQLite {
		b.readDerived(r)
	}
	for _, table := range b.Tables {
		table.Partial = table.Partial || len(table.Columns) == 0
	}
	slices.SortFunc(b.Tables, func(x, y *dbschema.Table) int {
		return cmp.Compare(b.FullName(x.Schema, x.Name), b.FullName(y.Schema, y.Name))
	})
	return b.Snapshot, r.ctx.Err()
}

// readDerived reads SQLite's views and virtual tables. A broken one fails the
// query for all, and only then is each asked for by itself.
func (b *builder) readDerived(r *reader) {
	var rows [][]string
	collect := func(row []string) { rows = append(rows, row) }
	if r.each(sqliteColumns+"m.rootpage = 0 ORDER BY m.name, c.cid", collect) != nil {
		rows = nil
		for _, table := range b.Tables {
			if len(table.Columns) == 0 {
				_ = r.each(sqliteColumns+"m.name = ? ORDER BY c.cid", collect, table.Name) // it stays partial
			}
		}
	}
	for _, row := range rows {
		b.inTable(addColumn)(row)
	}
}

func (b *builder) addTable(row []string) {
	table := &dbschema.Table{Schema: row[0], Name: row[1], View: row[2] == "1", Partial: row[3] == "1"}
	b.Tables = append(b.Tables, table)
	b.byName[tableKey{row[0], row[1]}] = table
}

func (b *builder) inTable(add func(*dbschema.Table, []string)) func([]string) {
	return func(row []string) {
		if table := b.byName[tableKey{row[0], row[1]}]; table != nil {
			add(table, row[2:])
		}
	}
}

func addColumn(table *dbschema.Table, row []string) {
	column := dbschema.Column{Name: row[0], Type: row[1], Nullable: row[2] == "1", Default: redact.Text(row[3]), Extra: row[4],
		Enum: quotedValues(row[5])}
	if column.Default == "NULL" {
		column.Default = ""
	}
	if looksSecret(column.Name) && strings.Contains(column.Default, "'") && !strings.HasPrefix(column.Default, "''") {
		column.Default = masked
	}
	table.Columns = append(table.Columns, column)
}

// quotedValues returns the SQL strings in a list.
func quotedValues(list string) (values []string) {
	parts := strings.Split(list, "'")
	for i := 1; i < len(parts); i += 2 {
		if i > 1 && parts[i-1] == "" {
			values[len(values)-1] += "'" + parts[i]
		} else {
			values = append(values, parts[i])
		}
	}
	return values
}

func addIndex(table *dbschema.Table, row []string) {
	if n := len(table.Indexes); n == 0 || table.Indexes[n-1].Name != row[0] {
		table.Indexes = append(table.Indexes, dbschema.Index{Name: row[0], Unique: row[1] == "1", Primary: row[2] == "1"})
	}
	index := &table.Indexes[len(table.Indexes)-1]
	index.Columns = append(index.Columns, cmp.Or(row[3], "(expression)"))
}

func (b *builder) addForeignKey(table *dbschema.Table, row []string) {
	if n := len(table.ForeignKeys); n == 0 || table.ForeignKeys[n-1].Name != row[0] {
		table.ForeignKeys = append(table.ForeignKeys, dbschema.ForeignKey{Name: row[0], Table: b.FullName(row[2], row[3]),
			OnDelete: strings.TrimPrefix(row[5], "NO ACTION")})
	}
	key := &table.ForeignKeys[len(table.ForeignKeys)-1]
	key.Columns = append(key.Columns, row[1])
	key.References = append(key.References, row[4])
}
