package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/hook/transcript"
)

// A replay measures one repository.
type replay struct {
	options
	repository *repository
	hooks      hookSet
	scratch    string
	out        io.Writer

	labels   map[string]label
	checkout *checkout
}

func (r *replay) run() (err error) {
	if err := isolate(r.scratch); err != nil {
		return err
	}
	if r.labels, err = labelsOf(r.repository.source); err != nil {
		return err
	}
	if r.checkout, err = newCheckout(filepath.Join(r.scratch, "project"), r.repository.gitDir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.checkout.files.Close()) }()
	if r.repository.heldOut {
		r.printf("\n%s (held out)\n", r.repository.name)
	} else {
		r.printf("\n%s\n", r.repository.name)
	}
	measures := map[string]func() (*table, error){
		"runs":        r.measureRuns,
		"messages":    r.measureMessages,
		"sessions":    r.measureSessions,
		"speed":       r.measureSpeed,
		"prompts":     r.measurePrompts,
		"sample":      r.printSample,
		"corrections": r.measureCorrections,
	}
	for _, name := range r.measures {
		results, err := measures[name]()
		if err != nil {
			return err
		}
		r.printf("%s", results)
	}
	return nil
}

func (r *replay) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }

// chosenSessions returns the sessions that -session and -limit leave.
func (r *replay) chosenSessions() ([]recording, error) {
	sessions, err := r.repository.recordings()
	sessions = slices.DeleteFunc(sessions, func(s recording) bool { return !strings.Contains(s.id, r.session) })
	if r.limit > 0 && len(sessions) > r.limit {
		sessions = sessions[:r.limit]
	}
	return sessions, err
}

// list shows what was said or found about an event, if -list names the topic.
func (r *replay) list(topic string, entry transcript.Entry, finding string) {
	if !slices.Contains(r.topics, topic) {
		return
	}
	const head, tail = 700, 700
	text := recordedText(entry)
	if len(text) > head+tail {
		text = strings.ToValidUTF8(text[:head]+"\n[...]\n"+text[len(text)-tail:], "")
	}
	text = "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ")
	shown := fmt.Sprintf("### %s %s %s: %s\n%s\n", topic, shortID(entry.Session), idOf(entry), words.Clip(finding, 1500), text)
	r.printf("%s", strings.ReplaceAll(shown, r.checkout.dir, "."))
}

// isolate leaves this process only the variables that find programs, and a home under scratch.
func isolate(scratch string) error {
	home := filepath.Join(scratch, "home")
	variables := map[string]string{"HOME": home, "USERPROFILE": home, "GIT_CONFIG_NOSYSTEM": "1", "CHAINGUARD_HOME": stateDir(scratch)}
	for _, name := range []string{"PATH", "PATHEXT", "SystemRoot", "CHAINGUARD_DEBUG"} {
		variables[name] = os.Getenv(name)
	}
	os.Clearenv()
	for name, value := range variables {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return errors.Join(os.MkdirAll(home, 0o700), resetState(scratch))
}

// resetState leaves only a config with which a replay starts none of the project's tools.
func resetState(scratch string) error {
	if err := os.RemoveAll(stateDir(scratch)); err != nil {
		return err
	}
	return textfile.Write(filepath.Join(stateDir(scratch), "config.yaml"), []byte("checks: {checkers: false}\n"), 0o600)
}

// stateDir is where Chainguard keeps its state during a replay.
func stateDir(scratch string) string { return filepath.Join(scratch, "state") }
