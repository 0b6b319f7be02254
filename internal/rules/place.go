// Package rules loads the user's and the project's contexts and instincts, finds those that match a
// prompt or tool call, and makes changes to instincts once the user has approved them.
package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/rules/toolcontext"
	"chainguard/internal/task/session"
)

const (
	instinctSuffix = ".instincts.yaml"
	storeName      = "learned" + instinctSuffix
	sharedFolder   = ".chainguard"
)

// A Place is the location of the user's instincts, and the setting that determined it.
type Place struct {
	Path         string   `json:"path"`
	File         string   `json:"file"`
	ResolvedFrom string   `json:"resolved_from"`
	Warnings     []string `json:"warnings,omitempty"`
}

// Store returns the location of the user's instincts. It does not access the disk, and leaves Warnings empty.
func Store(s *session.Session) Place {
	dir := filepath.Join(s.Project.Home, "instincts")
	from := "CHAINGUARD_HOME"
	if given := os.Getenv("INSTINCTS_PATH"); given != "" {
		dir = project.Absolute(s.Project.Start, given)
		from = "INSTINCTS_PATH"
	}
	if filepath.Base(dir) == storeName {
		dir = filepath.Dir(dir)
	}
	return Place{Path: dir, File: filepath.Join(dir, storeName), ResolvedFrom: from}
}

// InspectStore is like [Store], but also checks the location and fills in Warnings.
func InspectStore(s *session.Session) Place {
	place := Store(s)
	importCommand := func(file string) string { return s.Project.Command() + " instinct import " + words.ShellWord(file) }
	if other := OtherProductsStore(); !textfile.Exists(place.File) && textfile.Exists(other) {
		place.Warnings = append(place.Warnings, "MCP Context Provider's store is not read. To copy its rules, run: "+importCommand(other))
	}
	if root := workTreeAbove(project.Resolve(place.Path)); root != "" {
		if own, _, _ := s.Project.Locate(root); own.Root != root {
			place.Warnings = append(place.Warnings, fmt.Sprintf("the store is inside the unrelated git work tree %s, "+
				"where it may be committed or cleaned away. Set INSTINCTS_PATH to move it", root))
		}
	}
	for _, file := range filesIn(place.Path, instinctSuffix) {
		if file != place.File {
			place.Warnings = append(place.Warnings, filepath.Base(file)+" is not read. To add its rules, run: "+importCommand(file))
		}
	}
	return place
}

// OtherProductsStore is where MCP Context Provider keeps its instincts by default.
func OtherProductsStore() string {
	user, _ := os.UserHomeDir() // without a home folder the path simply does not exist
	dataHome := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(user, ".local", "share"))
	return filepath.Join(dataHome, "mcp-context-provider", "instincts", storeName)
}

func workTreeAbove(dir string) string {
	for ; !textfile.Exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

func filesIn(dir, suffix string) (files []string) {
	entries, _ := os.ReadDir(dir) // most of these folders do not exist
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, suffix) && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

// A source is an instinct or context file. It is shared if it is part of the project.
type source struct {
	path   string
	shared bool

	// misnamed is set for a file that looks like rules, but is only reported.
	misnamed bool
}

func sharedSources(s *session.Session, subfolder, suffix string) (sources []source) {
	folder := s.Project.Tree.Abs(sharedFolder)
	if !textfile.Exists(folder) {
		return nil
	}
	for _, file := range append(filesIn(folder, suffix), filesIn(filepath.Join(folder, subfolder), suffix)...) {
		sources = append(sources, source{path: file, shared: true})
	}
	return sources
}

func instinctSources(s *session.Session) (sources []source) {
	store := Store(s).File
	if _, err := os.Lstat(store); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		sources = append(sources, source{path: store})
	}
	for _, shared := range sharedSources(s, "instincts", "") {
		name := filepath.Base(shared.path)
		shared.misnamed = !strings.HasSuffix(name, instinctSuffix)
		isYAML := filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml"
		looksLikeRules := strings.Contains(name, "instinct") || strings.Contains(name, "rule") ||
			filepath.Base(filepath.Dir(shared.path)) == "instincts"
		if shared.path != store && isYAML && looksLikeRules {
			sources = append(sources, shared)
		}
	}
	return sources
}

// contextFolders returns the folders of the user's own contexts, in order of precedence.
func contextFolders(s *session.Session) (folders []string) {
	for _, folder := range filepath.SplitList(os.Getenv("CONTEXTS_PATH")) {
		if folder != "" {
			folders = append(folders, project.Absolute(s.Project.Start, folder))
		}
	}
	return append(folders, filepath.Join(s.Project.Home, "contexts"), s.Project.Home)
}

// contextSources returns the context files, in order of precedence.
func contextSources(s *session.Session) []source {
	sources := sharedSources(s, "contexts", toolcontext.Suffix)
	for _, folder := range contextFolders(s) {
		for _, file := range filesIn(folder, toolcontext.Suffix) {
			sources = append(sources, source{path: file})
		}
	}
	return sources
}
