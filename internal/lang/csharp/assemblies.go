package csharp

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/csharp/assembly"
	"chainguard/internal/lang/manifest"
)

const (
	maxCacheSize = 128 << 20
	// markComplete ends a cached table, to show that it was written in full.
	markComplete = "\x00whole"
)

// An assemblyIndex lists a project's assemblies on disk. It records which of them contain each
// namespace, so that a check opens only the tables that a file needs.
type assemblyIndex struct {
	Stamp      string
	Paths      []string
	Namespaces map[string][]int // indexes into Paths
	Restored   []string         // the ids, in lower case, of the packages that were read
	Unread     []string         // the ids of the packages that could not be read
	Generates  bool             // some package may add source code

	project   *index.Project
	tables    map[int]*code.Def
	transient bool // an assembly is missing and a restore may bring it back, so the index is not cached
}

// openAssemblyIndex indexes the assemblies of the reference packs and of the restored packages.
func openAssemblyIndex(project *index.Project, csproj *manifest.DotnetProject, packs []string) *assemblyIndex {
	s := &assemblyIndex{project: project, tables: map[int]*code.Def{}, Namespaces: map[string][]int{}}
	assets := stampOf(assetsPath(csproj))
	if assets == "" && packs == nil {
		return s
	}
	stamp := fmt.Sprint(assets, packs)
	location := cacheFile(project.Workspace.CacheDir, csproj.Path)
	saved := assemblyIndex{project: project, tables: s.tables}
	if raw, _ := textfile.ReadRaw(location, maxCacheSize); json.Unmarshal(raw, &saved) == nil && saved.Stamp == stamp {
		return &saved
	}
	s.Stamp = stamp
	s.add("system", packs)
	if assets != "" {
		s.addPackages(csproj)
	}
	if raw, err := json.Marshal(s); err == nil && location != "" && !s.transient && project.Err() == nil {
		// If the cache cannot be written, the next run just lists them again.
		_ = textfile.Write(location, raw, 0o600)
	}
	return s
}

// assetsPath is where restore records the packages that it chose.
func assetsPath(csproj *manifest.DotnetProject) string {
	return filepath.Join(filepath.Dir(csproj.Path), "obj", "project.assets.json")
}

func (s *assemblyIndex) addPackages(csproj *manifest.DotnetProject) {
	// If the assets file cannot be read, every package counts as not restored.
	packages, _ := manifest.For(s.project.Workspace).NuGetLocked(csproj)
	for _, pkg := range packages {
		id := strings.ToLower(pkg.ID)
		s.Restored = append(s.Restored, id)
		s.add(id, pkg.Assemblies)
		s.Generates = s.Generates || mayGenerate(id, pkg.Assemblies)
	}
}

func (s *assemblyIndex) add(id string, paths []string) {
	for _, path := range paths {
		root, err := s.read(path)
		if err != nil {
			s.Unread = append(s.Unread, id)
			s.transient = s.transient || errors.Is(err, fs.ErrNotExist)
			continue
		}
		for _, namespace := range root.Members() {
			holders := s.Namespaces[namespace.Name]
			if len(namespace.Members()) > 0 {
				holders = append(holders, len(s.Paths))
			}
			s.Namespaces[namespace.Name] = holders
		}
		s.Paths = append(s.Paths, path)
	}
}

// mayGenerate reports whether a package may contain source files or source generators. The platform's
// own generators do not count, because they only complete partial declarations.
func mayGenerate(id string, assemblies []string) bool {
	platforms := []string{"system.", "runtime.", "microsoft.extensions.", "microsoft.netcore.", "microsoft.net.", "netstandard."}
	for _, platform := range platforms {
		if strings.HasPrefix(id, platform) {
			return false
		}
	}
	if len(assemblies) == 0 {
		return !strings.HasSuffix(id, "analyzers")
	}
	// An assembly is at lib/FRAMEWORK/NAME.dll or ref/FRAMEWORK/NAME.dll.
	entries, _ := os.ReadDir(filepath.Dir(filepath.Dir(filepath.Dir(assemblies[0]))))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return strings.EqualFold(entry.Name(), "analyzers") || strings.EqualFold(entry.Name(), "contentFiles")
	})
}

func (s *assemblyIndex) pieces(namespace string) (pieces []*code.Def) {
	for _, i := range s.Namespaces[namespace] {
		root, opened := s.tables[i]
		if !opened {
			root, _ = s.read(s.Paths[i])
			s.tables[i] = root
		}
		if root == nil {
			pieces = append(pieces, &code.Def{Kind: code.Namespace, Flags: code.Open})
		} else {
			pieces = append(pieces, root.Lookup(namespace)...)
		}
	}
	return pieces
}

// assembliesAt returns path if it is an assembly, or else the assemblies in a reference pack's folder. A file
// uses so many of a pack's assemblies that one table for all of them is quicker to open.
func (s *assemblyIndex) assembliesAt(path string) (files []string) {
	if strings.HasSuffix(path, ".dll") {
		return []string{path}
	}
	for _, name := range s.project.List(path) {
		if strings.HasSuffix(name, ".dll") {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files
}

// read returns the root of the table for an assembly or a pack. The tables are cached for all projects.
func (s *assemblyIndex) read(path string) (*code.Def, error) {
	location := cacheFile(s.project.Workspace.SharedCacheDir, path+stampOf(path))
	raw, _ := textfile.ReadRaw(location, maxCacheSize)
	// Nothing writes to raw, and copying several megabytes would cost noticeable time.
	text, whole := strings.CutSuffix(unsafe.String(unsafe.SliceData(raw), len(raw)), markComplete)
	if !whole {
		if err := s.project.Workspace.Context.Err(); err != nil {
			s.project.Fail(err)
			return nil, err
		}
		var table assembly.Table
		for _, file := range s.assembliesAt(path) {
			if err := table.Add(file); err != nil {
				return nil, err
			}
		}
		if text = table.String(); location != "" {
			// If the cache cannot be written, the next run just reads it again.
			_ = textfile.Write(location, []byte(text+markComplete), 0o600)
		}
	}
	return code.FromTable("", text, false).Root, nil
}

// stampOf returns a value that changes when the file does, or "" if it does not exist.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
}

func cacheFile(folder, key string) string {
	if folder == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(assembly.Format + key))
	return filepath.Join(folder, "assemblies", hex.EncodeToString(sum[:16]))
}
