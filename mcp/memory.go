package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/memory"
	"chainguard/internal/memory/archive"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/task"
)

func memoryTools() []tool {
	return []tool{
		define("chainguard_memory_query", reads,
			"Find this project's code and learnings by name, keywords or, with a model set up, meaning.", memoryQuery).pin(),
		define("chainguard_memory_init", adds, "Build the search index.", memoryInit),
		define("chainguard_memory_update", destroys,
			"Re-index a file, save a learning about the project, or compact the index.", memoryUpdate),
		define("chainguard_memory_status", reads, "State and size of the index.", memoryStatus),
		define("chainguard_memory_summarize", adds,
			"Say in words what a file and its functions do, from the search index.", memorySummarize),
		define("chainguard_memory_export", adds, "Write the memory to a file.", memoryExport),
		define("chainguard_memory_import", destroys, "Add an export to the memory, or replace the memory with it.", memoryImport),
		define("chainguard_list_exports", reads, "Memory exports on this machine.", listExports).forPerson(),
	}
}

func memoryQuery(c *call, p struct {
	Query  string `json:"query" need:"true"`
	Limit  int    `json:"limit" default:"5" range:"1 50"`
	Filter string `json:"filter_type" oneof:"all code functions database architecture learnings"`
}) (string, error) {
	only, err := indexer.Filter(p.Filter)
	if err != nil {
		return "", err
	}
	c.catchUp()
	answer, err := c.host.memory.Search(c.ctx, c.Session.Project,
		memory.Query{Text: p.Query, Limit: p.Limit, Only: only, Mode: task.CurrentMode(c.Session)})
	if err != nil {
		return "", err
	}
	type row struct {
		Path       string            `json:"path"`
		Lines      string            `json:"lines"`
		Collection memory.Collection `json:"collection"`
		Signature  string            `json:"signature"`
		Summary    string            `json:"summary"`
		Score      float64           `json:"score"`
	}
	var rows []row
	for _, hit := range answer.Results {
		rows = append(rows, row{hit.Path, hit.Lines(), hit.Collection, hit.Signature, hit.Summary, hit.Score})
	}
	text := "Nothing fits."
	if len(rows) > 0 {
		text, err = table("results", rows, "`chainguard memory query` lists all")
	}
	if hint := indexer.SetupHint(c.Session.Project); hint != "" {
		c.Session.Warn(hint)
	}
	return strings.TrimSpace(text + "\n" + answer.Caveat), err
}

// catchUp refreshes the index within a short time limit. If that fails, queries use the old index.
func (c *call) catchUp() {
	if err := c.host.memory.CatchUp(c.ctx, c.Session); err != nil {
		c.Session.Warn("the memory could not be brought up to date: " + err.Error())
	}
}

// fittingMemory is what set_scope adds to its answer.
func (c *call) fittingMemory(t *task.Task) string {
	if !c.Session.Project.Config.Memory.Inject {
		return ""
	}
	c.catchUp()
	// The scope is already set, so a failure here is not reported.
	hits, _ := memory.SuggestFor(c.Session.Project, t)
	text, described := memory.Describe(c.Session.Project, hits, 1500)
	if text == "" {
		return ""
	}
	_ = memory.MarkShown(c.Session, "", described)
	return "\n" + text
}

// indexProgress reports steps as one rising number, as the protocol asks.
func (c *call) indexProgress() indexer.Progress {
	reports := 0.0
	return indexer.Throttled(500*time.Millisecond, func(step string, done, total int) {
		reports++
		c.progress(reports, fmt.Sprintf("%s: %d of %d", step, done, total))
	})
}

// embedLimit is how long a call embeds before it leaves the rest to the background.
const embedLimit = 20 * time.Second

func (c *call) embedSome(progress indexer.Progress) error {
	limited, cancel := context.WithTimeout(c.ctx, embedLimit)
	defer cancel()
	if err := c.host.memory.Embed(limited, c.Session.Project, indexer.Options{Progress: progress}); limited.Err() == nil {
		return err
	}
	return nil
}

func memoryInit(c *call, p struct {
	Include []string `json:"include_patterns"`
	Exclude []string `json:"exclude_patterns"`
	Force   bool     `json:"force"`
}) (string, error) {
	o := indexer.Options{Asked: true, Force: p.Force, Patterns: indexer.Patterns{Include: p.Include, Exclude: p.Exclude},
		Progress: c.indexProgress()}
	if err := indexer.Refresh(c.ctx, c.Session.Project, o); err != nil {
		return "", err
	}
	if err := c.embedSome(o.Progress); err != nil {
		return "", fmt.Errorf("search by words works, but embedding failed: %w", err)
	}
	return memoryStatus(c, none{})
}

