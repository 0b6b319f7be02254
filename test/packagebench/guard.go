package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"chainguard/internal/base/textfile"
	"chainguard/internal/check/packages"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
)

// A guardScore collects the real packages that the checkouts declare or lock. The
// install guard should ask about none of them, even in an empty project.
type guardScore struct{ commands map[string]bool }

func (g *guardScore) add(root string) {
	if g.commands == nil {
		g.commands = map[string]bool{}
	}
	installers := map[manifest.Ecosystem]string{
		manifest.Npm: "npm install ", manifest.PyPI: "pip install ", manifest.Composer: "composer require ",
		manifest.Go: "go get ", manifest.Cargo: "cargo add ", manifest.NuGet: "dotnet add package ",
	}
	// What cannot be read adds no names, and the sweep has reported it.
	files, _ := worktree.Files(context.Background(), root)
	reader := manifest.NewReader(root, nil)
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return !packages.IsManifest(file) }) {
		path := filepath.Join(root, file)
		content, _ := textfile.ReadRaw(path, 1<<20)
		names, _ := manifest.Requested(path, content)
		ecosystem := manifest.EcosystemOf(path)
		for _, name := range append(names, lockedNames(reader, ecosystem, filepath.Dir(path))...) {
			g.commands[installers[ecosystem]+name] = true
		}
	}
}

func lockedNames(reader *manifest.Reader, ecosystem manifest.Ecosystem, dir string) []string {
	var locked manifest.Set
	switch ecosystem {
	case manifest.Npm:
		locked, _ = reader.NodeLocked(dir)
	case manifest.PyPI:
		locked, _ = reader.PythonLocked(dir)
	case manifest.Cargo:
		if crate, _ := reader.Crate(dir); crate != nil {
			versions, _ := reader.CargoLocked(crate)
			return slices.Collect(maps.Keys(versions))
		}
	}
	return slices.Collect(maps.Keys(locked))
}

func (g *guardScore) report(verbose bool) error {
	empty, err := os.MkdirTemp("", "packagebench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(empty)
	asked := 0
	for _, command := range slices.Sorted(maps.Keys(g.commands)) {
		for _, suspect := range packages.Suspects(shell.Parse(command, empty), empty) {
			asked++
			if verbose {
				fmt.Printf("asked: %s (like %s)\n", command, suspect.Near)
			}
		}
	}
	fmt.Printf("install guard: asked about %d of %d real packages\n", asked, len(g.commands))
	return nil
}
