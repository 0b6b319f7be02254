package memory

import (
	"crypto/rand"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

// The index's file name is derived from indexSchema, so change the comment in it when the encoding of a column changes.
const indexSchema = `/* encoding 2 */
CREATE TABLE facts(key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE sources(id INTEGER PRIMARY KEY, key TEXT UNIQUE, path TEXT, stamp TEXT, version TEXT, changed INTEGER, size INTEGER, counts TEXT);
CREATE TABLE documents(source INTEGER PRIMARY KEY, lines TEXT);
CREATE TABLE postings(slot INTEGER PRIMARY KEY, terms BLOB);
CREATE TABLE dead(source INTEGER PRIMARY KEY);
CREATE TABLE centres(source INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE vectors(source INTEGER PRIMARY KEY, vectors BLOB)`

// The slot of a postings row has the term bucket in its high bits, and the segment in its
// low segmentBits. A segment is the batch that wrote the row.
const segmentBits = 24

// An Index is the search index of one worktree. It allows any number of readers, but only
// one caller at a time may call Store or Compact.
type Index struct {
	db      *sqlite.DB
	project *project.Project
}

const indexFolder = "memory"

// Dir returns the folder of a worktree's index and its lock files.
func Dir(p *project.Project) string { return filepath.Join(p.CacheDir(p.Tree), indexFolder) }

// HasIndex reports whether an index exists, complete or not.
func HasIndex(p *project.Project) bool { return textfile.Exists(Dir(p)) }

// Open opens or creates the index. It waits only briefly for a database lock, so hooks may call it.
func Open(p *project.Project) (*Index, error) { return openIn(p, Dir(p)) }

func openIn(p *project.Project, dir string) (*Index, error) {
	open := sqlite.OpenCache
	if p.Tree.ReadOnly {
		open = func(path string, schema []string) (*sqlite.DB, error) {
			return sqlite.OpenReadOnly(sqlite.CachePath(path, schema), schema)
		}
	}
	db, err := open(filepath.Join(dir, "index.db"), []string{indexSchema})
	if err != nil {
		return nil, err
	}
	return &Index{db: db, project: p}, nil
}

// OpenToWrite is like [Open], but waits up to 15 seconds for a database lock.
func OpenToWrite(p *project.Project) (*Index, error) { return openToWrite(p, Dir(p)) }

func openToWrite(p *project.Project, dir string) (*Index, error) {
	x, err := openIn(p, dir)
	if err == nil {
		_, _ = x.db.Exec("PRAGMA busy_timeout=15000") // if this fails, the next statement will too
	}
	return x, err
}

// Close releases the index.
func (x *Index) Close() { _ = x.db.Close() }

// The keys of the facts that this package stores. Callers may store other keys too.
const (
	generationFact = "generation"
	lastSourceFact = "last source"
	liveFact       = "live sources"
	segmentsFact   = "segments"
)

// Facts are key-value metadata about the index.
type Facts map[string]string

func (f Facts) number(key string) int {
	n, _ := strconv.Atoi(f[key])
	return n
}

// Generation returns a value that changes whenever search results might.
func (f Facts) Generation() string { return f[generationFact] }

// Facts reads all facts.
func (x *Index) Facts() (Facts, error) {
	facts := Facts{}
	return facts, x.db.Each(func(rows *sql.Rows) error {
		var key, value string
		err := rows.Scan(&key, &value)
		facts[key] = value
		return err
	}, "SELECT key, value FROM facts")
}

// SetFacts stores the given facts in one transaction. Other facts are unchanged.
func (x *Index) SetFacts(facts Facts) error {
	var ops []sqlite.Op
	for key, value := range facts {
		ops = append(ops, setFact(key, value))
	}
	return x.db.WriteNow(ops...)
}

func setFact(key string, value any) sqlite.Op {
	return sqlite.Do("INSERT OR REPLACE INTO facts VALUES(?, ?)", key, value)
}

func newGeneration() sqlite.Op { return setFact(generationFact, rand.Text()) }

// jsonList encodes values as one SQL argument for json_each.
func jsonList[Value string | int](values []Value) string {
	encoded, _ := json.Marshal(append([]Value{}, values...)) // strings and numbers always marshal
	return string(encoded)
}

// Known returns the stamps and versions of the sources with the given keys, or of all sources if keys is nil.
func (x *Index) Known(keys []string) (map[string]Source, error) {
	query := "SELECT key, stamp, version FROM sources"
	args := []any{}
	if keys != nil {
		query += " WHERE key IN (SELECT value FROM json_each(?))"
		args = []any{jsonList(keys)}
	}
	known := map[string]Source{}
	return known, x.db.Each(func(rows *sql.Rows) error {
		var source Source
		err := rows.Scan(&source.Key, &source.Stamp, &source.Version)
		known[source.Key] = source
		return err
	}, query, args...)
}

// A Batch is a set of changes that Store applies in one transaction.
type Batch struct {
	Entries []Entry

	// Touched are sources that have a new stamp but the same content.
	Touched []Source

	Removed []string
}

// Store applies a batch. Postings of replaced sources stay, marked dead, until Compact.
func (x *Index) Store(batch Batch) error {
	facts, err := x.Facts()
	if err != nil {
		return err
	}
	var ops []sqlite.Op
	for _, source := range batch.Touched {
		ops = append(ops, sqlite.Do("UPDATE sources SET stamp = ?, changed = ? WHERE key = ?", source.Stamp, source.Changed, source.Key))
	}
	gone := batch.Removed
	for _, entry := range batch.Entries {
		gone = append(gone, entry.source.Key)
	}
	if len(gone) == 0 {
		return x.db.WriteNow(ops...)
	}
	const ofGone = " IN (SELECT id FROM sources WHERE key IN (SELECT value FROM json_each(?)))"
	keys := jsonList(gone)
	for _, statement := range []string{"INSERT INTO dead SELECT source FROM documents WHERE source", "DELETE FROM documents WHERE source",
		"DELETE FROM centres WHERE source", "DELETE FROM vectors WHERE source", "DELETE FROM sources WHERE id"} {
		ops = append(ops, sqlite.Do(statement+ofGone, keys))
	}
	id := facts.number(lastSourceFact)
	lists := map[string]*[]byte{}
	for _, entry := range batch.Entries {
		id++
		ops = append(ops, entry.rows(id)...)
		for i, term := range entry.terms {
			list := lists[term]
			if list == nil {
				list = new([]byte)
				lists[term] = list
			}
			*list = appendText(binary.LittleEndian.AppendUint32(*list, uint32(id)), entry.postings[i])
		}
	}
	segment := facts.number(segmentsFact) + 1
	ops = append(ops, postingRows(lists, segment)...)
	return x.db.WriteNow(append(ops, setFact(lastSourceFact, id), setFact(segmentsFact, segment), newGeneration(),
		sqlite.Do("INSERT OR REPLACE INTO facts SELECT ?, count(*) FROM sources WHERE size > 0", liveFact))...)
}

func (e Entry) rows(id int) []sqlite.Op {
	counts, _ := json.Marshal(e.counts) // a map of numbers always marshals
	s := e.source
	ops := []sqlite.Op{sqlite.Do("INSERT INTO sources VALUES(?, ?, ?, ?, ?, ?, ?, ?)",
		id, s.Key, s.Path, s.Stamp, s.Version, s.Changed, strings.Count(e.documents, "\n"), string(counts))}
	if e.documents != "" {
		ops = append(ops, sqlite.Do("INSERT INTO documents VALUES(?, ?)", id, e.documents))
	}
	return ops
}

func postingRows(lists map[string]*[]byte, segment int) []sqlite.Op {
	var rows [buckets][]byte
	for term, list := range lists {
		row := &rows[bucketOf(term)]
		*row = appendText(appendText(*row, term), *list)
	}
	var ops []sqlite.Op
	for bucket, row := range rows {
		if row != nil {
			ops = append(ops, sqlite.Do("INSERT INTO postings VALUES(?, ?)", int64(bucket)<<segmentBits|int64(segment), row))
		}
	}
	return ops
}

func (x *Index) dead() (map[int]bool, error) {
	dead := map[int]bool{}
	return dead, x.db.Each(func(rows *sql.Rows) error {
		var source int
		err := rows.Scan(&source)
		dead[source] = true
		return err
	}, "SELECT source FROM dead")
}

// Invalidate marks every source as changed, so that the next refresh reads it again.
func (x *Index) Invalidate() error {
	return x.db.WriteNow(sqlite.Do("UPDATE sources SET stamp = '', version = ''"))
}

// Above either of these limits, compacting saves more time in queries than it costs.
const (
	maxSegments = 16
	maxDead     = 300
)

// Compact merges the segments and drops dead postings, if a limit is exceeded or force is set. The
// index is valid after every step, so the process may be killed at any time.
func (x *Index) Compact(force bool) error {
	facts, err := x.Facts()
	if err != nil {
		return err
	}
	dead, err := x.dead()
	if err != nil || (!force && facts.number(segmentsFact) <= maxSegments && len(dead) <= maxDead) {
		return err
	}
	const step = 32 << segmentBits
	for first := int64(0); first < buckets<<segmentBits; first += step {
		lists := map[string]*[]byte{}
		err := x.db.Each(func(rows *sql.Rows) error {
			var row sql.RawBytes
			err := rows.Scan(&row)
			mergeRow(lists, row, dead)
			return err
		}, "SELECT terms FROM postings WHERE slot >= ? AND slot < ?", first, first+step)
		if err != nil {
			return err
		}
		drop := sqlite.Do("DELETE FROM postings WHERE slot >= ? AND slot < ?", first, first+step)
		if err := x.db.WriteNow(append([]sqlite.Op{drop}, postingRows(lists, 0)...)...); err != nil {
			return err
		}
	}
	return x.db.WriteNow(sqlite.Do("DELETE FROM dead"), setFact(segmentsFact, 0))
}

func mergeRow(lists map[string]*[]byte, row []byte, dead map[int]bool) {
	for term, list := range termsIn(row) {
		merged := lists[string(term)]
		for source, posting := range postingsIn(list) {
			if dead[source] {
				continue
			}
			if merged == nil {
				merged = new([]byte)
				lists[string(term)] = merged
			}
			*merged = appendText(binary.LittleEndian.AppendUint32(*merged, uint32(source)), posting)
		}
	}
}

// Counts holds the size of the index.
type Counts struct {
	Files     int                `json:"files"`
	Documents map[Collection]int `json:"documents"`

	// Unembedded is how many files and notes have no vectors yet.
	Unembedded int `json:"unembedded"`
}

// NoCounts returns the counts of an empty index.
func NoCounts() Counts {
	counts := Counts{Documents: map[Collection]int{}}
	for _, collection := range Collections() {
		counts.Documents[collection] = 0
	}
	return counts
}

// Counts counts the files and documents in the index.
func (x *Index) Counts() (Counts, error) {
	counts := NoCounts()
	err := x.db.Each(func(rows *sql.Rows) error { return rows.Scan(&counts.Files, &counts.Unembedded) },
		"SELECT count(*) FILTER (WHERE key NOT GLOB '/*'), count(*) - (SELECT count(*) FROM centres) FROM sources WHERE size > 0")
	if err != nil {
		return counts, err
	}
	return counts, x.db.Each(func(rows *sql.Rows) error {
		var collection Collection
		var n int
		err := rows.Scan(&collection, &n)
		counts.Documents[collection] = n
		return err
	}, "SELECT each.key, sum(each.value) FROM sources, json_each(counts) AS each GROUP BY 1")
}

// A Stored is a source and its documents, as read from the index.
type Stored struct {
	ID        int
	Key, Path string
	Changed   int64
	Documents []Document
}

func (x *Index) eachStored(visit func(Stored) error, condition string, args ...any) error {
	return x.db.Each(func(rows *sql.Rows) error {
		var stored Stored
		var lines string
		if err := rows.Scan(&stored.ID, &stored.Key, &stored.Path, &stored.Changed, &lines); err != nil {
			return err
		}
		stored.Documents = decodeDocuments(lines)
		return visit(stored)
	}, "SELECT id, key, path, changed, lines FROM sources JOIN documents ON source = id WHERE "+condition, args...)
}

// Each visits the source with the given key, or all sources if key is "". visit must not use the index.
func (x *Index) Each(key string, visit func(Stored) error) error {
	if key == "" {
		return x.eachStored(visit, "true ORDER BY key")
	}
	return x.eachStored(visit, "key = ?", key)
}
