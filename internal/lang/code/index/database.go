package index

import (
	"database/sql"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/lang/code"
)

const schema = `
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL);
CREATE TABLE names (key TEXT NOT NULL, file INTEGER NOT NULL, PRIMARY KEY (key, file)) WITHOUT ROWID;
CREATE INDEX names_by_file ON names (file);
CREATE TABLE built (id INTEGER PRIMARY KEY, version TEXT NOT NULL);`

func (p *Project) openIndex() {
	if p.names.opened {
		return
	}
	p.names.opened = true
	p.names.unsaved = map[string][]string{}
	p.names.answers = map[string][]string{}
	p.names.matches = map[search][]*code.Def{}
	if p.Workspace.CacheDir == "" {
		return
	}
	db, err := sqlite.OpenCache(filepath.Join(p.Workspace.CacheDir, "names-"+p.extractor.Language.ID()+".db"), []string{schema})
	if err != nil {
		return
	}
	var version string
	p.names.db = db
	p.names.built = db.QueryRow(`SELECT version FROM built`).Scan(&version) == nil && version == p.version
}

func (p *Project) savedLeads(key string) []string {
	return p.list(`SELECT CAST(group_concat(path, char(0)) AS BLOB) FROM names JOIN files ON id = file WHERE key = ?`, key)
}

func (p *Project) savedStamps() map[string]string {
	rows := p.list(`SELECT CAST(group_concat(stamp || ' ' || path, char(0)) AS BLOB) FROM files`)
	stamps := make(map[string]string, len(rows))
	for _, row := range rows {
		stamp, path, _ := strings.Cut(row, " ")
		stamps[path] = stamp
	}
	return stamps
}

// list runs a query that joins its rows into one text, which the driver hands over
// much faster. An error fails the project, since a lost row could make a name seem missing.
func (p *Project) list(query string, args ...any) []string {
	if p.names.db == nil {
		return nil
	}
	var joined []byte
	p.Fail(p.names.db.Each(func(rows *sql.Rows) error { return rows.Scan(&joined) }, query, args...))
	return strings.FieldsFunc(string(joined), func(r rune) bool { return r == 0 })
}

func (p *Project) save(batch []*record, complete bool) error {
	tx, err := p.names.db.Begin()
	if err != nil {
		return err
	}
	for _, file := range batch {
		if err := saveRecord(tx, file); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	if complete {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO built VALUES (1, ?)`, p.version); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return tx.Commit()
}

func saveRecord(tx *sql.Tx, file *record) error {
	if _, err := tx.Exec(`DELETE FROM names WHERE file = (SELECT id FROM files WHERE path = ?)`, file.path); err != nil {
		return err
	}
	if file.stamp == "" {
		_, err := tx.Exec(`DELETE FROM files WHERE path = ?`, file.path)
		return err
	}
	var id int64
	err := tx.QueryRow(`INSERT INTO files (path, stamp) VALUES (?, ?)
		ON CONFLICT (path) DO UPDATE SET stamp = excluded.stamp RETURNING id`, file.path, file.stamp).Scan(&id)
	if err != nil {
		return err
	}
	keys, err := json.Marshal(file.keys)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT OR IGNORE INTO names SELECT value, ? FROM json_each(?)`, id, string(keys))
	return err
}
