// Symbolbench measures the symbol check on real repositories.
//
//	symbolbench [flags] DATA CHECKOUTS   samples and planted calls
//	symbolbench [flags] -sweep FOLDER    every file of one project
//
// DATA holds repos.tsv, sample-NAME.txt and planted-NAME.jsonl, and CHECKOUTS a
// folder for each NAME. The code is taken to be good, so every finding on an
// untouched file counts as false. Nothing is written to the checkouts.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

var (
	only         = flag.String("repo", "", "measure only the repository of this `name`")
	sweep        = flag.String("sweep", "", "check every file in this `folder` instead")
	extensions   = flag.String("ext", "", "sweep only these extensions, such as `.ts,.tsx`")
	cache        = flag.String("cache", "", "keep the caches in this `folder` between runs")
	listFindings = flag.Bool("findings", false, "list the findings on untouched files")
	listMisses   = flag.Bool("misses", false, "list the planted calls that were missed")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "symbolbench:", err)
		os.Exit(1)
	}
}

func run() error {
	if *cache == "" {
		scratch, err := os.MkdirTemp("", "symbolbench")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		*cache = scratch
	}
	if *sweep != "" {
		return measure(*sweep, sweepFolder)
	}
	if flag.NArg() != 2 {
		return errors.New("give the data folder and the folder of checkouts, or -sweep FOLDER")
	}
	rows, err := readLines(filepath.Join(flag.Arg(0), "repos.tsv"))
	if err != nil {
		return err
	}
	measured := false
	for _, row := range rows[min(1, len(rows)):] {
		if name, _, _ := strings.Cut(row, "\t"); *only == "" || *only == name {
			measured = true
			err = errors.Join(err, measure(filepath.Join(flag.Arg(1), name), func(s *score) error {
				return s.sampleAndPlant(flag.Arg(0), name)
			}))
		}
	}
	if !measured {
		return fmt.Errorf("repos.tsv has no repository %q", *only)
	}
	return err
}

func measure(folder string, work func(*score) error) error {
	root, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	ws := &workspace.Workspace{
		Context: context.Background(), Root: root,
		CacheDir: filepath.Join(*cache, "projects", filepath.Base(root)), SharedCacheDir: filepath.Join(*cache, "shared"),
	}
	defer ws.Close()
	s := &score{ws: ws, planted: map[string]int{}, caught: map[string]int{}}
	if err := work(s); err != nil {
		return err
	}
	fmt.Printf("%s: %s\n", filepath.Base(root), s)
	return nil
}

func sweepFolder(s *score) error {
	paths, err := worktree.Files(s.ws.Context, s.ws.Root)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if *extensions != "" && !strings.Contains(","+*extensions+",", ","+filepath.Ext(path)+",") {
			continue
		}
		if err := s.untouched(path); err != nil {
			fmt.Fprintln(os.Stderr, "skipped:", err)
		}
	}
	return nil
}

func readLines(path string) ([]string, error) {
	content, err := textfile.Read(path, 16<<20)
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' }), err
}
