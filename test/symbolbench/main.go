// Symbolbench measures the symbol check on real repositories.
//
//	symbolbench [flags] FOLDER...
//
// It checks a sample of each repository's files as they are. The code is taken to be good, so every finding there counts
// as false. It then gives real calls a name that does not exist, one at a time, and counts those that are reported.
// Nothing is written to the folders.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"chainguard/internal/project/workspace"
)

var (
	extensions   = flag.String("ext", "", "read only files with these `extensions`, such as .ts,.tsx")
	fileCount    = flag.Int("files", 200, "how many untouched files to check")
	callCount    = flag.Int("calls", 60, "how many calls of each form to rename")
	seed         = flag.Uint64("seed", 1, "picks the files and the calls")
	cache        = flag.String("cache", "", "keep the caches in this `folder` between runs")
	listFindings = flag.Bool("findings", false, "list the findings on untouched files")
	listMisses   = flag.Bool("misses", false, "list the renamed calls that were missed")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "symbolbench:", err)
		os.Exit(1)
	}
}

func run() error {
	if flag.NArg() == 0 || *fileCount < 0 || *callCount < 0 {
		return errors.New("give the folders of the repositories, and no negative count")
	}
	if *cache == "" {
		scratch, err := os.MkdirTemp("", "symbolbench")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		*cache = scratch
	}
	total := &score{}
	for _, folder := range flag.Args() {
		s, err := measure(folder)
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		fmt.Printf("%s: %s\n", filepath.Base(folder), s)
		total.add(s)
	}
	if flag.NArg() > 1 {
		fmt.Printf("total: %s\n", total)
	}
	return nil
}

func measure(folder string) (*score, error) {
	root, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	ws := &workspace.Workspace{
		Context: context.Background(), Root: root,
		CacheDir: filepath.Join(*cache, "projects", filepath.Base(root)), SharedCacheDir: filepath.Join(*cache, "shared"),
	}
	defer ws.Close()
	repo, err := readRepository(ws)
	if err != nil {
		return nil, err
	}
	return repo.score()
}
