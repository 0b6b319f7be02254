package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

func cargoTest() *runner {
	return &runner{
		name:     "cargo test",
		language: &languages.Rust,
		commands: []string{"cargo test", "cargo t", "cargo nextest run", "cargo nextest r", "cargo insta test", "cargo miri test",
			"cargo hack test", "cross test", "cargo llvm-cov test", "cargo llvm-cov nextest"},
		detect:      detectCargo,
		configFiles: "nextest.toml",
		valueOptions: `-F --features -j --jobs --target --target-dir --profile -P --manifest-path --color --message-format
			--config -Z --test-threads --format --retries --unreferenced --output-path --ignore-filename-regex --fail-under-lines`,
		filterOptions:  "-p --package --exclude --test --bin --example --bench --skip -E --filterset --filter-expr --partition",
		filterFlags:    "--lib --bins --doc --examples --benches --ignored",
		variantOptions: "--features --all-features --no-default-features --include-ignored",
		settingOptions: "--release --target",
		noRunOptions:   "--no-run --list",
		adjust:         adjustCargo,
		parse:          parseCargo,
		startErrors: []string{
			"error: could not find `Cargo.toml`", "error: unexpected argument", "error: no such command",
			"error: Unrecognized option", "error: no test target named", "did not match any packages",
			"error: failed to download", "error: failed to get `",
		},
		failureSamples:  []string{"test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s"},
		perPackage:      true,
		findsByManifest: true,
	}
}

// A cargoLayout is the part of a Cargo.toml that decides which packages `cargo test` runs.
type cargoLayout struct {
	Package   *struct{}
	Workspace *struct{ Members []string }
}

// readCargoLayout returns the zero value for an invalid manifest, with which cargo runs nothing.
func readCargoLayout(dir string) (layout cargoLayout) {
	if manifest.DecodeTOML([]byte(readText(dir, "Cargo.toml")), &layout) != nil {
		return cargoLayout{}
	}
	return layout
}

func detectCargo(p *projectDir) Suite {
	docTests := []string{"/// ```", "//! ```"}
	if readText(p.root, "Cargo.toml") == "" || !hasSourceWith(p.root, ".rs", slices.Concat(languages.Rust.Tests.Inline, docTests)...) {
		return Suite{}
	}
	if readCargoLayout(p.root).Workspace != nil {
		return Suite{"cargo test --workspace", "Cargo.toml"}
	}
	return Suite{"cargo test", "Cargo.toml"}
}

func adjustCargo(r *run, args []shell.Argument) []shell.Argument {
	// +nightly names a toolchain.
	args = slices.DeleteFunc(args, func(arg shell.Argument) bool { return strings.HasPrefix(arg.Value, "+") && arg.Option == "" })
	everything := false
	for _, arg := range args {
		if path := from(r.Dir, arg.Value); arg.Option == "--manifest-path" && path != "" {
			r.Dir = filepath.Dir(path)
		}
		everything = everything || arg.Is("--workspace --all")
		// Without it cargo stops at the first target that fails, so its last summary decides.
		r.keepsGoing = r.keepsGoing || arg.Is("--no-fail-fast")
	}
	// Of one package's one target there is one summary, with or without --no-fail-fast.
	count := func(options string) int {
		return len(slices.DeleteFunc(slices.Clone(args), func(arg shell.Argument) bool { return !arg.Is(options) }))
	}
	if count("--lib --test --bin") == 1 && count("-p --package") == 1 && count("--workspace --all --bins --tests --all-targets") == 0 {
		r.keepsGoing = false
	}
	r.Dir = nearest(r.Dir, "Cargo.toml")
	layout := readCargoLayout(r.Dir)
	if !everything && layout.Package != nil && layout.Workspace != nil && len(layout.Workspace.Members) > 0 {
		r.limits = append(r.limits, "the workspace's root package")
	}
	return args
}

func parseCargo(lines []string) summary {
	var s, nextest summary
	unfinished := false // a test program started and gave no result, as when it crashes
	for i, line := range lines {
		switch text := strings.TrimSpace(line); {
		case strings.HasPrefix(line, "test result: "):
			unfinished = false
			counts := numbersBefore(line)
			s.record(counts["passed"], counts["failed"], counts["ignored"])
			if counts["filtered"] > 0 {
				s.filtered = "tests were filtered out"
			}
		case strings.HasPrefix(line, "test ") && strings.HasSuffix(line, " ... ok"):
			s.passes = append(s.passes, strings.TrimSuffix(line[len("test "):], " ... ok"))
		case strings.HasPrefix(text, "Summary [") && strings.Contains(text, " run: "):
			counts := numbersBefore(text)
			// Nextest repeats the summary of each failing test's own process.
			nextest.record(counts["passed"], counts.sum("failed", "timed"), counts["skipped"])
			nextest.failures = s.failures
			nextest.final = true
			s = nextest
		case strings.HasPrefix(line, "running ") && strings.Contains(line, " test"):
			unfinished = line != "running 0 tests"
		case strings.HasPrefix(line, "error: no tests to run"):
			s.failedAsEmpty = true
		case strings.HasPrefix(text, "FAIL [") && s.count > 0:
			s.failNextest(lines, text[strings.LastIndexByte(text, ' ')+1:])
		case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
			s.fail(strings.TrimSuffix(strings.TrimPrefix(line, "---- "), " stdout ----"),
				block(lines, i, startsWith("---- ", "failures:")))
		case strings.HasPrefix(line, "error: could not compile"):
			s.broken = "the code does not compile"
		case startsWith("error: test failed", "error: doctest failed", "error: test run failed")(line),
			strings.HasPrefix(line, "error: ") && words.ContainsAny(line, " target failed", " targets failed"):
			s.broken = "a test target failed"
		case strings.HasPrefix(line, "error") && i+1 < len(lines) && startsWith("--> ")(lines[i+1]):
			name, message, _ := strings.Cut(line, ": ")
			s.fail(name, []string{message, lines[i+1]})
		}
	}
	s.incomplete = unfinished && !s.final
	return s
}

func (s *summary) failNextest(lines []string, name string) {
	if i := slices.IndexFunc(lines, startsWith("thread '"+name+"'")); i >= 0 {
		s.fail(name, lines[i:min(len(lines), i+2)])
	} else {
		s.fail(name, nil)
	}
}
