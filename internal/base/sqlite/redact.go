package sqlite

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
)

// A Key is an argument by which rows are found again, such as a path or an id. Unlike a string, it is never redacted.
type Key string

// redacted returns ops without the secrets in their string arguments.
func (db *DB) redacted(ops []Op) []Op {
	if db.Redactor == nil {
		return ops
	}
	ops = slices.Clone(ops)
	for i := range ops {
		ops[i].Args = slices.Clone(ops[i].Args)
		for j, arg := range ops[i].Args {
			if text, ok := arg.(string); ok {
				ops[i].Args[j] = db.Redactor.Value(text)
			}
		}
	}
	return ops
}

// A Column selects stored texts for [DB.Revise].
type Column struct {
	Table, Name string

	// Where is a condition on the rows. It may be empty.
	Where string

	// Revise, if set, returns what to keep of a text. It is also given the value of the expression With, if there is one.
	Revise func(text, with string) string
	With   string
}

// Revise revises and redacts the texts in columns, in one transaction. [DB.Scrub] then erases the old ones from the files.
func (db *DB) Revise(columns ...Column) error {
	return db.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec("CREATE TEMP TABLE revised(old TEXT PRIMARY KEY, new TEXT)"); err != nil {
			return err
		}
		for _, column := range columns {
			if err := db.revise(tx, column); err != nil {
				return fmt.Errorf("revising %s.%s: %w", column.Table, column.Name, err)
			}
		}
		_, err := tx.Exec("DROP TABLE revised")
		return err
	})
}

func (db *DB) revise(tx *sql.Tx, c Column) error {
	where := c.Name + " != ''"
	if c.Where != "" {
		where += " AND (" + c.Where + ")"
	}
	ops := []Op{Do("DELETE FROM revised")}
	err := each(tx, func(rows *sql.Rows) error {
		var old, with string
		err := rows.Scan(&old, &with)
		text := old
		if c.Revise != nil {
			text = c.Revise(old, with)
		}
		if text = db.Redactor.Value(text); text != old {
			ops = append(ops, Do("INSERT OR IGNORE INTO revised VALUES(?, ?)", old, text))
		}
		return err
	}, fmt.Sprintf("SELECT DISTINCT %s, %s FROM %s WHERE %s", c.Name, cmp.Or(c.With, "''"), c.Table, where))
	if err != nil || len(ops) == 1 {
		return err
	}
	// In a unique column, two texts that differed only in a secret become one row.
	return apply(tx, append(ops, Do(fmt.Sprintf(
		"UPDATE OR REPLACE %[2]s SET %[1]s = (SELECT new FROM revised WHERE old = %[1]s) WHERE %[1]s IN (SELECT old FROM revised) AND %[3]s",
		c.Name, c.Table, where))))
}
