package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

const (
	dotnetProjects   = ".csproj .fsproj .vbproj"
	testProjectMarks = "Microsoft.NET.Test.Sdk MSTest xunit NUnit TUnit IsTestProject"
)

func dotnetTest() *runner {
	return &runner{
		name:        "dotnet test",
		language:    &languages.CSharp,
		commands:    []string{"dotnet test"},
		detect:      detectDotnet,
		configFiles: "xunit.runner.json *.runsettings",
		valueOptions: `-c --configuration -l --logger -v --verbosity -r --runtime -a --arch -o --output -s --settings
			-e --environment --results-directory --collect --blame-hang-timeout --project --solution`,
		filterOptions: `--filter --filter-class --filter-method --filter-trait --filter-namespace --filter-query --filter-uid
			--filter-not-class --filter-not-method --filter-not-trait --filter-not-namespace --treenode-filter --test-modules -f --framework`,
		noRunOptions:     "-t --list-tests",
		adjust:           adjustDotnet,
		printsOneSummary: hasOneTestProject,
		parse:            parseDotnet,
		startErrors: []string{
			"error MSB1001", "error MSB1003", "error MSB1009", "error MSB1011", "error NU1301", "error NETSDK1045",
			"No .NET SDKs were found", "You must install or update .NET",
		},
		failureSamples: []string{
			"Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 1 ms - A.dll (net8.0)",
			"A.cs(1,1): error CS1002: ; expected",
			"Test Run Aborted.", // after a crash, the line above it says "Passed!"
		},
		perPackage:         true,
		singleDashOnly:     true,
		findsByManifest:    true,
		passesWithoutTests: true,
	}
}

func detectDotnet(p *projectDir) Suite {
	for _, pattern := range []string{"*.sln", "*.slnx", "*.csproj", "*.fsproj"} {
		names := namesIn(p.root, pattern)
		if len(names) == 0 {
			continue
		}
		if !hasSourceWith(p.root, dotnetProjects+" .props", strings.Fields(testProjectMarks)...) {
			break
		}
		if len(namesIn(p.root, "*.sln"))+len(namesIn(p.root, "*.slnx"))+len(namesIn(p.root, "*.*proj")) > 1 {
			return Suite{"dotnet test " + words.ShellWord(names[0]), names[0]}
		}
		return Suite{"dotnet test", names[0]}
	}
	return Suite{}
}

// adjustDotnet drops MSBuild's properties, and a solution in the current folder.
func adjustDotnet(r *run, args []shell.Argument) []shell.Argument {
	if slices.ContainsFunc(args, func(arg shell.Argument) bool { return arg.Is("--no-build") || strings.HasSuffix(arg.Value, ".dll") }) {
		r.prebuilt = r.Dir
	}
	return slices.DeleteFunc(asOperands(args, "--project --solution"), func(arg shell.Argument) bool {
		solution := listed(".sln .slnx", filepath.Ext(arg.Value)) && filepath.Dir(from(r.Dir, arg.Value)) == r.Dir
		return arg.Option == "" && (solution || strings.Contains(arg.Value, "="))
	})
}

// hasOneTestProject reports whether the run builds one test assembly: one project, for one framework.
func hasOneTestProject(r run) bool {
	dir := r.Dir
	if len(r.operands) == 1 && filepath.Ext(r.operands[0]) != ".sln" && filepath.Ext(r.operands[0]) != ".slnx" {
		if dir = from(r.Dir, r.operands[0]); listed(dotnetProjects, filepath.Ext(dir)) {
			dir = filepath.Dir(dir)
		}
	}
	if dir == "" || strings.Contains(readText(nearest(dir, "Directory.Build.props"), "Directory.Build.props"), "TargetFrameworks") {
		return false
	}
	found := 0
	several := anyFile(dir, func(rel string) bool {
		extension := filepath.Ext(rel)
		if !listed(dotnetProjects+" .sln .slnx .props .targets", extension) || filepath.Base(rel) == "Directory.Packages.props" {
			return false
		}
		text := readText(dir, rel)
		if strings.HasPrefix(extension, ".sln") {
			return words.ContainsAny(text, `"..\`, `"../`) // it has projects outside the folder
		}
		if !words.ContainsAny(text, strings.Fields(testProjectMarks)...) {
			return false
		}
		found++
		return found > 1 || !listed(dotnetProjects, extension) || strings.Contains(text, "TargetFrameworks")
	})
	return found == 1 && !several
}
