// Package column checks SQL against the saved schema, and has package orm check queries against their models.
//
// A statement is translated just enough for SQLite to prepare it on an empty copy
// of its tables. An error from SQLite is not enough: the name must also be one
// that neither the real dialect nor a migration can explain.
package column

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/spelling"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/check"
	"chainguard/internal/check/column/current"
	"chainguard/internal/check/orm"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/workspace"
)

// Check finds columns that the database does not have.
var Check = check.Check{
	Name:    "column",
	Doc:     "SQL and ORM queries name only the columns and fields that exist.",
	Applies: func(path string) bool { return dbschema.IsSQL(path) || parsers.For(path) != nil },
	Run:     run,
}

// The limits keep a data dump from delaying an edit.
const (
	maxStatements = 1000
	maxTokens     = 5000
)

// mayContainSQL is a quick test that avoids parsing files without SQL.
func mayContainSQL(text string) bool {
	for _, pair := range [][2]string{{"SELECT", "FROM"}, {"select", "from"}, {"SELECT", "from"}, {"INSERT", "INTO"}, {"insert", "into"},
		{"REPLACE", "INTO"}, {"UPDATE", "SET"}, {"update", "set"}, {"DELETE", "FROM"},
		{"delete", "from"}, {"CREATE", "TABLE"}, {"create", "table"},
		{"ALTER", "TABLE"}, {"alter", "table"}} {
		for rest, found := text, true; found; {
			if _, rest, found = strings.Cut(rest, pair[0]); rest != "" && (rest[0] <= ' ' || rest[0] == '\\') {
				if strings.Contains(rest, pair[1]) {
					return true
				}
				break
			}
		}
	}
	return false
}

// A checker checks one file.
type checker struct {
	pass     *check.Pass
	source   string
	snapshot *dbschema.Snapshot
	byKey    map[string][]*dbschema.Table

	// own is all the file's statements.
	own []tokens
}

func run(pass *check.Pass) ([]diagnostic.Finding, error) {
	source := string(textfile.Decode(pass.Content))
	fields, err := orm.Findings(pass, source)
	if err != nil || !dbschema.Exists(pass.StateDir) {
		return fields, err
	}
	columns, err := checkSQL(pass, source)
	return append(fields, columns...), err
}

func checkSQL(pass *check.Pass, source string) ([]diagnostic.Finding, error) {
	c := &checker{pass: pass, source: source}
	found := []passage{{text: c.source}}
	if !dbschema.IsSQL(pass.Path) {
		if !mayContainSQL(c.source) {
			return nil, nil
		}
		file, err := parsers.Parse(pass.Workspace, pass.Path, pass.Content)
		if err != nil {
			return nil, err
		}
		// Offsets are those of the tree, whose source may have been rewritten line for line.
		c.source = strings.Repeat("\n", file.Syntax.Line()-1) + file.Syntax.Text()
		found = passages(pass.Path, file.Syntax)
		for i := range found {
			found[i].start += file.Syntax.Line() - 1 - file.Syntax.Start()
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	if !c.load(found) {
		pass.StaleSchema = true
		return nil, nil
	}
	if isForAnotherEngine(pass.Path, c.snapshot.Engine) {
		return nil, nil
	}
	return c.check(found)
}

// isForAnotherEngine recognises the files of a project that supports several databases, such as store/postgres/items.go.
func isForAnotherEngine(path string, engine dbschema.Engine) bool {
	own := map[dbschema.Engine]string{
		dbschema.Postgres: "postgres postgresql pgsql pg", dbschema.MySQL: "mysql mariadb", dbschema.SQLite: "sqlite sqlite3",
	}
	all := strings.Join(slices.Collect(maps.Values(own)), " ") + " clickhouse mssql sqlserver oracle duckdb bigquery snowflake"
	parts := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return strings.ContainsRune("/._-", r) })
	names := func(engines string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return among(part, engines) })
	}
	return names(all) && !names(own[engine])
}

// load reads the tables that the passages may name, and reports whether they can be trusted.
func (c *checker) load(found []passage) bool {
	var text strings.Builder
	for _, p := range found {
		text.WriteString(p.text + " ")
	}
	if c.snapshot = current.Schema(c.pass.Workspace, dbschema.MentionsIn(text.String()).Has); c.snapshot == nil {
		return false
	}
	c.byKey = map[string][]*dbschema.Table{}
	for _, table := range c.snapshot.Tables {
		name := key(c.snapshot.Engine, table.Name)
		c.byKey[name] = append(c.byKey[name], table)
	}
	return !c.snapshot.Stale
}

