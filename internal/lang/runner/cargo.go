package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

func cargoTest() *tool {
	return &tool{
		name:       "cargo test",
		valued:     "-F --features -j --jobs --target --target-dir --profile -P --manifest-path --color --message-format --config -Z --test-threads --format --retries",
		selectors:  "-p --package --exclude --test --bin --example --bench --skip -E --filterset --filter-expr --partition",
		switches:   "--lib --bins --doc --examples --benches --ignored",
		inert:      "--no-run --list",
		adjust:     adjustCargo,
		parse:      parseCargo,
		refusals:   []string{"error: could not find `Cargo.toml`", "error: unexpected argument", "error: no such command", "error: Unrecognized option", "error: no test target named", "did not match any packages", "error: failed to download", "error: failed to get `"},
		alarms:     []string{"test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s"},
		perPackage: true,
	}
}

func cargoCommand(args []string) (*tool, []string) {
	for len(args) > 0 && (strings.HasPrefix(args[0], "+") || listed("-q --quiet -v --locked --offline --frozen", args[0])) {
		args = args[1:]
	}
	var rest []string
	switch {
	case len(args) > 0 && listed("test t", args[0]):
		rest = args[1:]
	case len(args) > 1 && args[0] == "nextest" && listed("run r", args[1]):
		rest = args[2:]
	default:
		return nil, nil
	}
	t := cargoTest()
	if slices.Contains(rest, "--no-fail-fast") {
		// Otherwise cargo stops at the first target that fails, so its last summary decides.
		t.parse = func(lines []string) summary {
			s := parseCargo(lines)
			s.openEnded = true
			return s
		}
	}
	return t, rest
}

func adjustCargo(r *run, args []argument) []argument {
	everything := false
	for _, arg := range args {
		if path := from(r.Dir, arg.value); arg.option == "--manifest-path" && path != "" {
			r.Dir = filepath.Dir(path)
		}
		everything = everything || listed("--workspace --all", arg.option)
	}
	r.Dir = nearest(r.Dir, "Cargo.toml")
	manifest := readText(r.Dir, "Cargo.toml")
	if !everything && strings.Contains(manifest, "[workspace]") && strings.Contains(manifest, "[package]") && strings.Contains(manifest, "members") {
		r.limits = append(r.limits, "the workspace's root package")
	}
	return args
}

func parseCargo(lines []string) summary {
	var s summary
	for i, line := range lines {
		switch text := strings.TrimSpace(line); {
		case strings.HasPrefix(line, "test result: "):
			counts := numbersBefore(line)
			s.record(counts["passed"], counts["failed"], counts["ignored"])
			if counts["filtered"] > 0 {
				s.filtered = "tests were filtered out"
			}
		case strings.HasPrefix(text, "Summary [") && strings.Contains(text, " run: "):
			counts := numbersBefore(text)
			// Nextest repeats the summary of each failing test's own process.
			s = summary{failures: s.failures}
			s.record(counts["passed"], counts.sum("failed", "timed"), counts["skipped"])
		case strings.HasPrefix(line, "error: no tests to run"):
			s.refusedEmpty = true
		case strings.HasPrefix(text, "FAIL [") && s.count > 0:
			s.failNextest(lines, text[strings.LastIndexByte(text, ' ')+1:])
		case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
			s.fail(strings.TrimSuffix(strings.TrimPrefix(line, "---- "), " stdout ----"), block(lines, i, startsWith("---- ", "failures:")))
		case strings.HasPrefix(line, "error: could not compile"):
			s.broken = "the code does not compile"
		case startsWith("error: test failed", "error: doctest failed", "error: test run failed")(line), strings.HasPrefix(line, "error: ") && words.ContainsAny(line, " target failed", " targets failed"):
			s.broken = "a test target failed"
		case strings.HasPrefix(line, "error") && i+1 < len(lines) && startsWith("--> ")(lines[i+1]):
			name, message, _ := strings.Cut(line, ": ")
			s.fail(name, []string{message, lines[i+1]})
		}
	}
	return s
}

func (s *summary) failNextest(lines []string, name string) {
	if i := slices.IndexFunc(lines, startsWith("thread '"+name+"'")); i >= 0 {
		s.fail(name, lines[i:min(len(lines), i+2)])
	} else {
		s.fail(name, nil)
	}
}
