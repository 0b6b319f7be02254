package node

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/javascript"
)

const maxSourceBytes = 4 << 20

// A statement is its first line, from 1, and its start and end on that line, in UTF-16 units from 0.
type statement [3]int

func (a *attempt) findStatements(ctx context.Context) {
	a.statements = map[string][]statement{}
	for _, file := range a.job.Cover {
		if !slices.Contains([]string{".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts"}, path.Ext(file)) {
			continue
		}
		source, err := textfile.Read(filepath.Join(a.root, file), maxSourceBytes)
		var root tree.Node
		if err == nil {
			// Without the extractor's rewriting, which moves columns.
			root, err = tree.Parse(ctx, javascript.Language.Grammar(file), file, string(source))
		}
		if err != nil {
			a.addGap("coverage of "+file, err.Error(), "")
			continue
		}
		a.statements[file] = statementsOf(root, string(source))
	}
}

func statementsOf(root tree.Node, source string) []statement {
	width := func(text string) int { return len(utf16.Encode([]rune(text))) }
	statements := []statement{}
	for n := range root.Descendants() {
		if isExecutable(n) {
			column := width(source[strings.LastIndexByte(source[:n.Start()], '\n')+1 : n.Start()])
			firstLine, _, _ := strings.Cut(n.Text(), "\n")
			statements = append(statements, statement{n.Line(), column, column + width(firstLine)})
		}
	}
	return statements
}

// isExecutable reports whether reaching a node is an event of its own. Declarations of functions and types are not.
func isExecutable(n tree.Node) bool {
	switch kind := n.Kind(); {
	case n.Role() == "body" && n.Parent().Kind() == "arrow_function":
		// Where a function starts, V8 counts the calls of that function.
		return !slices.Contains([]string{"statement_block", "arrow_function", "function", "function_expression", "class"}, kind)
	case kind == "lexical_declaration", kind == "variable_declaration":
		return n.Child(0).Field("value").Exists() && isCompiled(n)
	case kind == "expression_statement":
		return n.Child(0).Kind() != "string" && n.Child(0).Kind() != "internal_module" && isCompiled(n)
	default:
		return strings.HasSuffix(kind, "_statement") && !words.HasAnyPrefix(kind, "import", "export", "empty") && isCompiled(n)
	}
}

func isCompiled(n tree.Node) bool {
	for above := n; above.Exists(); above = above.Parent() {
		if above.Kind() == "ambient_declaration" || above.Kind() == "ERROR" {
			return false
		}
	}
	return true
}

// A doubt is a reason why a line that was not seen to run may have run.
type doubt struct{ why, remedy string }

func (a *attempt) addCoverage(ctx context.Context) {
	if len(a.statements) == 0 || !a.has(kindEnd) {
		return
	}
	a.report.Coverage = map[string]harness.Coverage{}
	builds := a.loadedBuilds(ctx)
	doubted := map[doubt][]string{}
	for _, file := range slices.Sorted(maps.Keys(a.statements)) {
		coverage, measured := a.coverageOf(file)
		reason := a.doubtAbout(file, measured, builds)
		if reason.why != "" && len(coverage.Unrun) > 0 {
			doubted[reason] = append(doubted[reason], file)
		} else {
			a.report.Coverage[file] = coverage
		}
	}
	for _, reason := range slices.SortedFunc(maps.Keys(doubted), func(x, y doubt) int { return strings.Compare(x.why, y.why) }) {
		a.addGap("coverage of "+words.Some(doubted[reason], 3, ", "), reason.why, reason.remedy)
	}
}

// coverageOf adds up all processes. If none measured the file, none of it ran.
func (a *attempt) coverageOf(file string) (coverage harness.Coverage, measured bool) {
	starts := map[int]bool{}
	for _, s := range a.statements[file] {
		starts[s[0]] = true
	}
	ran := map[int]bool{}
	for _, r := range a.all(kindLines) {
		if a.relative(r.File) != file {
			continue
		}
		measured = true
		for _, line := range r.Lines {
			ran[line] = ran[line] || slices.Contains(r.Ran, line)
		}
	}
	for _, line := range slices.Sorted(maps.Keys(starts)) {
		if hasRun, isPlaced := ran[line]; hasRun {
			coverage.Ran = append(coverage.Ran, line)
		} else if isPlaced || !measured {
			coverage.Unrun = append(coverage.Unrun, line)
		}
	}
	return coverage, measured
}

func (a *attempt) doubtAbout(file string, measured bool, builds []build) doubt {
	const withMaps = "Build with source maps before the tests, or let the tests import the source."
	for _, r := range a.all(kindDoubt) {
		if r.File == "" {
			return doubt{a.portable(r.Message), "Test that code in the runner's own process."}
		} else if a.relative(r.File) == file {
			return doubt{a.portable(r.Message), withMaps}
		}
	}
	ended := a.all(kindEnded)
	for _, r := range a.all(kindBegan) {
		if !slices.ContainsFunc(ended, func(end record) bool { return end.ID == r.ID }) {
			return doubt{a.relative(r.File) + " was killed before it could report", "Let it exit, for example by calling process.exit on SIGTERM."}
		}
	}
	for _, b := range builds {
		if !b.mapped && isBelow(path.Dir(b.folder), file) && !isBelow(b.folder, file) {
			return doubt{"the tests ran the build in " + b.folder + ", which could not be mapped to its source", withMaps}
		}
	}
	for _, r := range a.all(kindLoaded) {
		loaded := a.relative(r.File)
		if loaded == file && !measured {
			return doubt{"the runner loaded it without measuring it", "Remove what excludes it from the runner's coverage."}
		} else if loaded != file && stem(loaded) == stem(file) && path.Ext(loaded) == ".js" && !measured {
			return doubt{"the tests ran " + loaded + " in its place", withMaps}
		}
	}
	if name := path.Base(file); !measured && (strings.Contains(name, ".config.") || strings.HasPrefix(name, ".")) {
		return doubt{why: "tools load their configuration in ways that cannot be measured"}
	}
	return doubt{}
}

func stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func isBelow(folder, file string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }
