//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
)

const (
	sessions  = 8
	fullTenth = 6
)

// Retention is set so low that it takes effect early in the run.
const settings = `
checks: {checkers: false}
history: {max_events: 300}
modes: {max_checkpoints: 20}
trust: {commands: [sh test.sh]}
tests: {command: sh test.sh}
`

type options struct {
	events, rounds int
	seed           uint64
	killRate       float64
	plugin         string
	progress       io.Writer
}

// A world is one project in two worktrees, and the agents at work in it.
type world struct {
	options
	ledger
	disk      disk
	home      string
	worktrees [2]string
	env       []string
	empty     string // the empty Go program

	agents []*agent

	// probe is timed while the others rest. Its session lasts the whole run, and nothing of it is killed.
	probe *agent

	full       atomic.Bool
	committing sync.Mutex
}

func newWorld(scratch string, o options) (w *world, err error) {
	w = &world{options: o, ledger: newLedger(), disk: mountDisk(filepath.Join(scratch, "disk")), empty: filepath.Join(scratch, "empty")}
	if w.plugin, err = filepath.Abs(w.plugin); err != nil {
		return nil, err
	}
	on := func(name string) string { return filepath.Join(w.disk.dir, name) }
	w.home, w.worktrees = on("home"), [2]string{on("shop"), on("shop-next")}
	w.env = append(testenv.GitEnvironment(), "PATH="+os.Getenv("PATH"), "HOME="+scratch, "TMPDIR="+on("tmp"), "CHAINGUARD_HOME="+w.home, "CHAINGUARD_KEYCHAIN=off")
	for path, content := range map[string]string{
		w.empty + ".go":        "package main\n\nfunc main() {}\n",
		on("tmp/.keep"):        "",
		on("home/config.yaml"): settings,
		on("shop/go.mod"):      "module shop\n\ngo 1.22\n",
		on("shop/generate.sh"): `mkdir -p "$FOLDER" && printf %s "$2" > "$FOLDER/$1"`,
		on("shop/test.sh"):     `if grep -rqs broken "$FOLDER"; then echo "error: the price list of $FOLDER is unreadable"; exit 1; fi`,
	} {
		err = errors.Join(err, textfile.Write(path, []byte(content), 0o644))
	}
	for i := range sessions {
		w.agents = append(w.agents, w.newAgent(i, w.killRate))
	}
	w.probe = w.newAgent(sessions, 0)
	if err == nil {
		_, err = w.run(w.worktrees[0], "sh", "-c", "git init -q -b main && git config gc.auto 0 && git config maintenance.auto false && "+
			"git add . && git commit -q -m Start && git worktree add -q ../shop-next")
	}
	return w, errors.Join(err, exec.Command("go", "build", "-ldflags=-s -w", "-o", w.empty, w.empty+".go").Run())
}

// run takes any complaint for a failure.
func (w *world) run(dir, program string, args ...string) (string, error) {
	var complaints strings.Builder
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = dir, w.env, &complaints
	output, err := command.Output()
	if err != nil || complaints.Len() > 0 {
		err = errors.Join(fmt.Errorf("%s %q: %s", filepath.Base(program), args, &complaints), err)
	}
	return string(output), err
}

// play runs all events, and measures after each tenth of them.
func (w *world) play() (tenths []measures, err error) {
	defer w.windDown()
	for tenth := 1; tenth <= 10; tenth++ {
		began := time.Now()
		if err := w.playTenth(tenth); err != nil {
			return nil, err
		}
		measured, err := w.measure()
		if err = errors.Join(err, w.commitBoards()); err != nil {
			return nil, err
		}
		tenths = append(tenths, measured)
		fmt.Fprintf(w.progress, "tenth %d took %s\n", tenth, time.Since(began).Round(time.Second))
	}
	return tenths, nil
}

// commitBoards does what the user would, or every scan would have more cards to look at.
func (w *world) commitBoards() error {
	for _, dir := range w.worktrees {
		if _, err := w.run(dir, "sh", "-c", "[ ! -d .claude ] || git add .claude ':!*.tmp' && git commit -q --allow-empty -m Board"); err != nil {
			return err
		}
	}
	return nil
}

func (w *world) playTenth(tenth int) (err error) {
	if tenth == fullTenth && w.disk.unmounted == nil {
		release, fillErr := w.disk.fill()
		if fillErr != nil {
			return fillErr
		}
		w.full.Store(true)
		defer func() {
			err = release()
			w.full.Store(false)
		}()
	}
	var working sync.WaitGroup
	for _, a := range w.agents {
		working.Go(func() {
			for range w.events / 10 / sessions {
				w.count("events")
				if w.full.Load() {
					w.count("events on a full disk")
				}
				a.step()
			}
		})
	}
	working.Wait()
	return nil
}

// windDown ends every session in good order, after a write to each shared file.
func (w *world) windDown() {
	for _, a := range append(w.agents, w.probe) {
		a.killRate = 0
		a.addCard()
		a.storeInstinct()
		a.endTurn()
		a.endSession()
		a.Close()
	}
}
