package column

import (
	"slices"
	"strings"

	"chainguard/internal/lang/dbschema"
)

// An excuse is how far the project's files explain a name that the snapshot lacks.
type excuse int

const (
	noExcuse excuse = iota

	// definedBefore says that SQL older than the snapshot defines it. That may not have run, or be for another database.
	definedBefore

	// pending says that something which changed since the snapshot may add it.
	pending
)

func (c *checker) excuseFor(m miss) (excuse, error) {
	files, err := definitions(c.pass.Workspace, c.snapshot)
	if err != nil {
		return noExcuse, err
	}
	var tables []string
	for _, table := range m.tables {
		tables = append(tables, table.Name)
	}
	owners := tables
	if len(tables) == 0 {
		owners = []string{m.text}
	}
	// A migration's own queries may use what a later one drops.
	historic := dbschema.IsMigration(c.pass.Path)
	if (historic && !dbschema.IsSQL(c.pass.Path) && len(tables) == 0) || c.definedHere(owners, m.text) ||
		modelsMayAdd(files, tables, m.text) {
		return pending, nil
	}
	found := noExcuse
	for _, file := range files {
		switch {
		case file.path == c.pass.Path:
		case dbschema.IsSQL(file.path):
			found = c.afterScript(found, file, owners, m.text)
		case dbschema.IsMigration(file.path) && (file.changed || historic) && migrationMayAdd(file, tables, m.text):
			return pending, nil
		}
	}
	return found, nil
}

// afterScript returns what becomes of an excuse when the statements of a SQL file have run.
func (c *checker) afterScript(found excuse, file definition, tables []string, name string) excuse {
	if !strings.Contains(strings.ToLower(file.text), strings.ToLower(name)) {
		return found
	}
	for _, ts := range statements(upward(file), c.snapshot.Engine) {
		switch mentioned, dropped := effect(ts, tables, name); {
		case !mentioned:
		case dbschema.IsMigration(c.pass.Path), file.changed && !dropped:
			found = pending
		case dropped:
			found = noExcuse
		default:
			found = max(found, definedBefore)
		}
	}
	return found
}

// definedHere is true if the checked file alters the column, or makes a table of that name itself.
func (c *checker) definedHere(tables []string, name string) bool {
	for _, ts := range c.own {
		mentioned, _ := effect(ts, tables, name)
		if mentioned || (ts.at(0).is("create") && slices.ContainsFunc(tables, func(table string) bool { return defines(ts, table) })) {
			return true
		}
	}
	// A migration in code alters tables through calls, so the name occurs outside the query too.
	return dbschema.IsMigration(c.pass.Path) && !dbschema.IsSQL(c.pass.Path) && strings.Count(c.source, name) > 1
}

// upward leaves out the half of a migration that undoes it.
func upward(file definition) string {
	if strings.HasSuffix(file.path, "down.sql") {
		return ""
	}
	text := file.text
	for _, marker := range []string{"+goose Down", "migrate:down", "+migrate Down"} {
		text, _, _ = strings.Cut(text, marker)
	}
	return text
}

func (t token) names(name string) bool {
	return (t.kind == word || t.kind == quoted) && strings.EqualFold(t.text, name)
}

// defines reports whether a statement creates, alters or renames a table or view.
func defines(ts tokens, table string) bool {
	kind := ts.find("table view")
	if !ts.at(0).is("create alter rename") || kind > 8 || kind == len(ts) {
		return false
	}
	at := kind + 1
	for ts.at(at).is("if not exists only .") || ts.at(at+1).is(".") {
		at++
	}
	return ts.at(at).names(table) || (ts.has("rename") && ts.at(len(ts)-1).names(table))
}

// effect says whether a statement defines name in one of tables, and whether it removes it.
func effect(ts tokens, tables []string, name string) (mentioned, dropped bool) {
	if ts.at(0).is("do") { // its body is a string, and may do anything
		return strings.Contains(strings.ToLower(ts.at(1).raw), strings.ToLower(name)), false
	}
	// SQLite changes a table by making a new one, such as new_users, and renaming it.
	if !slices.ContainsFunc(tables, func(table string) bool {
		return defines(ts, table) || defines(ts, "new_"+table) || defines(ts, "__new_"+table) || defines(ts, table+"_new")
	}) {
		return false, false
	}
	ts.walk(func(siblings tokens, i int) {
		if siblings[i].names(name) {
			for i--; siblings.at(i).is("column if exists"); {
				i--
			}
			mentioned = true
			dropped = siblings.at(i).is("drop rename change")
		}
	})
	return mentioned, dropped
}
