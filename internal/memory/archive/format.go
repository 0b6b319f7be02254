// Package archive exports and imports the memory, in the format of Chainguard 6.x.
package archive

import (
	"cmp"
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
	LineStart int      `json:"line_start,omitempty"`
	LineEnd   int      `json:"line_end,omitempty"`
	UpdatedAt string   `json:"updated_at"`
}

// detectedID is the document that every index works out for itself.
const detectedID = "arch:detected"

// localTime is how 6.x writes a time. Ours have a zone.
const localTime = "2006-01-02T15:04:05.999999"

func (d document) note() memory.Note {
	m := d.Metadata
	at, err := time.Parse(time.RFC3339, m.UpdatedAt)
	if err != nil {
		at, _ = time.ParseInLocation(localTime, m.UpdatedAt, time.Local) // without a time, it is new
	}
	if m.Files == nil {
		m.Files = []string{m.Path}
	}
	// A path from outside must not lead outside.
	files := slices.DeleteFunc(m.Files, func(file string) bool { return !filepath.IsLocal(file) })
	return memory.Note{ID: d.ID, Collection: d.Collection, Kind: m.Type, Title: cmp.Or(m.Name, m.Scope), Text: d.Content, Files: files, At: at}
}

func dir(p *project.Project) string { return filepath.Join(p.StateDir, "exports") }

// A File is an export on the disk.
type File struct {
	Path     string `json:"path"`
	Bytes    int64  `json:"bytes"`
	Modified string `json:"modified"`
}

// List returns the project's exports, those in the home's folder "exports" and those of Chainguard 6.x, the latest first.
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
