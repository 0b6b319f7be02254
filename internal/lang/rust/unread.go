package rust

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/workspace"
)

// fromUnreadCode is Missing unless a macro, or a file of the crate that was not read in full, may give a type the member.
func (r *rules) fromUnreadCode(contents crateContents, def *code.Def, q query) resolve.Answer {
	answer := resolve.Answer{Verdict: resolve.Missing, Uncertain: contents.absent}
	complete := contents.complete
	for _, module := range contents.modules {
		for _, use := range module.Lookup(macroMark) {
			if use.Has(attribute) {
				continue
			}
			// Generated code is nearly always about the types of the module that includes it.
			includes := r.expand(use).has("include" + macroMark)
			if r.macroMayAdd(use, def, q) || (includes && same(module, def.Parent)) {
				return cannotTell()
			}
			answer.Uncertain = answer.Uncertain || includes
			complete = complete && !includes && !r.expand(use).has(moduleWord)
		}
	}
	if !complete && (r.crateRoot(def) == nil || r.unreadFilesName(contents, def.Name, q.name)) {
		return cannotTell()
	}
	return answer
}

// unreadFilesName reports whether one of the names is in a file that may belong to the crate, and was not read in full.
func (r *rules) unreadFilesName(contents crateContents, names ...string) bool {
	unread := map[string]bool{}
	r.addSources(filepath.Dir(contents.modules[0].File.Path), unread)
	for _, module := range contents.modules {
		delete(unread, module.File.Path)
	}
	for _, module := range contents.modules {
		if !module.Closed() {
			unread[module.File.Path] = true
		}
	}
	for path := range unread {
		text, err := textfile.Read(path, workspace.MaxFileSize)
		if err != nil {
			return true
		}
		for _, word := range code.Words(string(text)) {
			if slices.Contains(names, word) {
				return true
			}
		}
	}
	return false
}

// addSources adds the Rust files below a folder. A module's folder has no dot in its name.
func (r *rules) addSources(dir string, paths map[string]bool) {
	for _, name := range r.List(dir) {
		if path := filepath.Join(dir, name); strings.HasSuffix(name, ".rs") {
			paths[path] = true
		} else if !strings.Contains(name, ".") && name != "target" && name != "node_modules" {
			r.addSources(path, paths)
		}
	}
}
