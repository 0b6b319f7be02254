package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/rules"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/rules/toolcontext"
)

// olderData finds what MCP Context Provider has and we lack.
func (e *exam) olderData() {
	ours := rules.Store(e.Session)
	instincts := []string{ours.Path, filepath.Dir(rules.OtherProductsStore())}
	var contexts []string
	for _, s := range e.client.servers() {
		if systemOf(s) == contextProvider {
			instincts, contexts = append(instincts, s.Get("env.INSTINCTS_PATH").Str), append(contexts, s.Get("env.CONTEXTS_PATH").Str)
		}
	}
	for _, p := range e.client.plugins("context-provider") {
		if p.root != "" {
			instincts = append(instincts, filepath.Join(p.root, "instincts"))
			contexts = append(contexts, filepath.Join(p.root, "contexts"))
		}
	}
	if book, err := instinct.Read(ours.File); err == nil {
		for _, file := range e.filesIn(instincts, ".instincts.yaml") {
			e.olderInstincts(file, book)
		}
	}
	own := append(filepath.SplitList(os.Getenv("CONTEXTS_PATH")), filepath.Join(e.Session.Project.Home, "contexts"))
	for _, folder := range contexts {
		if len(e.filesIn([]string{folder}, toolcontext.Suffix)) > 0 && len(e.filesIn(own, toolcontext.Suffix)) == 0 {
			e.report(Note, "older-contexts", "The contexts in "+folder+" are not read.",
				"Copy those that you use to "+filepath.Join(e.Session.Project.Home, "contexts")+".")
		}
	}
}

func (e *exam) olderInstincts(file string, ours *instinct.Book) {
	theirs, err := instinct.Read(file)
	// Every copy of that product brings an example file.
	if err != nil || filepath.Base(file) == "example.instincts.yaml" {
		return
	}
	if lacking := slices.DeleteFunc(theirs.Rules, func(rule *instinct.Instinct) bool { return ours.Has(rule.ID) }); len(lacking) > 0 {
		e.report(Warning, "older-instincts",
			fmt.Sprintf("%s is not read, and has %s that your store lacks.", file, words.Count(len(lacking), "instinct")),
			"Run: "+e.command("instinct import "+shellPath(file)))
	}
}

func (e *exam) filesIn(folders []string, suffix string) (files []string) {
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		folder = project.Absolute(e.Session.Project.Start, folder)
		entries, _ := os.ReadDir(folder) // most do not exist
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), suffix) {
				files = append(files, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return files
}
