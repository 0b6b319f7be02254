package dbschema

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
)

// displayName quotes a name that could be mistaken for several words or lines.
func displayName(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' }) {
		return strconv.Quote(name)
	}
	return name
}

func list(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = displayName(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

func (s *Snapshot) title(t *Table) string {
	title := displayName(s.FullName(t.Schema, t.Name))
	if t.View {
		title += " [view]"
	}
	if t.Partial {
		title += " [some columns may be hidden]"
	}
	return title
}

func (c Column) typeText() string {
	if len(c.Enum) == 0 {
		return words.Line(c.Type, 200)
	}
	return words.Line(c.Type, 200) + list(c.Enum)
}

// Brief formats a table as one line: its columns, their types and the tables that they reference.
func (s *Snapshot) Brief(t *Table) string {
	parts := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		parts[i] = strings.TrimSpace(displayName(column.Name) + " " + column.typeText())
		if slices.ContainsFunc(t.Indexes, func(index Index) bool { return index.Primary && slices.Contains(index.Columns, column.Name) }) {
			parts[i] += " PK"
		}
		for _, key := range t.ForeignKeys {
			if slices.Contains(key.Columns, column.Name) {
				parts[i] += " -> " + displayName(key.Table)
			}
		}
	}
	return s.title(t) + " (" + strings.Join(parts, ", ") + ")"
}

// Describe formats everything that is known about a table, with one line for each column, index and foreign key.
func (s *Snapshot) Describe(t *Table) []string {
	lines := []string{s.title(t)}
	add := func(line string, optional ...string) {
		for i := 0; i < len(optional); i += 2 {
			if optional[i+1] != "" {
				line += " " + optional[i] + words.Line(optional[i+1], 200)
			}
		}
		lines = append(lines, "  "+line)
	}
	for _, column := range t.Columns {
		nullability := "NOT NULL"
		if column.Nullable {
			nullability = "NULL"
		}
		add(strings.TrimSpace(displayName(column.Name)+" "+column.typeText()), "", nullability, "DEFAULT ",
			column.Default, "", column.Extra)
	}
	for _, index := range t.Indexes {
		switch {
		case index.Primary:
			add("PRIMARY KEY " + list(index.Columns))
		case index.Unique:
			add("UNIQUE " + displayName(index.Name) + " " + list(index.Columns))
		default:
			add("INDEX " + displayName(index.Name) + " " + list(index.Columns))
		}
	}
	for _, key := range t.ForeignKeys {
		add("FOREIGN KEY "+list(key.Columns)+" -> "+displayName(key.Table)+" "+list(key.References), "ON DELETE ", key.OnDelete)
	}
	return lines
}

// Matching returns the tables whose name contains filter, or matches it as a glob.
func (s *Snapshot) Matching(filter string) []*Table {
	filter = strings.ToLower(filter)
	return slices.DeleteFunc(append([]*Table{}, s.Tables...), func(t *Table) bool {
		name := strings.ToLower(s.FullName(t.Schema, t.Name))
		qualified, _ := path.Match(filter, strings.ToLower(t.Schema+"."+t.Name))
		bare, _ := path.Match(filter, strings.ToLower(t.Name))
		return !qualified && !bare && !strings.Contains(name, filter)
	})
}

// maxInFull is the largest number of tables for which an overview shows the columns.
const maxInFull = 60

// Overview returns a heading, and a line for each table that matches filter.
func (s *Snapshot) Overview(filter string) (heading string, lines []string) {
	tables := s.Matching(filter)
	heading = fmt.Sprintf("%s, read %s: %s", s.Source, s.Taken.Format("2006-01-02 15:04:05"), words.Count(len(s.Tables), "table"))
	switch {
	case len(s.Tables) == 0:
		heading += " that this user may see"
	case filter != "":
		heading += fmt.Sprintf(", %d matching %q", len(tables), filter)
	}
	if len(tables) > maxInFull {
		heading += fmt.Sprintf(". Filter down to %d to see their columns", maxInFull)
	}
	for _, t := range tables {
		line := s.Brief(t)
		if len(tables) > maxInFull || len(line) > 2000 {
			line = s.title(t) + " (" + words.Count(len(t.Columns), "column") + ")"
		}
		lines = append(lines, line)
	}
	return heading + ".", lines
}
