package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"

	"github.com/tidwall/gjson"
	"golang.org/x/mod/modfile"
)

// ownPackage is the operand for the Go package in the current folder, without those below.
const ownPackage = packagePrefix + "."

const packagePrefix = "the package "

func goTest() *runner {
	return &runner{
		name:     "go test",
		language: &languages.Go,
		commands: []string{"go test", "gotestsum"},
		detect:   detectGo,
		valueOptions: `-C -count -timeout -tags --tags --count --timeout -p -parallel -cpu -coverprofile -covermode -coverpkg -ldflags -gcflags -mod
			-modfile -vet -shuffle -exec -o -bench -benchtime -fuzztime -cpuprofile -memprofile -trace -outputdir -overlay`,
		filterOptions:  "-run --run -test.run -skip --skip -test.skip -fuzz",
		filterFlags:    "-short --short -test.short",
		variantOptions: "-tags",
		settingOptions: "-race -msan -asan",
		noRunOptions:   "-c -n -list --list -test.list -help",
		adjust:         adjustGo,
		parse:          parseGo,
		startErrors: []string{
			"flag provided but not defined", "go.mod file not found", "does not contain main module",
			"cannot find main module", "directory not found", "go: go.mod requires go", "invalid value \"",
		},
		failureSamples: []string{"FAIL\texample.com/a\t0.01s"},
		perPackage:     true,
		configFiles:    none,
		singleDashOnly: true,
		translate:      translateGotestsum,
	}
}

func detectGo(p *projectDir) Suite {
	if textfile.Exists(p.root, "go.mod") && p.testFile(&languages.Go) != "" {
		return Suite{"go test ./...", "go.mod"}
	}
	return Suite{}
}

func adjustGo(r *run, args []shell.Argument) []shell.Argument {
	var kept []shell.Argument
	var named, forProgram bool
	for _, arg := range slices.Concat(r.runner.parseArguments(optionsFromEnv(r.Env, "GOFLAGS")), args) {
		if forProgram = forProgram || arg.Option == "-args"; forProgram && !strings.HasPrefix(arg.Option, "-test.") {
			continue
		}
		if strings.HasPrefix(arg.Option, "--") {
			arg.Option = arg.Option[1:]
		}
		switch {
		case arg.Option == "-C":
			r.Dir = from(r.Dir, arg.Value)
		case arg.Option == "-count" && arg.Value == "0":
			r.runsNothing = true
		case arg.Option == "-exec" && listed("true echo", shell.Program(arg.Value)): // a way to only compile the tests
			r.isNoTest = true
		case arg.Option != "":
		case arg.Value == "." || arg.Value == "./":
			arg.Value = ownPackage
		case arg.Value == "./...", arg.Value == "all", arg.Value == "$(go list ./...)",
			arg.Value == modfile.ModulePath([]byte(readText(r.Dir, "go.mod")))+"/...":
			arg.Value = "."
		default:
			arg.Value = packagePrefix + arg.Value
		}
		named = named || arg.Option == ""
		kept = append(kept, arg)
	}
	if !named {
		kept = append(kept, shell.Argument{Value: ownPackage})
	}
	return kept
}

// translateGotestsum returns what gotestsum passes to go test.
func translateGotestsum(program string, args []string) ([]string, bool) {
	if program != "gotestsum" {
		return args, true
	}
	packages := []string{"./..."}
	if i := slices.Index(args, "--"); i >= 0 {
		args, packages = args[:i], args[i+1:]
	}
	for _, arg := range (shell.Syntax{Options: "--packages= -f= --format= --junitfile= --jsonfile="}).Parse(args) {
		switch {
		case asksForHelp(arg.Option):
			return nil, false
		case arg.Option == "--packages" || arg.Option == "":
			packages = slices.DeleteFunc(slices.Clone(packages), func(p string) bool { return p == "./..." })
			packages = append(packages, strings.Fields(arg.Value)...)
		}
	}
	return packages, true
}

