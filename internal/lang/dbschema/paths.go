package dbschema

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/filekind"
)

// IsSQL reports whether a file holds nothing but SQL.
func IsSQL(file string) bool { return strings.EqualFold(path.Ext(file), ".sql") }

// IsMigration reports whether a slash-separated path lies where migration tools keep their steps.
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

// MayDefineTables reports whether a file is named or placed as the models of an
// ORM are. Only DefinesTables can tell.
func MayDefineTables(file string) bool {
	file = strings.ToLower(file)
	return path.Ext(file) == ".prisma" || (filekind.IsSource(file) || strings.HasSuffix(file, ".orm.xml")) &&
		slices.ContainsFunc([]string{"model", "schema", "entit", "table", "context", "orm"}, func(word string) bool { return strings.Contains(file, word) })
}

// DefinesTables reports whether content declares tables to an ORM.
func DefinesTables(file, content string) bool {
	var signs []string
	switch strings.ToLower(path.Ext(file)) {
	case ".prisma":
		return true
	case ".py":
		signs = []string{"models.Model)", "__tablename__", "db.Model)", "table=True", "mapped_column(", "sa.Table("}
	case ".ts", ".js", ".mts", ".mjs", ".cts", ".cjs":
		signs = []string{"pgTable(", "mysqlTable(", "sqliteTable(", "@Entity(", "new EntitySchema", "sequelize.define(", "DataTypes."}
	case ".php":
		signs = []string{`ORM\Entity`, `ORM\Column`}
	case ".xml":
		signs = []string{"<doctrine-mapping"}
	case ".cs":
		signs = []string{"DbSet<", "IEntityTypeConfiguration<", "[Table("}
	case ".go":
		signs = []string{`gorm:"`, "gorm.Model", "ent.Schema", "bun.BaseModel"}
	case ".rs":
		signs = []string{"table! {", "DeriveEntityModel"}
	case ".rb":
		signs = []string{"ActiveRecord::Schema"}
	}
	return !filekind.IsTest(file) && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(content, sign) })
}
