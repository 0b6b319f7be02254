// Package archive exports and imports the memory, in the format of Chainguard 6.x.
package archive

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/memory"
	"chainguard/internal/project"
)

type header struct {
	FormatVersion string              `json:"format_version"`
	ExportDate    string              `json:"export_date"`
	Collections   []memory.Collection `json:"collections"`
	Version       string              `json:"chainguard_version"`
}

type document struct {
	ID         string            `json:"id"`
	Content    string            `json:"content"`
	Collection memory.Collection `json:"collection"`
	Metadata   metadata          `json:"metadata"`
}

type metadata struct {
	Type      string   `json:"type,omitempty"`
	Name      string   `json:"name,omitempty"`
	Scope     string   `json:"scope,omitempty"`
	Path      string   `json:"path,omitempty"`
	Files     []string `json:"files,omitempty"`
	Signature string   `json:"signature,omitempty"`
	LineStart any      `json:"line_start,omitempty"`
	LineEnd   any      `json:"line_end,omitempty"`
	UpdatedAt string   `json:"updated_at"`
}

// detectedID is the id of the architecture document, which every index generates for itself.
const detectedID = "arch:detected"

// localTime is the time format of Chainguard 6.x, which has no zone. Our exports use RFC 3339.
const localTime = "2006-01-02T15:04:05.999999"

// time returns the update time, or the zero time if there is none.
func (m metadata) time() (time.Time, error) {
	if m.UpdatedAt == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, localTime, time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, m.UpdatedAt, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("updated_at is %.40q, not a time such as 2026-01-15T09:30:00", m.UpdatedAt)
}

func (d document) check() error {
	_, err := d.Metadata.time()
	return cmp.Or(err, d.note().Check())
}

func (d document) note() memory.Note {
	m := d.Metadata
	at, _ := m.time() // check reports this error
	if m.Files == nil {
		m.Files = []string{m.Path}
	}
	// Drop paths that point outside the project.
	files := slices.DeleteFunc(m.Files, func(file string) bool { return !filepath.IsLocal(file) })
	return memory.Note{ID: d.ID, Collection: d.Collection, Kind: m.Type, Title: cmp.Or(m.Name, m.Scope),
		Text: d.Content, Files: files, At: at}
}

func dir(p *project.Project) string { return filepath.Join(p.Tree.StateDir, "exports") }

// A File is an export on the disk.
type File struct {
	Path     string `json:"path"`
	Bytes    int64  `json:"bytes"`
	Modified string `json:"modified"`
}

// List returns the export files, newest first. It looks in the project's exports folder,
// in CHAINGUARD_HOME/exports and in the folder of Chainguard 6.x.
func List(p *project.Project) []File {
	folders := []string{dir(p), filepath.Join(p.Home, "exports")}
	if user, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(user, ".chainguard", "exports"))
	}
	files := []File{}
	for _, folder := range slices.Compact(folders) {
		entries, _ := os.ReadDir(folder) // most do not exist
		for _, entry := range entries {
			extension := filepath.Ext(strings.TrimSuffix(entry.Name(), ".gz"))
			if info, err := entry.Info(); err == nil && !info.IsDir() && (extension == ".json" || extension == ".jsonl") {
				files = append(files, File{filepath.Join(folder, entry.Name()), info.Size(), info.ModTime().Format(time.DateTime)})
			}
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(b.Modified, a.Modified) })
	return files
}
