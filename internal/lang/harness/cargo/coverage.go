package cargo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
	"chainguard/internal/project"
)

// llvmTools are the programs that read what rustc's version of LLVM writes. The zero value means that there are none.
type llvmTools struct{ cov, profdata string }

// instrument returns the tools and the environment for a run with coverage. A wrapper adds the compiler's flag, because
// RUSTFLAGS would replace the project's own flags and instrument its dependencies too.
func instrument(ctx context.Context, job *harness.Job) (tools llvmTools, env []string, err error) {
	wrapper := filepath.Join(job.Cache, "rustc-with-coverage")
	if len(job.Cover) > 0 && runtime.GOOS != "windows" {
		if tools = findTools(ctx, job); tools.cov != "" {
			err = os.WriteFile(wrapper, []byte("#!/bin/sh\nexec \"$@\" -Cinstrument-coverage\n"), 0o700)
		}
	}
	if textfile.Exists(wrapper) { // later jobs keep it, so that nothing is compiled again
		env = []string{"RUSTC_WORKSPACE_WRAPPER=" + wrapper}
	}
	return tools, env, err
}

func findTools(ctx context.Context, job *harness.Job) llvmTools {
	rustc, _ := job.Exec(ctx, "rustc -vV && rustc --print target-libdir") // a failure shows no version
	lines := strings.Split(strings.TrimSpace(rustc.Output), "\n")
	_, version, _ := strings.Cut(rustc.Output, "LLVM version: ")
	major, _, _ := strings.Cut(version, ".")
	ofRustup := filepath.Join(filepath.Dir(lines[len(lines)-1]), "bin")
	for _, tools := range []llvmTools{
		{os.Getenv("LLVM_COV"), os.Getenv("LLVM_PROFDATA")},
		{filepath.Join(ofRustup, "llvm-cov"), filepath.Join(ofRustup, "llvm-profdata")},
		{"llvm-cov-" + major, "llvm-profdata-" + major},
		{"llvm-cov", "llvm-profdata"},
	} {
		if _, err := exec.LookPath(tools.profdata); err != nil {
			continue
		}
		if ran, _ := job.Exec(ctx, words.ShellWord(tools.cov)+" --version"); strings.Contains(ran.Output, "LLVM version "+major+".") {
			return tools
		}
	}
	return llvmTools{}
}

func addCoverage(ctx context.Context, job *harness.Job, report *harness.Report, space workspace, tools llvmTools, hadDocTests bool) error {
	switch {
	case len(job.Cover) == 0, report.Incomplete:
		return nil
	case runtime.GOOS == "windows":
		reports.NoCoverage(job, report, "it is not measured for Rust on Windows", "")
		return nil
	case hadDocTests:
		reports.NoCoverage(job, report, "stable Rust cannot measure documentation tests, which may run the code",
			"Test with --all-targets, which leaves them out.")
		return nil
	case tools.cov == "":
		reports.NoCoverage(job, report, "there are no LLVM tools that match rustc", "Run `rustup component add llvm-tools`.")
		return nil
	}
	lcov := filepath.Join(job.Scratch, "lines.lcov")
	ran, err := job.Exec(ctx, exportCommand(job, tools)+" > "+words.ShellWord(lcov))
	if ran.Exit != 0 {
		reports.NoCoverage(job, report, "the LLVM tools failed: "+words.Line(cmp.Or(ran.Output, "no output"), 200), "")
		return err
	}
	lines := reports.InjectedLines(job)
	// A macro runs inside the compiler, which is not among the measured programs.
	for _, c := range space.Packages {
		if slices.ContainsFunc(c.Targets, func(t target) bool { return slices.Contains(t.Kind, "proc-macro") }) {
			maps.DeleteFunc(lines, func(file string, _ map[int]bool) bool { return project.IsWithin(filepath.Dir(c.Manifest), file) })
		}
	}
	reports.SetCoverage(job, report, lines)
	return err
}

func exportCommand(job *harness.Job, tools llvmTools) string {
	quote := words.ShellWord
	merged := quote(filepath.Join(job.Scratch, "merged.profdata"))
	var command strings.Builder
	fmt.Fprintf(&command, "%s merge -sparse -o %s %s/*.profraw", quote(tools.profdata), merged, quote(job.Scratch))
	fmt.Fprintf(&command, " && %s export -format=lcov -instr-profile=%s", quote(tools.cov), merged)
	isProgram := func(rel string) bool {
		folder := path.Base(path.Dir(rel))
		return (folder == "deps" || folder == "examples") && path.Ext(rel) == ""
	}
	for _, program := range reports.Files(targetDir(job), isProgram) {
		command.WriteString(" -object " + quote(filepath.Join(targetDir(job), program)))
	}
	return command.String()
}
