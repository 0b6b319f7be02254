package dbschema

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// IsSQL reports whether a file holds nothing but SQL.
func IsSQL(file string) bool { return strings.EqualFold(path.Ext(file), ".sql") }

// IsMigration reports whether a slash-separated path is that of a migration, judging by
// the conventions of migration tools.
func IsMigration(file string) bool {
	file = "/" + strings.ToLower(file)
	base := path.Base(file)
	if !IsSQL(file) && (!filekind.IsSource(file) || filekind.IsTest(file[1:]) || base == "__init__.py") {
		return false
	}
	folders := []string{"/migrations/", "/db/migrate/", "/alembic/versions/", "/db/changelog/"}
	if IsSQL(file) {
		folders = append(folders, "/migration/", "/migrate/", "/drizzle/")
	} else if strings.ContainsAny(base, "0123456789") {
		folders = append(folders, "/migration/")
	}
	return strings.HasSuffix(base, ".up.sql") || strings.HasSuffix(base, ".down.sql") ||
		slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(file, folder) })
}

// MayDefineTables reports whether a file's path suggests that it holds ORM models. [DefinesTables] decides by content.
func MayDefineTables(file string) bool {
	file = strings.ToLower(file)
	return path.Ext(file) == ".prisma" || ((filekind.IsSource(file) || strings.HasSuffix(file, ".orm.xml")) &&
		slices.ContainsFunc([]string{"model", "schema", "entit", "table", "context", "orm"},
			func(word string) bool { return strings.Contains(file, word) }))
}

// DefinesTables reports whether content declares tables to an ORM.
func DefinesTables(file, content string) bool {
	var signs []string
	switch strings.ToLower(path.Ext(file)) {
	case ".prisma":
		return true
	case ".xml":
		signs = []string{"<doctrine-mapping"}
	}
	if language := languages.For(file); language != nil {
		signs = language.TableMarks
	}
	return !filekind.IsTest(file) && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(content, sign) })
}
