// Genbuiltins writes the tables of JavaScript's built-ins into a folder. It
// installs TypeScript, @types/node and globals with npm, and outlines their
// declarations with the extractor that reads every other file. Run it through
// go generate, also after changing the extractor's flags or steps.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/javascript"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: genbuiltins FOLDER")
		os.Exit(2)
	}
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "genbuiltins:", err)
		os.Exit(1)
	}
}

func generate(folder string) error {
	scratch, err := os.MkdirTemp("", "genbuiltins")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	install := exec.Command("npm", "install", "--prefix", scratch, "--ignore-scripts",
		"typescript@5.9.3", "@types/node@24.19.5", "globals@17.15.1")
	install.Stderr = os.Stderr
	if err := install.Run(); err != nil {
		return err
	}
	modules := filepath.Join(scratch, "node_modules")
	write := func(name, table string, err error) error {
		if err != nil {
			return err
		}
		return textfile.Write(filepath.Join(folder, name+".table"), []byte(table), 0o644)
	}
	for name, patterns := range map[string][]string{
		"language": {"typescript/lib/lib.es*.d.ts"},
		"web":      {"typescript/lib/lib.dom*.d.ts"},
		"node":     {"@types/node/*.d.ts", "@types/node/[adfrst]*/*.d.ts", "@types/node/compatibility/*.d.ts"},
	} {
		table, err := outline(modules, patterns)
		if err := write(name, table, err); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	table, err := environments(modules)
	return write("environments", table, err)
}

// outline parses the files as a single source, because they share one scope.
func outline(modules string, patterns []string) (string, error) {
	var source []byte
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(modules, pattern))
		// The folders ts5.6 and the like repeat files for older compilers.
		isForOldCompiler := func(path string) bool { return strings.HasPrefix(filepath.Base(filepath.Dir(path)), "ts5") }
		for _, path := range slices.DeleteFunc(paths, isForOldCompiler) {
			text, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			if file, err := javascript.Language.Parse(context.Background(), path, text); err != nil || file.Broken {
				return "", errors.Join(fmt.Errorf("cannot parse %s", path), err)
			}
			source = append(append(source, text...), '\n')
		}
	}
	file, err := javascript.Language.Parse(context.Background(), "all.d.ts", source)
	if err != nil {
		return "", err
	}
	return compact(file.Table()), nil
}

// compact blanks line numbers, unknown values and the bodies that have no rows.
func compact(table string) string {
	const firstExpr, line, endLine, body = 5, 8, 9, 10
	var rows [][]string
	owners := map[string]bool{}
	for row := range strings.Lines(table) {
		columns := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		rows = append(rows, columns)
		owners[columns[0]] = true
	}
	var lines []string
	for _, columns := range rows {
		columns[line], columns[endLine] = "", ""
		for i := firstExpr; i < line; i++ {
			if columns[i] == "?" {
				columns[i] = ""
			}
		}
		if !owners[columns[body]] {
			columns[body] = ""
		}
		lines = append(lines, strings.TrimRight(strings.Join(columns, "\t"), "\t"))
	}
	return strings.Join(lines, "\n") + "\n"
}

// environments lists the globals of hosts, bundlers and test runners.
func environments(modules string) (string, error) {
	text, err := os.ReadFile(filepath.Join(modules, "globals", "globals.json"))
	if err != nil {
		return "", err
	}
	var all map[string]map[string]bool
	if err := json.Unmarshal(text, &all); err != nil {
		return "", err
	}
	names := strings.Fields("arguments undefined cy Cypress System ActiveXObject XDomainRequest openDatabase")
	for _, environment := range strings.Fields(`builtin browser node commonjs amd worker serviceworker sharedWorker
		audioWorklet paintWorklet webextensions greasemonkey bunBuiltin denoBuiltin react-native webpack rspack
		jest vitest mocha jasmine qunit chai protractor jquery svelte vue astro`) {
		for name := range all[environment] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var rows strings.Builder
	for _, name := range slices.Compact(names) {
		fmt.Fprintf(&rows, "/\t%s\t%s\n", name, code.Variable)
	}
	return code.SortTable(rows.String()), nil
}
