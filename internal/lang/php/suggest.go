package php

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"chainguard/internal/lang/code"
)

// suggestions returns a scope that holds the similar names to offer as "did you mean".
func (r *rules) suggestions(s symbol) []*code.Def {
	scope := &code.Def{Kind: code.Namespace}
	for _, def := range slices.Concat(r.similarLoaded(s), r.similarInFolders(s), r.similarBuiltins(s)) {
		scope.Add(&code.Def{Kind: def.Kind, Name: def.Name, Line: def.Line}).File = def.File
	}
	return []*code.Def{scope}
}

func (r *rules) similarLoaded(s symbol) (defs []*code.Def) {
	for _, file := range r.loadedFiles() {
		for def := range file.Definitions() {
			inNamespace := (def.Parent.Name == "" && s.isGlobal()) || strings.EqualFold(def.Parent.Name, s.namespace)
			if inNamespace && s.accepts(def) && isClose(def.Name, s.name) {
				defs = append(defs, def)
			}
		}
	}
	return defs
}

func (r *rules) similarInFolders(s symbol) (defs []*code.Def) {
	for _, folder := range r.composer.folders(s.namespace) {
		for _, file := range r.List(folder) {
			if name, ok := strings.CutSuffix(file, ".php"); ok && isClose(name, s.name) {
				defs = append(defs, declared(r.Outline(filepath.Join(folder, file)), s.namespace, name, s.accepts)...)
			}
		}
	}
	return defs
}

func (r *rules) similarBuiltins(s symbol) (defs []*code.Def) {
	if !s.isGlobal() {
		return nil
	}
	for name := range globalNames() {
		if isClose(name, s.name) {
			defs = append(defs, code.Filter(r.builtins.table.Lookup(name), s.accepts)...)
		}
	}
	return defs
}

// isClose reports whether two names start with the same letter and differ by at most one typo in every four characters.
func isClose(candidate, name string) bool {
	limit := (len(name) + 1) / 4
	return max(len(candidate)-len(name), len(name)-len(candidate)) <= limit &&
		candidate != "" && strings.EqualFold(candidate[:1], name[:1]) &&
		levenshtein.ComputeDistance(strings.ToLower(candidate), strings.ToLower(name)) <= limit
}

// withFullNames qualifies suggestions with their namespace, as an import would.
func withFullNames(s symbol, scopes []*code.Def) *code.Def {
	full := &code.Def{Kind: code.Namespace}
	for _, def := range scopes[0].Members() {
		full.Add(&code.Def{Kind: def.Kind, Name: joinName(s.namespace, def.Name), Line: def.Line}).File = def.File
	}
	return full
}
