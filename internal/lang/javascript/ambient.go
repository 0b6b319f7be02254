package javascript

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/project/workspace"
)

// A package is scanned breadth first, up to these limits.
const (
	maxSurveyEntries = 4000
	maxSurveyBytes   = 16 << 20
	surveyFormat     = "1"
	surveyEnd        = "end\n"
)

// ambient returns the declarations of a name that are visible outside their own file: globals, and
// what "declare module" adds. It searches the project and its direct dependencies.
func (r *rules) ambient(name string) []*code.Def {
	defs, ok := r.ambients[name]
	if ok {
		return defs
	}
	defs = code.Filter(r.Definitions(name), func(def *code.Def) bool { return def.Name == name && isAmbient(def) })
	for _, survey := range r.surveys() {
		for _, path := range survey.filesDeclaring(name) {
			if file := r.Outline(path); file != nil {
				defs = append(defs, code.Filter(slices.Concat(patchesIn(file, name), declaredIn(file.Root, name)), isAmbient)...)
			}
		}
	}
	r.ambients[name] = defs
	return defs
}

func declaredIn(scope *code.Def, name string) []*code.Def {
	defs := scope.Lookup(name)
	for _, member := range scope.Members() {
		if isNamespace(member) || member.Kind == code.Module {
			defs = append(defs, declaredIn(member, name)...)
		}
	}
	return defs
}

func isAmbient(def *code.Def) bool {
	if def.Parent.Kind == code.Extension {
		return def.Has(flagGlobal)
	}
	for scope := def.Parent; isLexical(def) && scope != nil; scope = scope.Parent {
		if isGlobalScope(scope) || (scope.Kind == code.Module && scope.Parent != nil) {
			return true
		}
	}
	return false
}

// A survey lists the files of a package that may have ambient declarations. Each line holds
// a path and then the names that it declares, each followed by a tab.
type survey struct{ folder, lines string }

func (s survey) filesDeclaring(name string) []string {
	var paths []string
	for line := range strings.Lines(s.lines) {
		if strings.Contains(line, "\t"+name+"\t") {
			path, _, _ := strings.Cut(line, "\t")
			paths = append(paths, filepath.Join(s.folder, path))
		}
	}
	return paths
}

type surveysKey struct{ folder string }

// surveys returns a survey of each dependency of the file being checked.
func (r *rules) surveys() []survey {
	return workspace.Shared(r.Workspace, surveysKey{r.home}, func() []survey {
		packages, _ := r.manifests.NodePackages(r.home)
		names := map[string]bool{}
		for _, pkg := range packages {
			for name := range pkg.Dependencies {
				names[name] = true
			}
			for _, name := range r.List(filepath.Join(pkg.Dir, "node_modules", "@types")) {
				names["@types/"+name] = true
			}
		}
		var surveys []survey
		for _, name := range slices.Sorted(maps.Keys(names)) {
			// The embedded tables already cover these two packages.
			if folder := r.manifests.NodeModule(r.home, name); folder != "" && name != "typescript" && name != "@types/node" {
				surveys = append(surveys, survey{folder, r.cachedSurvey(folder)})
			}
		}
		return surveys
	})
}

func (r *rules) cachedSurvey(folder string) string {
	info, err := os.Stat(filepath.Join(folder, "package.json"))
	if err != nil || r.Workspace.CacheDir == "" {
		return r.surveyPackage(folder)
	}
	key := sha256.Sum256([]byte(folder))
	location := filepath.Join(r.Workspace.CacheDir, "surveys", hex.EncodeToString(key[:16]))
	stamp := fmt.Sprintln(surveyFormat, info.Size(), info.ModTime().UnixNano())
	saved, _ := textfile.ReadRaw(location, maxSurveyBytes)
	if lines, current := strings.CutPrefix(string(saved), stamp); current && strings.HasSuffix(lines, surveyEnd) {
		return lines
	}
	lines := r.surveyPackage(folder)
	if r.Err() == nil {
		// If the cache cannot be written, the next run just scans again.
		_ = textfile.Write(location, []byte(stamp+lines+surveyEnd), 0o600)
	}
	return lines
}

func (r *rules) surveyPackage(folder string) string {
	var lines strings.Builder
	entries, size := 0, 0
	for queue := []string{"."}; len(queue) > 0 && entries < maxSurveyEntries; queue = queue[1:] {
		listed, _ := os.ReadDir(filepath.Join(folder, queue[0]))
		for _, entry := range listed {
			if r.Fail(r.Workspace.Context.Err()); r.Err() != nil {
				return ""
			}
			path := filepath.Join(queue[0], entry.Name())
			if entry.IsDir() && entry.Name() != "node_modules" {
				queue = append(queue, path)
				entries++
			} else if isDeclaration(path) && size < maxSurveyBytes && entries < maxSurveyEntries {
				text, _ := textfile.Read(filepath.Join(folder, path), maxSurveyBytes)
				entries, size = entries+1, size+len(text)
				if mayBeAmbient(text) {
					lines.WriteString(path + "\t" + strings.Join(declaredNames(text), "\t") + "\t\n")
				}
			}
		}
	}
	return lines.String()
}

func mayBeAmbient(text []byte) bool {
	has := func(s string) bool { return bytes.Contains(text, []byte(s)) }
	isModule := has("\nexport ") || has("\nimport ") || bytes.HasPrefix(text, []byte("export ")) || bytes.HasPrefix(text, []byte("import "))
	return !isModule || has("declare global") || has(`declare module "`) || has("declare module '") || has("export as namespace")
}

// declaredNames returns each word that follows a declaration keyword, which is far cheaper than parsing.
func declaredNames(text []byte) []string {
	names := map[string]bool{}
	afterKeyword := false
	for word := range bytes.FieldsFuncSeq(text, separatesNames) {
		if afterKeyword {
			names[string(word)] = true
		}
		switch string(word) {
		case "interface", "class", "namespace", "module", "function", "var", "let", "const", "enum", "type":
			afterKeyword = true
		default:
			afterKeyword = false
		}
	}
	return slices.Sorted(maps.Keys(names))
}