func parseGo(lines []string) summary {
	lines, fromJSON := goEventText(lines)
	// Except with -json, go test ends with a line "FAIL" if any package failed.
	s := summary{openEnded: fromJSON}
	for i, line := range lines {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 0:
		case strings.HasPrefix(line, "--- PASS: "):
			s.passed++
			s.passes = append(s.passes, fields[2:min(3, len(fields))]...)
		case strings.HasPrefix(line, "--- SKIP: "):
			s.skipped++
		case strings.HasPrefix(strings.TrimSpace(line), "--- FAIL: ") && len(fields) > 2:
			s.failGo(lines, i, fields[2])
		case strings.HasPrefix(line, "=== FAIL: ") && len(fields) > 3:
			if !slices.ContainsFunc(lines, startsWith("=== FAIL: "+fields[2]+" "+fields[3]+"/")) {
				s.fail(fields[3], block(lines, i, startsWith("=== ", "DONE ")))
			}
		case isGoVerdict(fields, "ok"):
			s.count++
			s.ran = s.ran || !strings.Contains(line, "[no tests to run]")
		case isGoVerdict(fields, "?"), strings.HasPrefix(line, "\t") && strings.Contains(line, "\t\tcoverage: "),
			line == "no packages to test":
			s.count++
		case isGoVerdict(fields, "FAIL") && strings.HasSuffix(line, " failed]"):
			s.count++
			s.broken = "the code does not compile"
		case isGoVerdict(fields, "FAIL"), line == "FAIL":
			s.count++
			s.broken = cmp.Or(s.broken, "a package failed")
		case strings.HasPrefix(line, "# ") && i+1 < len(lines) && strings.Contains(lines[i+1], ".go:"):
			s.fail(fields[1], lines[i+1:i+2])
		case strings.HasPrefix(line, "DONE ") && strings.Contains(line, " test"):
			return gotestsumSummary(line, s.failures)
		}
	}
	if s.skipped > 0 && s.passed+s.failed == 0 {
		s.ran = false
	}
	return s
}

// isGoVerdict accepts a package's line, such as "ok  example.com/a  0.1s".
func isGoVerdict(fields []string, verdict string) bool {
	if len(fields) < 3 || fields[0] != verdict || isNumber(fields[1]) || fields[1] == "|" { // as in TAP and in Deno's summary
		return false
	}
	_, err := time.ParseDuration(fields[2])
	return err == nil || listed("(cached) [no [build [setup", fields[2])
}

// failGo counts top-level tests, and lists the innermost ones that failed.
func (s *summary) failGo(lines []string, i int, name string) {
	if !strings.Contains(name, "/") {
		s.failed++
	}
	if len(s.moreFailures) >= maxTests || slices.ContainsFunc(lines, startsWith("--- FAIL: "+name+"/")) {
		return
	}
	ends := startsWith("--- ", "=== ", "FAIL", "ok  ")
	details := block(lines, i, ends)
	if len(details) == 0 {
		// With -v a test's messages come before its verdict.
		for start := i - 1; start >= 0; start-- {
			if strings.HasPrefix(lines[start], "=== ") && strings.HasSuffix(lines[start], " "+name) {
				details = block(lines, start, ends)
				break
			}
		}
	}
	s.fail(name, details)
}

func gotestsumSummary(line string, failures []Failure) summary {
	counts := numbersBefore(line)
	failed := counts.sum("failure", "failures")
	s := summary{failures: failures}
	s.record(max(0, counts.sum("test", "tests")-failed-counts["skipped"]), failed, counts["skipped"])
	if counts.sum("error", "errors") > 0 {
		s.broken = "the code does not compile"
	}
	return s
}

// goEventText turns the events of go test -json back into the text they carry.
func goEventText(lines []string) (text []string, found bool) {
	for _, line := range lines {
		if !strings.HasPrefix(line, `{"`) || !strings.Contains(line, `"Action":`) {
			text = append(text, line)
			continue
		}
		found = true
		text = append(text, CleanLines(gjson.Get(line, "Output").String())...)
	}
	return text, found
}