func (c *checker) check(found []passage) (findings []diagnostic.Finding, err error) {
	var from []passage
	for _, p := range found {
		for _, ts := range statements(p.text, c.snapshot.Engine) {
			c.own = append(c.own, ts)
			from = append(from, p)
		}
	}
	for i, ts := range c.own[:min(len(c.own), maxStatements)] {
		if changesMeaning(ts) {
			break
		}
		known := from[i].constantPart(ts)
		misses, err := c.misses(known, from[i].open && len(known) == len(ts))
		if err != nil {
			return nil, err
		}
		for _, m := range misses {
			excuse, err := c.excuseFor(m)
			if err != nil {
				return nil, err
			}
			if excuse != pending {
				finding := c.finding(m, from[i].start+m.start)
				finding.Certain = finding.Certain && excuse == noExcuse
				findings = append(findings, finding)
			}
		}
	}
	return findings, nil
}

// changesMeaning is true of a statement after which a name may be a variable, or another database's.
func changesMeaning(ts tokens) bool {
	return ts.at(0).is("use declare delimiter attach") || (ts.at(0).is("set") && ts.has("search_path schema")) ||
		(ts.at(0).is("create") && ts.has("procedure function trigger event") && ts.has("begin"))
}

func (c *checker) misses(ts tokens, open bool) ([]miss, error) {
	size := 0
	ts.walk(func(tokens, int) { size++ })
	if ts = query(ts); ts == nil || size > maxTokens {
		return nil, nil
	}
	s := bind(ts, c.snapshot, c.byKey)
	if s == nil || (!dbschema.IsSQL(c.pass.Path) && namesClass(s)) {
		return nil, nil
	}
	misses, err := s.misses(c.pass.Context, workspace.Shared(c.pass.Workspace, scratch{}, newScratch))
	// Until its list of tables has ended, more of them may follow.
	open = open && !ts.has("where group order limit values")
	return slices.DeleteFunc(misses, func(m miss) bool {
		return (open && !m.exact) || (len(m.tables) == 0 && c.nearTable(m) == "")
	}), err
}

// namesClass recognises the query languages of ORMs, which write User for the table user.
func namesClass(s *statement) (found bool) {
	s.walk(func(ts tokens, i int) {
		t := ts[i]
		if table := s.tables[s.keyOf(t)]; table != nil && t.kind == word && startsTable(ts, i) && aliasAfter(ts, i).kind != absent {
			found = found || (t.raw != table.Name && t.raw != t.text && t.raw != strings.ToUpper(t.raw))
		}
	})
	return found
}

// nearTable is the table that an unknown one may be a typo for. Any other may be temporary, or another database's.
func (c *checker) nearTable(m miss) string {
	if len(c.byKey[key(c.snapshot.Engine, m.text)]) > 0 || len(m.text) < 4 || strings.HasPrefix(m.text, "pg_") {
		return ""
	}
	var names []string
	for _, table := range c.snapshot.Tables {
		if difference := len(table.Name) - len(m.text); difference >= -2 && difference <= 2 {
			names = append(names, table.Name)
		}
	}
	return spelling.Closest(m.text, names)
}

func (c *checker) finding(m miss, offset int) diagnostic.Finding {
	before := c.source[:offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	line, _, _ := strings.Cut(c.source[lineStart:], "\n")
	name := m.text
	if m.kind == word {
		name = m.raw
	}
	finding := diagnostic.Finding{Check: "column", Path: c.pass.Path, Line: strings.Count(before, "\n") + 1,
		Column: utf8.RuneCountInString(before[lineStart:]) + 1,
		Name:   name, Kind: "column", Excerpt: words.Line(line, 160),
		// A test may build a schema of its own, or want the error. A name in a file that is not UTF-8 may have been misread.
		Certain: len(m.tables) > 0 && !filekind.IsTest(c.pass.Path) && !strings.ContainsRune(line, utf8.RuneError)}
	if len(m.tables) == 0 {
		finding.Kind = "table"
		finding.Message = fmt.Sprintf("the database has no table `%s`; did you mean `%s`?", name, c.nearTable(m))
		return finding
	}
	var tables, columns []string
	for _, table := range m.tables {
		tables = append(tables, c.snapshot.FullName(table.Schema, table.Name))
		columns = append(columns, table.ColumnNames()...)
	}
	finding.Within = strings.Join(tables, ", ")
	// A migration may be about to add the column, unless it is a typo or the project has no migrations.
	files, _ := definitions(c.pass.Workspace, c.snapshot) // excuseFor has reported the error
	finding.External = spelling.Closest(name, columns) != "" ||
		!slices.ContainsFunc(files, func(file definition) bool { return file.path != c.pass.Path })
	finding.Message = words.Line(describe(tables, name, columns, c.snapshot.Engine), 400)
	return finding
}

func describe(tables []string, name string, columns []string, engine dbschema.Engine) string {
	message := fmt.Sprintf("`%s` has no column `%s`", tables[0], name)
	if len(tables) > 1 {
		message = fmt.Sprintf("none of `%s` has a column `%s`", strings.Join(tables, "`, `"), name)
	}
	near := spelling.Closest(name, columns)
	if engine == dbschema.Postgres && near != strings.ToLower(near) {
		near = engine.Quote(near)
	}
	if near != "" {
		return message + "; did you mean `" + near + "`?"
	}
	return message + "; there are: " + words.Some(columns, 15, ", ")
}
