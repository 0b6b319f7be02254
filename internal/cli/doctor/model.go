package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"chainguard/internal/base/words"
	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/indexer"
)

func (e *exam) model() {
	e.embedding()
	if e.Session.Project.Scannable() {
		e.index()
	}
}

func (e *exam) embedding() {
	options := indexer.ModelOptions(e.Session.Project)
	embedder := embed.New(options)
	defer embedder.Close()
	name := cmp.Or(options.Model, embed.DefaultModel)
	setUp := e.command("memory setup")
	switch _, err := embedder.Embed(e.ctx, []string{"Does the model run?"}); {
	case err == nil:
		e.ok("embedding", "%s runs, so search goes by meaning too.", name)
	case errors.Is(err, embed.ErrNotInstalled):
		e.report(Note, "embedding", name+" or its runtime is not set up, so search matches words only.", "For search by meaning, run: "+setUp)
	case !embed.Installed(options):
		e.report(Fault, "embedding", err.Error()+".", "Fix memory.model in config.yaml.")
	default:
		e.report(Fault, "embedding", fmt.Sprintf("%s does not run: %v.", name, err), "Run: "+setUp)
	}
}

func (e *exam) index() {
	var memory indexer.Engine
	defer memory.Close()
	build := "Run: " + e.command("memory init")
	switch status, err := memory.Status(e.Session.Project); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		e.report(Warning, "index", fmt.Sprintf("The index cannot be read: %v.", err), build)
	case status.State == indexer.Unbuilt:
		e.report(Note, "index", "The project is not indexed yet, so no code is offered with a prompt.", build)
	case status.State == indexer.Building:
		e.report(Note, "index", "The index is being built, or its build was cut off.", build)
	case status.State == indexer.Incomplete:
		e.report(Warning, "index", "The index lacks what could not be read: "+words.Some(status.Failed, 3, "; ")+".",
			"Make those files readable, or list them in memory.exclude.")
	case status.Model != "" && status.Unembedded > 0:
		e.report(Note, "index", "The index holds "+words.Count(status.Files, "file")+", and is not all embedded yet.", build)
	default:
		e.ok("index", "The index holds %s.", words.Count(status.Files, "file"))
	}
}
