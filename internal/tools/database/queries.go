package database

import "chainguard/internal/lang/dbschema"

func catalogueOf(engine dbschema.Engine) catalogue {
	switch engine {
	case dbschema.Postgres:
		return postgresCatalogue
	case dbschema.MySQL:
		return mysqlCatalogue
	}
	return sqliteCatalogue
}

const postgresTables = `WITH t AS (SELECT c.oid, n.nspname, c.relname, c.relkind, c.reltype
	FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema')
	SELECT t.nspname, t.relname, `

// pg_catalog, unlike information_schema, shows every column whatever the user's rights.
// A function of a table's row can be written as its column, so that table is partial.
var postgresCatalogue = catalogue{
	searchPath: `SELECT unnest(current_schemas(false))`,
	tables: postgresTables + `(t.relkind IN ('v', 'm'))::int,
		(t.reltype IN (SELECT proargtypes[0] FROM pg_catalog.pg_proc WHERE pronargs > 0))::int FROM t`,
	columns: postgresTables + `a.attname, format_type(a.atttypid, a.atttypmod), (NOT a.attnotnull)::int, pg_get_expr(d.adbin, d.adrelid),
		CASE WHEN a.attidentity <> '' THEN 'identity' WHEN a.attgenerated <> '' THEN 'generated' END,
		(SELECT string_agg('''' || replace(e.enumlabel, '''', '''''') || '''', ',' ORDER BY e.enumsortorder)
			FROM pg_catalog.pg_enum e WHERE e.enumtypid IN (y.oid, y.typelem, y.typbasetype))
		FROM t JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
		JOIN pg_catalog.pg_type y ON y.oid = a.atttypid
		LEFT JOIN pg_catalog.pg_attrdef d ON d.adrelid = t.oid AND d.adnum = a.attnum ORDER BY t.oid, a.attnum`,
	indexes: postgresTables + `c.relname, i.indisunique::int, i.indisprimary::int, coalesce(a.attname::text, pg_get_indexdef(i.indexrelid, k.n::int, true))
		FROM t JOIN pg_catalog.pg_index i ON i.indrelid = t.oid JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
		CROSS JOIN unnest(i.indkey::int2[]) WITH ORDINALITY k(attnum, n)
		LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = k.attnum
		WHERE k.n <= i.indnkeyatts ORDER BY t.oid, NOT i.indisprimary, c.relname, k.n`,
	foreignKeys: postgresTables + `f.conname, a.attname, n.nspname, o.relname, b.attname,
		CASE f.confdeltype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' WHEN 'r' THEN 'RESTRICT' END
		FROM t JOIN pg_catalog.pg_constraint f ON f.conrelid = t.oid AND f.contype = 'f'
		JOIN pg_catalog.pg_class o ON o.oid = f.confrelid JOIN pg_catalog.pg_namespace n ON n.oid = o.relnamespace
		CROSS JOIN unnest(f.conkey, f.confkey) WITH ORDINALITY k(own, other, n)
		JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = k.own
		JOIN pg_catalog.pg_attribute b ON b.attrelid = o.oid AND b.attnum = k.other ORDER BY t.oid, f.conname, k.n`,
}

// A user with rights on single columns is shown only those, so such a table is partial.
// MariaDB joins these views row by row, so the one join is written as a sort.
var mysqlCatalogue = catalogue{
	searchPath: `SELECT DATABASE()`,
	tables: `SELECT DATABASE(), table_name, table_type = 'VIEW',
		table_name IN (SELECT table_name FROM information_schema.column_privileges WHERE table_schema = DATABASE())
		FROM information_schema.tables WHERE table_schema = DATABASE()`,
	columns: `SELECT DATABASE(), table_name, column_name, IF(data_type IN ('enum', 'set'), data_type, column_type), is_nullable = 'YES',
		column_default, extra, IF(data_type IN ('enum', 'set'), column_type, '')
		FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY ordinal_position`,
	indexes: `SELECT DATABASE(), table_name, index_name, non_unique = 0, index_name = 'PRIMARY', column_name
		FROM information_schema.statistics WHERE table_schema = DATABASE() ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index`,
	foreignKeys: `SELECT DATABASE(), owner, name, own, other_schema, other_table, other, on_delete FROM (
		SELECT owner, name, own, other_schema, other_table, other, n, MAX(rule) OVER (PARTITION BY owner, name) AS on_delete FROM (
			SELECT table_name AS owner, constraint_name AS name, column_name AS own, referenced_table_schema AS other_schema,
				referenced_table_name AS other_table, referenced_column_name AS other, ordinal_position AS n, NULL AS rule
			FROM information_schema.key_column_usage WHERE table_schema = DATABASE() AND referenced_table_name IS NOT NULL
			UNION ALL SELECT table_name, constraint_name, NULL, NULL, NULL, NULL, 0, delete_rule
			FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()) parts) ruled
		WHERE n > 0 ORDER BY name, n`,
}

const sqliteColumns = `SELECT 'main', m.name, c.name, c.type, NOT (c."notnull" OR c.pk AND upper(c.type) = 'INTEGER'), c.dflt_value,
	CASE WHEN c.hidden = 1 THEN 'hidden' WHEN c.hidden > 1 THEN 'generated' END, ''
	FROM sqlite_schema m CROSS JOIN pragma_table_xinfo(m.name) c WHERE m.type IN ('table', 'view') AND `

const sqliteStored = `m.type = 'table' AND m.rootpage > 0`

// Views and virtual tables have no root page; readDerived adds their columns.
var sqliteCatalogue = catalogue{
	searchPath: `SELECT 'main'`,
	tables:     `SELECT 'main', name, type = 'view', 0 FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'`,
	columns:    sqliteColumns + `m.rootpage > 0 ORDER BY m.name, c.cid`,
	indexes: `SELECT 'main', m.name, 'primary', 1, 1, c.name, c.pk FROM sqlite_schema m CROSS JOIN pragma_table_info(m.name) c WHERE ` + sqliteStored + ` AND c.pk
		UNION ALL SELECT 'main', m.name, i.name, i."unique", 0, c.name, c.seqno
		FROM sqlite_schema m CROSS JOIN pragma_index_list(m.name) i CROSS JOIN pragma_index_info(i.name) c
		WHERE ` + sqliteStored + ` AND i.origin <> 'pk' ORDER BY 5 DESC, 3, 7`,
	foreignKeys: `SELECT 'main', m.name, f.id, f."from", 'main', f."table",
		coalesce(f."to", (SELECT name FROM pragma_table_info(f."table") WHERE pk = f.seq + 1)), f.on_delete
		FROM sqlite_schema m CROSS JOIN pragma_foreign_key_list(m.name) f WHERE ` + sqliteStored + ` ORDER BY m.name, f.id, f.seq`,
}
