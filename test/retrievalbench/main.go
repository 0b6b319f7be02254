// Retrievalbench measures how well the memory finds code. docs/dev/benchmarks.md describes its inputs.
//
//	go run ./test/retrievalbench -queries DIR -repos DIR [-held-out a,b] [-translations DIR]
//
// Indexes and vectors are kept under CHAINGUARD_HOME. Meaning is measured if the model is set up there.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

type options struct {
	queries, repos, translations string
	heldOut                      string
	tuning, lexical, verbose     bool
}

func main() {
	var o options
	flag.StringVar(&o.queries, "queries", "", "folder with repos.tsv and NAME.json")
	flag.StringVar(&o.repos, "repos", "", "folder with a checkout NAME of each repository")
	flag.StringVar(&o.translations, "translations", "", "folder with NAME.de.txt and NAME.zh.txt, a line for each query")
	flag.StringVar(&o.heldOut, "held-out", "", "repositories that are kept out of tuning, with commas")
	flag.BoolVar(&o.tuning, "tuning", false, "leave the held-out repositories out")
	flag.BoolVar(&o.lexical, "lexical", false, "do not use the model")
	flag.BoolVar(&o.verbose, "v", false, "list the misses")
	flag.Parse()
	if err := run(context.Background(), o); err != nil {
		fmt.Fprintln(os.Stderr, "retrievalbench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if os.Getenv("CHAINGUARD_HOME") == "" {
		return fmt.Errorf("set CHAINGUARD_HOME to a scratch folder")
	}
	repos, err := readRepos(o)
	if err != nil {
		return err
	}
	b := &bench{options: o}
	defer b.engine.Close()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\t"+strings.Join(columns(), "\t"))
	groups := map[string][]scores{}
	for _, r := range repos {
		group := "tuned on"
		if slices.Contains(strings.Split(o.heldOut, ","), r.name) {
			if group = "held out"; o.tuning {
				continue
			}
		}
		measured, err := b.measure(ctx, r)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		groups[group], groups["all"] = append(groups[group], measured), append(groups["all"], measured)
		fmt.Fprintln(table, row(r.name, []scores{measured}))
	}
	for _, group := range []string{"tuned on", "held out", "all"} {
		if len(groups[group]) > 0 {
			fmt.Fprintln(table, row(group, groups[group]))
		}
	}
	return table.Flush()
}

// row gives for each column the mean over the repositories that have it.
func row(name string, all []scores) string {
	for _, column := range columns() {
		var values []float64
		for _, measured := range all {
			if len(measured[column]) > 0 {
				values = append(values, mean(measured[column]))
			}
		}
		if name += "\t"; len(values) > 0 {
			name += fmt.Sprintf("%.3f", mean(values))
		}
	}
	return name
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
