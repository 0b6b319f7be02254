// Packagebench measures the package check on a folder of checkouts:
//
//	go run ./test/packagebench [-v] [-files N] FOLDER [NAME...]
//
// It sweeps every source file for findings, which are false unless shown to be
// real, and then plants undeclared imports. It changes no file.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
)

func main() {
	verbose := flag.Bool("v", false, "list each finding, each missed plant and each name asked about")
	plantIn := flag.Int("files", 20, "files of each language to plant imports in, for each checkout")
	flag.Parse()
	if err := run(flag.Args(), *plantIn, *verbose); err != nil {
		fmt.Fprintln(os.Stderr, "packagebench:", err)
		os.Exit(1)
	}
}

func run(args []string, plantIn int, verbose bool) error {
	if len(args) == 0 {
		return errors.New("usage: packagebench [-v] [-files N] FOLDER [NAME...]")
	}
	folder, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "checkout\tlanguage\tfiles\tlines\tfindings\tcertain\tplanted\tcaught\tcertain")
	var guard guardScore
	for _, entry := range entries {
		if entry.Type().IsRegular() || (len(args) > 1 && !slices.Contains(args[1:], entry.Name())) {
			continue
		}
		result, err := measure(context.Background(), filepath.Join(folder, entry.Name()), plantIn)
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name(), err)
		}
		guard.add(filepath.Join(folder, entry.Name()))
		for _, language := range slices.Sorted(maps.Keys(result.scores)) {
			s := result.scores[language]
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n",
				entry.Name(), language, s.files, s.lines, s.findings, s.certain, s.planted, s.caught, s.caughtCertain)
		}
		if verbose {
			for _, detail := range result.details {
				fmt.Println(entry.Name()+":", detail)
			}
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return guard.report(verbose)
}