func memoryStatus(c *call, _ none) (string, error) {
	status, err := c.host.memory.Status(c.Session.Project)
	return strings.TrimSpace(status.Text() + "\n" + indexer.SetupHint(c.Session.Project)), err
}

func memoryUpdate(c *call, p struct {
	Action   string `json:"action" oneof:"reindex_file add_learning cleanup"`
	File     string `json:"file_path"`
	Learning string `json:"learning"`
}) (string, error) {
	switch {
	case p.Action == "cleanup":
		dropped, err := indexer.Clean(c.ctx, c.Session.Project)
		return "Compacted the index and dropped " + words.Count(dropped, "imported code document") + ". Learnings stay.", err
	case p.Action == "add_learning" || (p.Action == "" && p.Learning != ""):
		if strings.TrimSpace(p.Learning) == "" {
			return "", errors.New("learning is required with add_learning")
		}
		if err := memory.Remember(c.Session.Project, memory.NewLearning(c.Session.Project, p.Learning, p.File)); err != nil {
			return "", err
		}
		c.catchUp()
		return "Learning kept.", nil
	case p.File != "":
		documents, err := indexer.Summarize(c.ctx, c.Session.Project, p.File, true)
		return fmt.Sprintf("Indexed %s: %s.", p.File, words.Count(len(documents), "document")), err
	case p.Action != "":
		return "", errors.New("file_path is required with reindex_file")
	}
	if err := indexer.Refresh(c.ctx, c.Session.Project, indexer.Options{Progress: c.indexProgress()}); err != nil {
		return "", err
	}
	return memoryStatus(c, none{})
}

func memorySummarize(c *call, p struct {
	File  string `json:"file"`
	Force bool   `json:"force"`
}) (string, error) {
	if p.File == "" {
		summaries, err := indexer.SummarizeAll(c.ctx, c.Session.Project, indexer.Options{Force: p.Force, Progress: c.indexProgress()})
		if err != nil {
			return "", err
		}
		return table("files", summaries, "`chainguard memory summarize` lists all")
	}
	documents, err := indexer.Summarize(c.ctx, c.Session.Project, p.File, p.Force)
	if err != nil {
		return "", err
	}
	type row struct {
		Lines   string `json:"lines"`
		Name    string `json:"name"`
		Summary string `json:"summary"`
	}
	var rows []row
	for _, document := range documents[1:] {
		rows = append(rows, row{document.Lines(), document.Name, document.Summary})
	}
	text, err := table("parts", rows, "`chainguard memory summarize FILE` lists all")
	return p.File + ": " + documents[0].Summary + "\n" + text, err
}

func memoryExport(c *call, p struct {
	Format      string              `json:"format" oneof:"json jsonl"`
	Collections []memory.Collection `json:"collections"`
	Vectors     bool                `json:"include_embeddings"`
	Compress    bool                `json:"compress"`
}) (string, error) {
	done, err := c.host.memory.Export(c.ctx, c.Session.Project,
		archive.ExportOptions{Lines: p.Format == "jsonl", Compress: p.Compress, Collections: p.Collections}, p.Vectors)
	return done.Text(), err
}

func memoryImport(c *call, p struct {
	File         string `json:"file" need:"true"`
	Merge        bool   `json:"merge" default:"true"`
	SkipExisting bool   `json:"skip_existing" default:"true"`
}) (string, error) {
	done, err := archive.Import(c.ctx, c.Session.Project, p.File, archive.ImportOptions{Replace: !p.Merge, Overwrite: !p.SkipExisting})
	if err != nil {
		return "", err
	}
	progress := c.indexProgress()
	if err = indexer.Refresh(c.ctx, c.Session.Project, indexer.Options{Progress: progress}); err == nil {
		err = c.embedSome(progress)
	}
	if err != nil {
		c.Session.Warn("the import is stored, but not yet searchable in full: " + err.Error())
	}
	return done.Text(), nil
}

func listExports(c *call, _ none) (string, error) {
	return table("exports", archive.List(c.Session.Project), "`chainguard memory exports` lists all")
}
