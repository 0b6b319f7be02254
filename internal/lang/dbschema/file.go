package dbschema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
)

const (
	maxFileSize = 256 << 20

	// maxAge is the age at which a snapshot counts as stale.
	maxAge = 30 * 24 * time.Hour
)

// snapshotPath returns the path of the snapshot file. The file has a header line and then one line for each table. A
// table's line starts with its quoted schema and name, so that a hook can decode only the tables that it needs.
func snapshotPath(stateDir string) string { return filepath.Join(stateDir, "db", "schema") }

// markPath returns the path of the file that holds the time of the last migration. Saving a snapshot
// does not remove it, because the schema may have been read before that migration.
func markPath(stateDir string) string { return filepath.Join(stateDir, "db", "migrated") }

// Exists reports whether the project has a snapshot, at the cost of one system call.
func Exists(stateDir string) bool {
	return stateDir != "" && textfile.Exists(snapshotPath(stateDir))
}

// Save replaces the project's snapshot.
func (s *Snapshot) Save(stateDir string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	header := *s
	header.Tables = nil
	err := encoder.Encode(header)
	for _, t := range s.Tables {
		fmt.Fprintf(&text, "%q\t%q\t", t.Schema, t.Name)
		err = errors.Join(err, encoder.Encode(t))
	}
	if err != nil {
		return err
	}
	return textfile.Write(snapshotPath(stateDir), text.Bytes(), 0o600)
}

// Load reads the project's snapshot. If wanted is not nil, the tables that it rejects are loaded with only their names.
func Load(stateDir string, wanted func(name string) bool) (*Snapshot, error) {
	raw, err := textfile.ReadRaw(snapshotPath(stateDir), maxFileSize)
	if err != nil {
		return nil, err
	}
	header, rest, _ := strings.Cut(string(raw), "\n")
	s := &Snapshot{}
	err = json.Unmarshal([]byte(header), s)
	for line := range strings.Lines(rest) {
		t, lineErr := decodeTable(line, wanted)
		if err = errors.Join(err, lineErr); err != nil {
			break
		}
		s.Tables = append(s.Tables, t)
	}
	if err != nil {
		return nil, fmt.Errorf("the schema snapshot is damaged; `chainguard db schema --refresh` replaces it (%w)", err)
	}
	s.Stale = !timeIn(markPath(stateDir)).Before(s.Taken) || time.Since(s.Taken) > maxAge
	return s, nil
}

func decodeTable(line string, wanted func(name string) bool) (*Table, error) {
	quotedSchema, line, _ := strings.Cut(line, "\t")
	quotedName, details, _ := strings.Cut(line, "\t")
	schema, schemaErr := strconv.Unquote(quotedSchema)
	name, nameErr := strconv.Unquote(quotedName)
	t := &Table{Schema: schema, Name: name}
	if err := errors.Join(schemaErr, nameErr); err != nil || (wanted != nil && !wanted(name)) {
		return t, err
	}
	return t, json.Unmarshal([]byte(details), t)
}

// MarkStale records that the database schema may have just changed.
func MarkStale(stateDir string) error { return writeNow(markPath(stateDir)) }

// ConnectionPath is the file that holds the project's saved connection.
func ConnectionPath(stateDir string) string { return filepath.Join(stateDir, "db", "connection.json") }

// HasConnection reports whether a connection is saved.
func HasConnection(stateDir string) bool { return textfile.Exists(ConnectionPath(stateDir)) }

// ClaimReread reports whether it is time to try to read a stale schema again, and notes the attempt.
// It is once after each migration, and then once a minute.
func ClaimReread(stateDir string) bool {
	attempt := filepath.Join(stateDir, "db", "attempted")
	if last := timeIn(attempt); last.After(timeIn(markPath(stateDir))) && time.Since(last).Abs() < time.Minute {
		return false
	}
	return writeNow(attempt) == nil
}

func timeIn(path string) time.Time {
	text, _ := os.ReadFile(path)
	at, _ := time.Parse(time.RFC3339Nano, string(text))
	return at
}

func writeNow(path string) error {
	return textfile.Write(path, []byte(time.Now().Format(time.RFC3339Nano)), 0o600)
}

// Remove deletes the snapshot, if there is one.
func Remove(stateDir string) error { return textfile.Remove(snapshotPath(stateDir)) }
