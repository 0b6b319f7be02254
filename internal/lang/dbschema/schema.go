// Package dbschema is the saved snapshot of a project's database schema. It
// holds data only, so that hooks can read it without linking a driver.
package dbschema

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/words"
)

// An Engine is a kind of database, and so a dialect of SQL.
type Engine string

// The engines. MariaDB counts as MySQL.
const (
	MySQL    Engine = "mysql"
	Postgres Engine = "postgres"
	SQLite   Engine = "sqlite"
)

// Quote quotes an identifier for the engine, escaping any quotes in it.
func (e Engine) Quote(name string) string {
	mark := "`"
	if e == Postgres {
		mark = `"`
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// A Snapshot is a database's schema at one moment.
type Snapshot struct {
	Engine Engine `json:"engine"`

	// Source names the database, without a password.
	Source string    `json:"source"`
	Taken  time.Time `json:"taken"`

	// Commit was HEAD when it was taken. It is empty outside git.
	Commit string `json:"commit,omitempty"`

	// SearchPath lists the schemas whose tables need no qualifier.
	SearchPath []string `json:"search_path,omitempty"`

	// Stale is set if a migration has run since, or the snapshot is old.
	Stale bool `json:"stale,omitempty"`

	Tables []*Table `json:"tables,omitempty"`
}

// A Table is a table or a view.
type Table struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
	View   bool   `json:"view,omitempty"`

	// Partial is set if it may have columns that could not be read.
	Partial bool `json:"partial,omitempty"`

	Columns     []Column     `json:"columns"`
	Indexes     []Index      `json:"indexes,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
}

// A Column belongs to a table.
type Column struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Nullable bool     `json:"nullable"`
	Default  string   `json:"default,omitempty"`
	Enum     []string `json:"enum,omitempty"`

	// Extra says how the engine generates the value, such as "auto_increment".
	Extra string `json:"extra,omitempty"`
}

// An Index is an index, a primary key or a unique key. Columns may contain expressions.
type Index struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Unique  bool     `json:"unique,omitempty"`
	Primary bool     `json:"primary,omitempty"`
}

// A ForeignKey points from Columns to References in Table.
type ForeignKey struct {
	Name       string   `json:"name"`
	Columns    []string `json:"columns"`
	Table      string   `json:"table"`
	References []string `json:"references"`
	OnDelete   string   `json:"on_delete,omitempty"`
}

// ColumnNames lists the columns in their order.
func (t *Table) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// FullName qualifies a table's name, unless its schema is the default one.
func (s *Snapshot) FullName(schema, name string) string {
	if len(s.SearchPath) > 0 && s.SearchPath[0] == schema {
		return name
	}
	return schema + "." + name
}

// Find returns the table that a user means by name, which may be qualified.
func (s *Snapshot) Find(name string) (*Table, error) {
	var all []string
	for _, t := range s.Tables {
		if all = append(all, s.FullName(t.Schema, t.Name)); all[len(all)-1] == name {
			return t, nil
		}
	}
	var found *Table
	var matches []string
	for i, t := range s.Tables {
		quoted := s.Engine.Quote(t.Name)
		spellings := []string{t.Name, t.Schema + "." + t.Name, quoted, s.Engine.Quote(t.Schema) + "." + quoted}
		if name == spellings[1] || name == spellings[3] {
			return t, nil
		}
		if slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(spelling, name) }) {
			found = t
			matches = append(matches, all[i])
		}
	}
	switch {
	case len(matches) == 1:
		return found, nil
	case len(matches) > 1:
		return nil, fmt.Errorf("%q is ambiguous; name one of: %s", name, words.Some(matches, 20, ", "))
	}
	if near := spelling.Closest(name, all); near != "" {
		return nil, fmt.Errorf("there is no table %q; did you mean %s?", name, near)
	}
	return nil, fmt.Errorf("there is no table %q in %s", name, s.Source)
}
