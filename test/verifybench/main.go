// Verifybench measures `chainguard verify` against a plain run of the same tests, with real runners.
// Run it with "make bench-verify" on a quiet machine.
//
// Each round times the plain command and then each case, so that both meet the same load. A figure is the median of
// the rounds' ratios. The exit status is 1 if a target is missed and 2 if the run itself failed.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/task/verification"
)

// A benchCase edits the first module, and says what the result must then show.
type benchCase struct {
	name   string
	target float64

	// rate is what the module returns and expected what its test asks for. Both are 1 on the base.
	rate, expected int
	stored         bool
	shows          func(*verification.Result) bool
}

var cases = []benchCase{
	{"all pass", 1.7, 1, 1, false, func(r *verification.Result) bool { return r.Outcome == verification.Passed }},
	{"unchanged", 1, 1, 1, true, func(r *verification.Result) bool { return r.Stored }},
	{"new failure", 3, 2, 1, false, func(r *verification.Result) bool { return len(r.NewFailures) == 1 }},
	{"edited test", 3, 2, 2, false, func(r *verification.Result) bool { return len(r.Fixed) == 1 && len(r.ChangedExpectations) == 1 }},
}

type bench struct {
	modules, waitMS, rounds int
	program, scratch        string
}

func main() {
	var b bench
	pattern := flag.String("run", "", "measure only the runners that match this regular expression")
	flag.IntVar(&b.modules, "modules", 20, "source files, each with a file of five tests")
	flag.IntVar(&b.waitMS, "wait", 30, "milliseconds that each test takes")
	flag.IntVar(&b.rounds, "rounds", 5, "timed rounds")
	flag.Parse()
	met, err := b.run(*pattern)
	if err != nil {
		fmt.Fprintln(os.Stderr, "verifybench:", err)
		os.Exit(2)
	} else if !met {
		os.Exit(1)
	}
}

func (b *bench) run(pattern string) (met bool, err error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return false, err
	}
	if b.program, err = filepath.Abs("build/chainguard"); err != nil {
		return false, err
	}
	if b.scratch, err = os.MkdirTemp("", "verifybench"); err != nil {
		return false, err
	}
	defer os.RemoveAll(b.scratch)
	met = true
	fmt.Printf("%-12s %-12s %8s %6s %6s\n", "runner", "case", "plain", "ratio", "target")
	for _, p := range projects() {
		if !wanted.MatchString(p.runner) {
			continue
		}
		plain, ratios, err := b.measure(p)
		if err != nil {
			return false, fmt.Errorf("%s: %w", p.runner, err)
		}
		for i, c := range cases {
			fmt.Printf("%-12s %-12s %7.1fs %6.2f %6.1f\n", p.runner, c.name, median(plain), median(ratios[i]), c.target)
			met = met && median(ratios[i]) <= c.target
		}
	}
	return met, nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (b *bench) measure(p project) (plain []float64, ratios [][]float64, err error) {
	root, err := os.MkdirTemp(b.scratch, "shop")
	if err != nil {
		return nil, nil, err
	}
	if err := b.create(root, p); err != nil {
		return nil, nil, err
	}
	ratios = make([][]float64, len(cases))
	// The first round fills the runners' caches.
	for round := range b.rounds + 1 {
		if err := write(root, p.module(0, 1, 1, round+1, b.waitMS)); err != nil {
			return nil, nil, err
		}
		seconds, output, err := b.timed(root, "sh", "-c", p.command)
		if err != nil {
			return nil, nil, fmt.Errorf("%w: %s", err, output)
		}
		for i, c := range cases {
			took, err := b.verify(root, p, c, round)
			if err != nil {
				return nil, nil, err
			} else if round > 0 {
				ratios[i] = append(ratios[i], took/seconds)
			}
		}
		if round > 0 {
			plain = append(plain, seconds)
		}
	}
	return plain, ratios, nil
}

func (b *bench) verify(root string, p project, c benchCase, round int) (float64, error) {
	// Each case gets source that no compiler has seen, as the plain run did.
	if !c.stored {
		if err := write(root, p.module(0, c.rate, c.expected, 1000*(round+1)+c.rate+c.expected, b.waitMS)); err != nil {
			return 0, err
		}
	}
	took, output, _ := b.timed(root, b.program, "verify", "--base", "HEAD", "--json") // the result says more than the exit status
	var result verification.Result
	if err := json.Unmarshal(output, &result); err != nil || !c.shows(&result) || len(result.NotMeasured) > 0 {
		return 0, fmt.Errorf("%s: unexpected result: %s", c.name, output)
	}
	return took, nil
}

func (b *bench) create(root string, p project) error {
	err := write(root, p.files)
	for i := 0; i < b.modules && err == nil; i++ {
		err = write(root, p.module(i, 1, 1, 0, b.waitMS))
	}
	if err == nil && p.files["package.json"] != "" {
		err = os.Symlink(installed("js-runners-1", "node_modules"), filepath.Join(root, "node_modules"))
	}
	if err == nil {
		err = write(root, map[string]string{".gitignore": "node_modules\n__pycache__\n"})
	}
	if err == nil {
		_, _, err = b.timed(root, "sh", "-c", "git init -q && git add . && git commit -qm base")
	}
	return err
}

func write(root string, files map[string]string) error {
	for name, content := range files {
		if err := textfile.Write(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// installed is a path among the programs that .ci/run installs.
func installed(elements ...string) string {
	cache, _ := os.UserCacheDir()
	return filepath.Join(cache, "chainguard-ci", filepath.Join(elements...))
}

func (b *bench) timed(root, program string, args ...string) (seconds float64, output []byte, err error) {
	command := exec.Command(program, args...)
	command.Dir = root
	cache, _ := os.UserCacheDir()
	command.Env = slices.Concat([]string{"GOCACHE=" + filepath.Join(cache, "go-build")}, os.Environ(), testenv.GitEnvironment(), []string{
		"HOME=" + b.scratch, "CHAINGUARD_HOME=" + filepath.Join(b.scratch, "state"),
		"PATH=" + installed("pytest-python-3.13", "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
	})
	started := time.Now()
	output, err = command.Output()
	return time.Since(started).Seconds(), output, err
}
