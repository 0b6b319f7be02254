package rust

import (
	"path/filepath"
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
	if !complete && (r.crateRoot(def) == nil || r.unreadFilesMayAdd(contents, def.Name, q.name)) {
		return cannotTell()
	}
	return answer
}

// unreadFilesMayAdd reports whether a file that may belong to the crate, and was not read in full, has the member's name.
// The type's name is enough if nothing of the file was read, or if it may lead to another type.
func (r *rules) unreadFilesMayAdd(contents crateContents, owner, member string) bool {
	unread, partly := map[string]bool{}, map[string]bool{}
	r.addSources(filepath.Dir(contents.modules[0].File.Path), unread)
	for _, module := range contents.modules {
		partly[module.File.Path] = partly[module.File.Path] || !module.Closed()
		unread[module.File.Path] = partly[module.File.Path]
	}
	for path, isUnread := range unread {
		if !isUnread {
			continue
		}
		text, err := textfile.Read(path, workspace.MaxFileSize)
		words := map[string]bool{}
		for _, word := range code.Words(string(text)) {
			words[word] = true
		}
		onlyBroken := partly[path] && r.Outline(path).Broken && !words["Deref"]
		if err != nil || words[member] || (words[owner] && !onlyBroken) {
			return true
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
