package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/mod/modfile"
)

// ownPackage is the operand for the Go package in the current folder, without those below.
const ownPackage = "the package ."

func goTest() *tool {
	return &tool{
		name: "go test",
		valued: "-C -count -timeout -tags -p -parallel -cpu -coverprofile -covermode -coverpkg -ldflags -gcflags -mod -modfile -vet -shuffle -exec -o " +
			"-bench -benchtime -fuzztime -cpuprofile -memprofile -trace -outputdir -overlay",
		selectors:  "-run --run -test.run -skip --skip -test.skip -fuzz",
		switches:   "-short --short -test.short",
		inert:      "-c -n -list --list -test.list -help",
		extensions: ".go",
		adjust:     adjustGo,
		parse:      parseGo,
		refusals:   []string{"flag provided but not defined", "go.mod file not found", "does not contain main module", "cannot find main module", "directory not found", "go: go.mod requires go", "invalid value \""},
		alarms:     []string{"FAIL\texample.com/a\t0.01s"},
		perPackage: true,
	}
}

func adjustGo(r *run, args []argument) []argument {
	var kept []argument
	named := false
	for _, arg := range slices.Concat(splitArguments(optionsFromEnv(r.Env, "GOFLAGS"), ""), args) {
		if arg.option == "-args" {
			break
		}
		switch {
		case arg.option == "-C":
			r.Dir = from(r.Dir, arg.value)
		case arg.option == "-count" && arg.value == "0":
			r.hollow = true
		case arg.option != "":
		case arg.value == "." || arg.value == "./":
			arg.value = ownPackage
		case arg.value == "./..." || arg.value == "all" || arg.value == "$(go list ./...)" || arg.value == modfile.ModulePath([]byte(readText(r.Dir, "go.mod")))+"/...":
			arg.value = "."
		default:
			arg.value = "the package " + arg.value
		}
		named = named || arg.option == ""
		kept = append(kept, arg)
	}
	if !named {
		kept = append(kept, argument{value: ownPackage})
	}
	return kept
}

// gotestsumArguments returns what gotestsum hands to go test.
func gotestsumArguments(args []string) []string {
	packages := []string{"./..."}
	if i := slices.Index(args, "--"); i >= 0 {
		args, packages = args[:i], args[i+1:]
	}
	for _, arg := range splitArguments(args, "--packages -f --format --junitfile --jsonfile") {
		switch {
		case asksForHelp(arg.option):
			return []string{arg.option}
		case arg.option == "--packages" || arg.option == "":
			packages = append(slices.DeleteFunc(slices.Clone(packages), func(p string) bool { return p == "./..." }), strings.Fields(arg.value)...)
		}
	}
	return packages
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
		case isGoVerdict(fields, "?"), strings.HasPrefix(line, "\t") && strings.Contains(line, "\t\tcoverage: "), line == "no packages to test":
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
	if len(fields) < 3 || fields[0] != verdict || isNumber(fields[1]) {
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
	if len(s.failures) >= maxFailures || slices.ContainsFunc(lines, startsWith("--- FAIL: "+name+"/")) {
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
		text = append(text, cleanLines(gjson.Get(line, "Output").String())...)
	}
	return text, found
}
