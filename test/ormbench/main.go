// Ormbench measures the column check on a real application. It counts the findings on the untouched
// code, then changes one field of one real query at a time to a name that the model or table lacks.
//
//	go run ./test/ormbench -orm django -fields fields.json ROOT
//
// The names come from the real ORM, through a script in fields/. Without -fields they come from
// the project's schema snapshot, so run `chainguard db connect` there first.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/check/column"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

func main() {
	orm := flag.String("orm", "", "one of "+strings.Join(slices.Sorted(maps.Keys(finders)), ", "))
	fields := flag.String("fields", "", "a JSON file that lists the fields of each model")
	limit := flag.Int("n", 400, "the most names to plant")
	verbose := flag.Bool("v", false, "list the misses")
	flag.Parse()
	if finders[*orm] == nil || flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	b, err := open(flag.Arg(0), *fields)
	if err == nil {
		err = b.measure(*orm, *limit, *verbose)
	}
	if err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	tree   worktree.Tree
	ws     *workspace.Workspace
	models models
	texts  map[string]string
}

func open(root, fields string) (*bench, error) {
	p, err := project.Find(root)
	if err != nil {
		return nil, err
	}
	b := &bench{tree: p.Tree, models: models{}, texts: map[string]string{},
		ws: &workspace.Workspace{Context: context.Background(), Root: p.Tree.Root, StateDir: p.Tree.StateDir}}
	if fields != "" {
		text, err := os.ReadFile(fields)
		return b, cmp.Or(err, json.Unmarshal(text, &b.models))
	}
	snapshot, err := dbschema.Load(p.Tree.StateDir, nil)
	if err != nil {
		return nil, errors.Join(errors.New("give -fields, or connect the project to its database"), err)
	}
	for _, table := range snapshot.Tables {
		b.models[table.Name] = table.ColumnNames()
	}
	return b, nil
}

func (b *bench) check(path, text string) ([]diagnostic.Finding, error) {
	return column.Check.Run(&check.Pass{Workspace: b.ws, Path: path, Content: []byte(text)})
}

// survey prints the findings on the untouched code, and returns the places to plant at.
func (b *bench) survey(orm string) (sites []site, err error) {
	paths, err := worktree.Files(b.ws.Context, b.tree.Root)
	certain := map[bool]int{}
	for _, path := range paths {
		_, content := b.tree.Read(path)
		if content == nil || !column.Check.Applies(path) {
			continue
		}
		findings, err := b.check(path, string(content))
		if err != nil {
			return nil, err
		}
		for _, finding := range findings {
			fmt.Printf("untouched, certain=%t: %s\n", finding.Certain, finding)
			certain[finding.Certain]++
		}
		if parser := parsers.For(path); parser != nil && !dbschema.IsMigration(path) {
			root, err := parser.Tree(b.ws.Context, path, string(content))
			if err != nil {
				return nil, err
			}
			b.texts[path] = strings.Repeat(" ", root.Start()) + root.Text()
			for n := range root.Descendants() {
				for _, s := range finders[orm](n, b.models) {
					s.path, s.line = path, n.Line()
					sites = append(sites, s)
				}
			}
		}
	}
	fmt.Printf("untouched: %d certain findings, %d hints\n", certain[true], certain[false])
	return sites, err
}

type tally struct{ planted, certain, hinted int }

func (b *bench) measure(orm string, limit int, verbose bool) error {
	sites, err := b.survey(orm)
	if err != nil {
		return err
	}
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(a.lot(), b.lot()) })
	tallies := map[bool]*tally{true: {}, false: {}}
	for _, s := range sites[:min(limit, len(sites))] {
		name, likely := b.models.absent(s, orm)
		text := b.texts[s.path]
		findings, err := b.check(s.path, text[:s.start]+name+text[s.start+len(s.name):])
		if err != nil {
			return err
		}
		tallies[likely].planted++
		switch at := slices.IndexFunc(findings, func(f diagnostic.Finding) bool { return f.Name == name }); {
		case at >= 0 && findings[at].Certain:
			tallies[likely].certain++
		case at >= 0:
			tallies[likely].hinted++
		case verbose:
			line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:s.start], '\n')+1:], "\n")
			fmt.Printf("missed: %s:%d: %s for %s in %.140s\n", s.path, s.line, name, s.name, strings.TrimSpace(line))
		}
	}
	fmt.Printf("%d places; likeliest names %+v; other names %+v\n", len(sites), *tallies[true], *tallies[false])
	return nil
}

// lot orders the sites at random, the same way each time.
func (s site) lot() uint32 { return crc32.ChecksumIEEE(fmt.Append(nil, s.path, s.start)) }
