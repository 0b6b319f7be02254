package archive

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/version"
	"chainguard/internal/base/words"
	"chainguard/internal/memory"
	"chainguard/internal/project"
)

// ExportOptions configure an export. The zero value writes all collections as JSON to the project's exports folder.
type ExportOptions struct {
	Path        string
	Lines       bool // JSONL
	Compress    bool
	Collections []memory.Collection

	// Vector, if set, returns the embedding of a document's gist, or nil.
	Vector func(gist string) memory.Vector

	// notesOnly leaves out what the index can rebuild.
	notesOnly bool
}

// Exported describes what an export wrote.
type Exported struct {
	Path      string `json:"path"`
	Documents int    `json:"documents"`
	Vectors   int    `json:"vectors"`
}

// Text returns a one-line summary of the export.
func (e Exported) Text() string {
	text := "Exported " + words.Count(e.Documents, "document")
	if e.Vectors > 0 {
		text += " with " + words.Count(e.Vectors, "vector")
	}
	return text + " to " + e.Path
}

// Export writes the memory to a file, atomically.
func Export(ctx context.Context, p *project.Project, o ExportOptions) (Exported, error) {
	for _, collection := range o.Collections {
		if err := collection.Check(); err != nil {
			return Exported{}, err
		}
	}
	if len(o.Collections) == 0 {
		o.Collections = memory.Collections()
	}
	e := &exporter{ExportOptions: o, ctx: ctx, redactor: p.Redactor(),
		done: Exported{Path: cmp.Or(o.Path, o.defaultPath(p))}}
	if err := checkReplaceable(ctx, e.done.Path); err != nil {
		return Exported{}, err
	}
	if err := os.MkdirAll(filepath.Dir(e.done.Path), 0o700); err != nil {
		return Exported{}, err
	}
	draft, err := os.CreateTemp(filepath.Dir(e.done.Path), ".export-*"+textfile.TempSuffix)
	if err != nil {
		return Exported{}, err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(e.writeTo(draft, p), draft.Sync(), draft.Close()); err != nil {
		return Exported{}, err
	}
	return e.done, platform.Rename(draft.Name(), e.done.Path)
}

// checkReplaceable returns an error unless path is missing, empty or an earlier export, so
// that a mistyped name cannot destroy another file.
func checkReplaceable(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil || (info.Mode().IsRegular() && info.Size() == 0) {
		return nil // any other problem is reported when the file is written
	}
	isExport := false
	err = scan(ctx, path, func(h header) { isExport = isExport || h.FormatVersion != "" }, document.check)
	if err != nil || !isExport {
		return cmp.Or(ctx.Err(), fmt.Errorf("%s exists and is not an export, so it was left alone; name another file", path))
	}
	return nil
}

func (o ExportOptions) defaultPath(p *project.Project) string {
	name := fmt.Sprintf("memory_export_%s_%s.json", time.Now().Format("20060102_150405"), strings.ToLower(rand.Text()[:4]))
	if o.Lines {
		name += "l"
	}
	if o.Compress {
		name += ".gz"
	}
	return filepath.Join(dir(p), name)
}

type exporter struct {
	ExportOptions
	ctx      context.Context
	out      *bufio.Writer
	redactor *redact.Redactor
	done     Exported
}

// writeTo writes the export. It does not check each write, because Flush reports the first error.
func (e *exporter) writeTo(file io.Writer, p *project.Project) (err error) {
	if e.Compress {
		packer := gzip.NewWriter(file)
		defer func() { err = errors.Join(err, packer.Close()) }()
		file = packer
	}
	e.out = bufio.NewWriter(file)
	head, _ := json.Marshal(header{"1.0", time.Now().Format(localTime), e.Collections, version.Number}) // strings always marshal
	if e.Lines {
		fmt.Fprintf(e.out, `{"_metadata":%s}`, head)
	} else {
		fmt.Fprintf(e.out, `{"documents":[`)
	}
	if err := errors.Join(memory.EachNote(p, "", e.note), e.index(p)); err != nil {
		return err
	}
	if !e.Lines {
		fmt.Fprintf(e.out, "\n],\"metadata\":%s,\"total_documents\":%d}}", head[:len(head)-1], e.done.Documents)
	}
	fmt.Fprintln(e.out)
	return e.out.Flush()
}

func (e *exporter) note(n memory.Note) error {
	source := n.Source()
	return e.write(document{n.ID, n.Text, n.Collection,
		metadata{Type: n.Kind, Name: n.Title, Path: source.Path, Files: n.Files, UpdatedAt: n.At.Format(time.RFC3339Nano)}},
		source.Parts[0].Gist(source.Path))
}

func (e *exporter) index(p *project.Project) error {
	if e.notesOnly || !memory.HasIndex(p) {
		return nil
	}
	x, err := memory.Open(p)
	if err != nil {
		return err
	}
	defer x.Close()
	return x.Each("", func(source memory.Stored) error {
		if memory.IsNote(source.Key) || (memory.IsFile(source.Key) && memory.HoldsSecrets(p, source.Path)) {
			return nil
		}
		for i, d := range source.Documents {
			id := fmt.Sprintf("%s#%d", source.Path, i)
			if !memory.IsFile(source.Key) {
				id = detectedID
			}
			content := cmp.Or(strings.TrimSpace(d.Signature+"\n"+d.Summary), d.Name, source.Path)
			err := e.write(document{id, content, d.Collection, metadata{Name: d.Name, Path: source.Path, Signature: d.Signature,
				LineStart: d.StartLine, LineEnd: d.EndLine, UpdatedAt: time.UnixMilli(source.Changed).Format(time.RFC3339)}},
				d.Gist(source.Path))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *exporter) write(d document, gist string) error {
	if !slices.Contains(e.Collections, d.Collection) {
		return nil
	}
	whole := struct {
		document
		Embedding []float32 `json:"embedding,omitempty"`
	}{document: d}
	if e.Vector != nil {
		if whole.Embedding = e.Vector(gist).Unit(); len(whole.Embedding) > 0 {
			e.done.Vectors++
		}
	}
	encoded, err := json.Marshal(whole)
	if err != nil {
		return err
	}
	if !e.Lines && e.done.Documents > 0 {
		fmt.Fprint(e.out, ",")
	}
	fmt.Fprintf(e.out, "\n%s", e.redactor.Value(string(encoded)))
	e.done.Documents++
	return e.ctx.Err()
}
