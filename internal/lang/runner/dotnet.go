package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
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
		filterOptions: "--filter --filter-class --filter-method --filter-trait -f --framework",
		noRunOptions:  "-t --list-tests",
		adjust:        adjustDotnet,
		parse:         parseDotnet,
		startErrors: []string{
			"error MSB1001", "error MSB1003", "error MSB1009", "error MSB1011", "error NU1301", "error NETSDK1045",
			"No .NET SDKs were found", "You must install or update .NET",
		},
		failureSamples: []string{
			"Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 1 ms - A.dll (net8.0)",
			"A.cs(1,1): error CS1002: ; expected",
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
		marks := []string{"Microsoft.NET.Test.Sdk", "MSTest", "xunit", "NUnit", "TUnit", "IsTestProject"}
		if !hasSourceWith(p.root, ".csproj .fsproj .vbproj .props", marks...) {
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
	return slices.DeleteFunc(asOperands(args, "--project --solution"), func(arg shell.Argument) bool {
		solution := listed(".sln .slnx", filepath.Ext(arg.Value)) && filepath.Dir(from(r.Dir, arg.Value)) == r.Dir
		return arg.Option == "" && (solution || strings.Contains(arg.Value, "="))
	})
}

func parseDotnet(lines []string) summary {
	s := summary{openEnded: true}
	for i, line := range lines {
		switch text := strings.TrimSpace(line); {
		case strings.Contains(text, " - Failed: ") && strings.Contains(text, ", Total: "),
			strings.HasPrefix(text, "Test summary: total: "):
			s.recordDotnet(text)
		case strings.HasPrefix(text, "Total tests: "), strings.HasPrefix(text, "Test run summary: "):
			s.recordDotnet(strings.Join(block(lines, i, startsWith("Total time", "duration:", "Test Run ")), " "))
		case strings.HasPrefix(text, "No test is available in "), strings.HasPrefix(text, "No test matches the given testcase filter"):
			s.record(0, 0, 0)
		case text == "Test Run Failed." || strings.HasPrefix(text, "Test Run Aborted"):
			s.broken = "the test run failed"
		case strings.HasPrefix(line, "  Failed ") && strings.HasSuffix(line, "]") && strings.Contains(line, " ["):
			s.failDotnet(line[len("  Failed"):strings.LastIndex(line, " [")], block(lines, i, startsWith("Failed", "Passed")))
		case words.ContainsAny(line, "): error CS", "): error FS", "): error BC") && len(s.failures) < maxFailures:
			s.broken = "the code does not compile"
			place, message, _ := strings.Cut(text, "): error ")
			file, position, _ := strings.Cut(place, "(")
			code, message, _ := strings.Cut(message, ": ")
			message, _, _ = strings.Cut(message, " [")
			s.failures = append(s.failures, Failure{code, file, numbersAfter("line " + position)["line"], message})
		}
	}
	return s
}

func (s *summary) recordDotnet(text string) {
	counts := numbersAfter(text)
	s.record(counts.sum("passed", "succeeded"), counts["failed"], counts["skipped"])
}

func (s *summary) failDotnet(name string, details []string) {
	failure := Failure{Name: strings.TrimSpace(name)}
	for i, line := range details {
		if strings.HasSuffix(line, "Error Message:") && i+1 < len(details) {
			failure.Message = strings.TrimSpace(details[i+1])
		}
		_, place, _ := strings.Cut(line, ") in ")
		if file, number, ok := strings.Cut(place, ":line "); ok && failure.File == "" {
			failure.File = file
			failure.Line = numbersAfter("line " + number)["line"]
		}
	}
	s.failures = append(s.failures, failure)
}
