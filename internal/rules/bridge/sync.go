package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/rules"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// Options configure a sync.
type Options struct {
	// PushOnly skips the pull. Prune deletes the orphans. Force replaces copies that other installations wrote.
	PushOnly, Prune, Force, DryRun bool
}

// A Report lists rule ids by what the sync did with them.
type Report struct {
	Pushed []string `json:"pushed"`
	Pulled []string `json:"pulled"`

	// Orphans are remote copies that have no local rule, and were not pulled.
	Orphans []string `json:"orphans"`
	Pruned  []string `json:"pruned"`

	// Conflicts are rules for which another installation has pushed a different version.
	Conflicts []string `json:"conflicts"`
	Problems  []string `json:"problems"`
}

func (r *Report) String() string {
	var lines []string
	add := func(label string, ids []string) {
		if len(ids) > 0 {
			lines = append(lines, label+": "+strings.Join(ids, ", "))
		}
	}
	add("Pushed", r.Pushed)
	add("Pulled as unapproved candidates", r.Pulled)
	add("Orphans, only in the service (--prune deletes those that you pushed)", r.Orphans)
	add("Deleted from the service", r.Pruned)
	add("Somebody else's version differs (--force replaces it)", r.Conflicts)
	if lines = append(lines, r.Problems...); len(lines) == 0 {
		return "The store and the service are in sync."
	}
	return strings.Join(lines, "\n")
}

type syncer struct {
	*client
	Options
	Report
	ctx     context.Context
	session *session.Session
	origin  string
}

// Sync pushes the user's approved rules and pulls the rules of others. On an error, the
// report lists what was done up to that point.
func Sync(ctx context.Context, s *session.Session, options Options) (*Report, error) {
	none := []string{}
	y := &syncer{Options: options, ctx: ctx, session: s, Report: Report{none, none, none, none, none, none}}
	var err error
	if y.client, err = newClient(); err != nil {
		return &y.Report, err
	}
	// Two syncs at once could each delete the copy that the other just made.
	unlock, err := textfile.Lock(ctx, filepath.Join(s.Project.Home, "bridge.lock"))
	if err != nil {
		return &y.Report, err
	}
	defer unlock()
	y.origin, err = origin(s)
	if err == nil {
		err = y.run()
	}
	return &y.Report, err
}

func origin(s *session.Session) (string, error) {
	path := filepath.Join(s.Project.Home, "bridge-id")
	if id, err := textfile.Read(path, 100); err == nil && len(id) > 0 {
		return strings.TrimSpace(string(id)), nil
	}
	id := rand.Text()
	return id, textfile.Write(path, []byte(id), 0o600)
}

func (y *syncer) run() error {
	book, err := instinct.Read(rules.Store(y.session).File)
	if err != nil {
		return err
	}
	memories, err := y.list(y.ctx)
	if err != nil {
		return err
	}
	copies := map[string][]memory{}
	for _, m := range memories {
		if m.id != "" {
			copies[m.id] = append(copies[m.id], m)
		}
	}
	for _, rule := range book.Rules {
		if err := y.note(rule.ID, y.push(rule, copies[rule.ID])); err != nil {
			return err
		}
	}
	maps.DeleteFunc(copies, func(id string, _ []memory) bool { return book.Has(id) })
	return y.handleRemoteOnly(copies)
}

// note adds a refusal to the report and returns nil, so that the sync continues. It returns any other error unchanged.
func (y *syncer) note(id string, err error) error {
	if errors.As(err, &refusal{}) {
		y.Problems = append(y.Problems, words.Line(id, 100)+": "+err.Error())
		return nil
	}
	return err
}

// push uploads a rule if it is approved and differs from its remote copies.
func (y *syncer) push(rule *instinct.Instinct, copies []memory) error {
	// A rule about changes is about one repository, and is shared through that.
	if rule.ApprovedBy != instinct.Human || rule.Kind() != instinct.Trigger {
		return nil
	}
	if err := rule.Check(y.session.Project.Redactor()); err != nil {
		return refusal{fmt.Errorf("not pushed: %w", err)}
	}
	wanted := memoryOf(rule, y.origin)
	own := slices.DeleteFunc(slices.Clone(copies), func(m memory) bool {
		return !y.Force && m.metadata.Origin != y.origin && m.metadata.Origin != ""
	})
	if len(own) == 0 && len(copies) > 0 {
		if !slices.ContainsFunc(copies, func(m memory) bool { return m.rule().Terms() == wanted.rule().Terms() }) {
			y.Conflicts = append(y.Conflicts, rule.ID)
		}
		return nil
	}
	if len(own) == 1 && strings.EqualFold(own[0].content, wanted.content) && reflect.DeepEqual(own[0].metadata, wanted.metadata) {
		return nil
	}
	if !y.DryRun {
		if err := y.replace(own, wanted); err != nil {
			return err
		}
	}
	y.Pushed = append(y.Pushed, rule.ID)
	return nil
}

// replace stores the wanted memory, and deletes the old copies only after that has succeeded.
func (y *syncer) replace(old []memory, wanted memory) (err error) {
	// The service cannot change content, and its hash ignores case.
	if n := slices.IndexFunc(old, func(m memory) bool { return strings.EqualFold(m.content, wanted.content) }); n >= 0 {
		wanted.hash = old[n].hash
		err = y.update(y.ctx, old[n].hash, wanted)
	} else {
		wanted.hash, err = y.create(y.ctx, wanted)
	}
	for _, m := range old {
		if err == nil && m.hash != wanted.hash {
			err = y.remove(y.ctx, m.hash)
		}
	}
	return err
}

func (y *syncer) handleRemoteOnly(copies map[string][]memory) error {
	var pulled rules.Candidates
	var ids []string
	for _, id := range slices.Sorted(maps.Keys(copies)) {
		own := slices.DeleteFunc(slices.Clone(copies[id]), func(m memory) bool { return m.metadata.Origin != y.origin })
		if len(own) > 0 && y.Prune {
			if err := y.note(id, y.prune(id, own)); err != nil {
				return err
			}
		} else if rule := y.candidate(copies[id][0]); rule != nil && len(own) == 0 {
			pulled = append(pulled, rule)
			ids = append(ids, id)
		} else {
			y.Orphans = append(y.Orphans, words.Line(id, 100))
		}
	}
	if len(pulled) > 0 && !y.DryRun {
		noApprovalNeeded := func([]approval.Request) error { return nil } // the rules are stored as unapproved
		if _, err := rules.Apply(y.session, pulled, noApprovalNeeded); err != nil {
			return err
		}
	}
	y.Pulled = append(y.Pulled, ids...)
	return nil
}

func (y *syncer) prune(id string, own []memory) error {
	for _, m := range own {
		if y.DryRun {
			break
		}
		if err := y.remove(y.ctx, m.hash); err != nil {
			return err
		}
	}
	y.Pruned = append(y.Pruned, id)
	return nil
}

// candidate returns the rule to pull, or nil if it is rejected, invalid or meant for another project.
func (y *syncer) candidate(m memory) *instinct.Instinct {
	rule := m.rule()
	here := y.session.Project.Identity()
	if y.PushOnly || !m.metadata.Active || (m.metadata.Project != "" && m.metadata.Project != filepath.Base(here)) {
		return nil
	}
	if m.metadata.Project != "" {
		rule.Project = here
	}
	if err := rule.Check(y.session.Project.Redactor()); err != nil {
		y.Problems = append(y.Problems, words.Line(m.id, 100)+": not pulled: "+err.Error())
		return nil
	}
	return rule
}
