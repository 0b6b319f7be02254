// Memorybench measures the memory's speed and size on generated repositories, each
// figure beside its baseline in the same run. It needs Linux, git and ripgrep.
//
//	make build && go run ./test/memorybench [-files 2000,20000] [-embeddings DIR]
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/testenv"
)

func main() {
	sizes := flag.String("files", "2000,20000", "files in each repository, of five symbols each")
	embeddings := flag.String("embeddings", "", "the folder \"embeddings\" of a home with the model, to measure it too")
	rounds := flag.Int("rounds", 30, "timed rounds")
	flag.Parse()
	for size := range strings.SplitSeq(*sizes, ",") {
		files, err := strconv.Atoi(size)
		if err == nil {
			err = run(context.Background(), files, *rounds, *embeddings)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "memorybench:", err)
			os.Exit(1)
		}
	}
}

// A lab is one generated repository with a home of its own.
type lab struct {
	ctx                     context.Context
	checkout, scratch, root string
	env                     []string
	rounds                  int
}

func run(ctx context.Context, files, rounds int, embeddings string) error {
	scratch, err := os.MkdirTemp("", "chainguard-memorybench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	l := &lab{ctx: ctx, scratch: scratch, root: filepath.Join(scratch, "shop"), rounds: rounds}
	if l.checkout, err = os.Getwd(); err != nil {
		return err
	}
	l.env = append(testenv.GitEnvironment(), "PATH="+os.Getenv("PATH"), "HOME="+scratch,
		"CHAINGUARD_HOME="+filepath.Join(scratch, "state"), "CLAUDE_PLUGIN_ROOT="+l.checkout)
	fmt.Printf("%d files, %d symbols\n", files, files*symbolsPerFile)
	if err := l.prepare(files); err != nil {
		return err
	}
	for _, step := range []func() error{l.build, l.refresh, l.hook, func() error { return l.server(embeddings) }} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) prepare(files int) error {
	empty := filepath.Join(l.scratch, "empty")
	if err := cmp.Or(newCorpus().write(l.root, files), os.WriteFile(empty+".go", []byte("package main\n\nfunc main() {}\n"), 0o644)); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", empty, empty+".go")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	for _, cmd := range []*exec.Cmd{build, l.command("git", "init", "-q"), l.command("git", "-c", "core.bigFileThreshold=1", "add", "-A"),
		l.command("git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-qm", "Start")} {
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", cmd, err, output)
		}
	}
	return nil
}

func (l *lab) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.ctx, program, args...)
	cmd.Dir, cmd.Env = l.root, l.env
	return cmd
}

// running makes a program a piece of work to time.
func (l *lab) running(program string, args ...string) func(int) error {
	return func(int) error {
		_, err := l.command(program, args...).Output()
		return err
	}
}

// compare prints the ratio of the medians of work and its baseline, which take turns.
func compare(name string, rounds int, work, baseline func(round int) error) error {
	var times [2][]time.Duration
	for round := range rounds {
		for i, do := range []func(int) error{work, baseline} {
			started := time.Now()
			if err := do(round); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			times[i] = append(times[i], time.Since(started))
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[rounds/2].Seconds() * 1000 }
	fmt.Printf("  %-52s %6.2f  (%.1f ms / %.1f ms)\n", name, median(0)/median(1), median(0), median(1))
	return nil
}
