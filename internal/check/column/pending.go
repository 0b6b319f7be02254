package column

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// A definition is a file that may change the schema. Nothing says whether it has run.
type definition struct {
	path, text string
}

// definitions reads the project's SQL files, migrations and ORM schemas, in the
// order of their names. That happens only once a name is missing.
func definitions(w *workspace.Workspace) ([]definition, error) {
	type result struct {
		files []definition
		err   error
	}
	r := workspace.Shared(w, (*definition)(nil), func() (r result) {
		var paths []string
		paths, r.err = worktree.Files(w.Context, w.Root)
		for _, path := range slices.Sorted(slices.Values(paths)) {
			byName := dbschema.IsSQL(path) || dbschema.IsMigration(path)
			if !byName && !dbschema.MayDefineTables(path) {
				continue
			}
			text, _ := textfile.Read(filepath.Join(w.Root, filepath.FromSlash(path)), workspace.MaxFileSize)
			if byName || dbschema.DefinesTables(path, string(text)) {
				r.files = append(r.files, definition{path, string(text)})
			}
		}
		return r
	})
	return r.files, r.err
}

// pending reports whether some file may add what is missing.
func (c *checker) pending(m miss) (bool, error) {
	files, err := definitions(c.pass.Workspace)
	if err != nil {
		return false, err
	}
	var tables []string
	for _, table := range m.tables {
		tables = append(tables, table.Name)
	}
	if len(tables) == 0 {
		tables = []string{m.text}
	}
	// A migration's own queries may use what a later one drops.
	historic := dbschema.IsMigration(c.pass.Path)
	if historic && !dbschema.IsSQL(c.pass.Path) && len(m.tables) == 0 {
		return true, nil
	}
	added := false
	for _, file := range files {
		switch {
		case file.path == c.pass.Path:
		case !dbschema.IsSQL(file.path):
			if mayAdd(file, tables, m.text) {
				return true, nil
			}
		case strings.Contains(strings.ToLower(file.text), strings.ToLower(m.text)):
			for _, ts := range statements(upward(file), c.snapshot.Engine) {
				if mentioned, dropped := effect(ts, tables, m.text); mentioned {
					added = !dropped || historic
				}
			}
		}
	}
	return added || c.definedHere(tables, m.text), nil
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

// mayAdd checks a migration or model in code by its words, since every framework has its own calls.
func mayAdd(file definition, tables []string, name string) bool {
	mentions := dbschema.MentionsIn(file.text + " " + file.path)
	if !slices.ContainsFunc(tables, mentions.HasTable) {
		return false
	}
	name = strings.ToLower(name)
	implied := ""
	switch name {
	case "created_at", "updated_at", "createdat", "updatedat":
		implied = "timestamps"
	case "deleted_at":
		implied = "softDeletes"
	}
	return mentions.Has(name) || mentions.Has(implied) || name == strings.ToLower(tables[0]) ||
		mentions.Has(strings.TrimSuffix(strings.TrimSuffix(name, "_id"), "_type"))
}
