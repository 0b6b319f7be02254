package indexer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"chainguard/internal/base/glob"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/version"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/architecture"
	"chainguard/internal/memory"
	"chainguard/internal/memory/outline"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
)

// The facts that a refresh keeps in the index.
const (
	patternsFact = "patterns"   // set once the index has been requested explicitly
	limitFact    = "size limit" // the max_file_kb with which the files were read
	releaseFact  = "built by "  // one for each release that has built it
	treeFact     = "tree"       // the git state when the index was last complete
	secretsFact  = "secrets"    // a hash of the secrets that are redacted
	scrubFact    = "scrub"      // set until the text with unredacted secrets is erased from the disk
	notesFact    = "notes"
	stateFact    = "state"
	failedFact   = "failed"
)

// A State says whether the index is complete.
type State string

// The states of an index.
const (
	Unbuilt    State = "not built"
	Building   State = "building"
	Incomplete State = "incomplete" // some files could not be read
	Fresh      State = "fresh"
)

// A Progress is called to report how far a step has come.
type Progress func(step string, done, total int)

// Patterns restrict which files are indexed. They are stored, and apply until others are given.
type Patterns struct {
	Include []string `json:"include"`
	Exclude []string `json:"exclude"`
}

// Options configure a refresh. The zero value indexes what has changed.
type Options struct {
	// Asked is set if the index was requested explicitly. It is then built even if the project is large or not in git.
	Asked    bool
	Patterns Patterns

	// Force reads every file again. Again reads the named files again.
	Force bool
	Again []string

	// Compact forces a compaction, which drops the postings of replaced files.
	Compact bool

	// SkipIfLocked returns at once if another process is already doing the work.
	SkipIfLocked bool

	// Background uses only one core, at low priority.
	Background bool

	Progress Progress
}

// A refresh is one run of [Refresh], which holds the index's lock.
type refresh struct {
	Project *project.Project
	Options
	index  *memory.Index
	facts  memory.Facts
	failed []string

	secrets redact.Known
}

// Refresh brings the index up to date with the files and notes. If ctx ends, the work done so far is kept.
func Refresh(ctx context.Context, p *project.Project, o Options) error {
	if err := o.check(p); err != nil {
		return err
	}
	revision, err := memory.NotesRevision(p)
	if err != nil || (!o.Asked && !automatic(p) && revision == "" && !memory.HasIndex(p)) {
		return err
	}
	unlock, err := memory.Lock(ctx, memory.Dir(p), memory.Refreshing, !o.SkipIfLocked)
	if unlock == nil {
		return err
	}
	defer unlock()
	p.Redactor().Reload() // the server refreshes one project again and again
	r := &refresh{Project: p, Options: o, secrets: p.Secrets()}
	if r.Progress == nil {
		r.Progress = func(string, int, int) {}
	}
	if r.index, err = memory.OpenToWrite(p); err != nil {
		return err
	}
	defer r.index.Close()
	if r.facts, err = r.index.Facts(); err != nil {
		return err
	}
	if err := r.notes(revision); err != nil {
		return err
	}
	if err := r.files(ctx); err != nil {
		return err
	}
	if r.facts[scrubFact] == "" {
		return r.index.Compact(o.Compact)
	}
	if err := r.index.Scrub(); err != nil {
		return err
	}
	return r.set(memory.Facts{scrubFact: ""})
}

func (o Options) check(p *project.Project) error {
	if o.Asked && !p.Scannable() {
		return fmt.Errorf("%s is a home folder or a drive, not a project; run this in a project's folder", p.Tree.Root)
	}
	for _, pattern := range slices.Concat(o.Patterns.Include, o.Patterns.Exclude) {
		if err := glob.Check(pattern); err != nil {
			return fmt.Errorf("%q %w", pattern, err)
		}
	}
	return nil
}

func automatic(p *project.Project) bool {
	return p.Config.Memory.AutoIndex && p.Tree.GitDir != "" && p.Scannable()
}

// set stores the facts that differ, so that a refresh with nothing to do writes nothing.
func (r *refresh) set(facts memory.Facts) error {
	changed := memory.Facts{}
	for key, value := range facts {
		if r.facts[key] != value {
			r.facts[key], changed[key] = value, value
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return r.index.SetFacts(changed)
}

func (r *refresh) notes(revision string) error {
	if r.facts[notesFact] == revision {
		return nil
	}
	known, err := r.index.Known(nil)
	if err != nil {
		return err
	}
	var encoder memory.Encoder
	w := writer{index: r.index}
	err = memory.EachNote(r.Project, "", func(note memory.Note) error {
		source := note.Source()
		unchanged := known[source.Key].Version == source.Version
		if delete(known, source.Key); unchanged {
			return nil
		}
		return w.add(encoder.Encode(source))
	})
	if err != nil {
		return err
	}
	for key := range known {
		if memory.IsNote(key) {
			w.Removed = append(w.Removed, key)
		}
	}
	if err := w.flush(); err != nil {
		return err
	}
	return r.set(memory.Facts{notesFact: revision})
}

func (r *refresh) files(ctx context.Context) error {
	if err := r.applySettings(); err != nil {
		return err
	}
	// An index that was started automatically is kept up to date, even if the project outgrows the file limit.
	wanted := r.facts[patternsFact] != "" || (automatic(r.Project) && r.facts[stateFact] != "")
	if !wanted && !automatic(r.Project) {
		return nil
	}
	tree, dirty := r.treeState(ctx)
	if tree != "" && tree == r.facts[treeFact] && (!r.Asked || r.facts[stateFact] == string(Fresh)) && len(r.Again) == 0 {
		if !wanted {
			return nil
		}
		return r.update(ctx, tree, dirty, nil)
	}
	all, err := worktree.Files(ctx, r.Project.Tree.Root)
	if err != nil {
		return err
	}
	if !wanted && len(all) > r.Project.Config.Memory.AutoMaxFiles {
		return r.set(memory.Facts{treeFact: tree})
	}
	return r.update(ctx, tree, all, append([]string{}, all...))
}

// applySettings determines which patterns apply, and invalidates the index if it was built with other settings.
func (r *refresh) applySettings() error {
	// Each release rebuilds the index only once. Otherwise two releases running at the same
	// time would rebuild it in turn for ever.
	const release = releaseFact + version.Number
	facts := memory.Facts{release: "yes", limitFact: fmt.Sprint(r.Project.Config.Memory.MaxFileKB)}
	if given := len(r.Patterns.Include)+len(r.Patterns.Exclude) > 0; r.Asked && (given || r.Force || r.facts[patternsFact] == "") {
		encoded, _ := json.Marshal(r.Patterns) // lists of strings always marshal
		facts[patternsFact] = string(encoded)
	} else {
		_ = json.Unmarshal([]byte(r.facts[patternsFact]), &r.Patterns) // there may be none
	}
	facts[memory.CleanFact] = "yes"
	if len(r.secrets) > 0 {
		facts[secretsFact] = string(worktree.VersionOf(fmt.Appendf(nil, "%q", r.secrets)))
	}
	newSecrets := r.facts[memory.CleanFact] == "" || (len(r.secrets) > 0 && facts[secretsFact] != r.facts[secretsFact])
	if newSecrets && r.facts[stateFact] != "" {
		facts[scrubFact] = "due"
	}
	if r.Force || newSecrets || r.facts[release] == "" || facts[limitFact] != r.facts[limitFact] {
		if err := r.index.Invalidate(); err != nil {
			return err
		}
		facts[treeFact], facts[notesFact] = "", ""
	}
	return r.set(facts)
}

// treeState returns a hash of HEAD, the paths that differ from HEAD, and the settings. As long as the
// hash stays the same, only those paths can have changed. Without git it returns "".
func (r *refresh) treeState(ctx context.Context) (state string, dirty []string) {
	if r.Project.Tree.GitDir == "" {
		return "", nil
	}
	head, dirty, err := r.Project.Tree.Status(ctx)
	if err != nil {
		return "", nil // listing all files will then report the error, or work without git
	}
	return string(worktree.VersionOf(fmt.Appendf(nil, "%s %q %q %v", head, dirty, r.Patterns, r.Project.Config.Memory))), dirty
}

// update indexes the changed files among paths. all is the list of all files if paths
// covers the whole tree, or else nil.
func (r *refresh) update(ctx context.Context, tree string, paths, all []string) error {
	paths = slices.DeleteFunc(append([]string{}, paths...), r.excludes)
	asked := paths
	if all != nil {
		asked = nil
	}
	known, err := r.index.Known(asked)
	if err != nil {
		return err
	}
	for _, path := range r.Again {
		if _, ok := known[path]; ok {
			known[path] = memory.Source{}
		}
	}
	jobs, removed := r.plan(paths, known)
	if len(jobs)+len(removed) > 0 || r.facts[stateFact] == "" {
		if err := r.set(memory.Facts{treeFact: "", stateFact: string(Building)}); err != nil {
			return err
		}
		w := writer{index: r.index, Batch: memory.Batch{Removed: removed}}
		if err := errors.Join(r.read(ctx, jobs, &w), w.flush()); err != nil {
			return err
		}
	}
	if r.facts[stateFact] != string(Fresh) {
		if err := r.describe(ctx, paths, all); err != nil {
			return err
		}
	}
	if len(r.failed) > 0 {
		slices.Sort(r.failed)
		return r.set(memory.Facts{treeFact: "", stateFact: string(Incomplete), failedFact: strings.Join(r.failed, "\n")})
	}
	return r.set(memory.Facts{treeFact: tree, stateFact: string(Fresh), failedFact: ""})
}

func (r *refresh) excludes(path string) bool {
	matches := func(pattern string) bool {
		// A pattern matches a file or a folder. One without a slash matches at any depth.
		if pattern = strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/"); !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
	}
	return outline.Skips(path) ||
		slices.ContainsFunc(r.Project.Config.Memory.Exclude, matches) || slices.ContainsFunc(r.Patterns.Exclude, matches) ||
		(len(r.Patterns.Include) > 0 && !slices.ContainsFunc(r.Patterns.Include, matches))
}

func (r *refresh) fail(path string, cause error) {
	if failure := (*os.PathError)(nil); errors.As(cause, &failure) {
		cause = failure.Err
	}
	r.failed = append(r.failed, words.Line(path+": "+cause.Error(), 300))
}

const architectureKey = "/architecture"

// describe stores the project's architecture, if it may have changed.
func (r *refresh) describe(ctx context.Context, paths, all []string) (err error) {
	if all == nil {
		// No file was added or removed, so only a changed manifest can affect the result.
		if !slices.ContainsFunc(paths, mayBeManifest) {
			return nil
		}
		if all, err = worktree.Files(ctx, r.Project.Tree.Root); err != nil {
			return err
		}
	}
	report := architecture.Detect(ctx, r.Project.Tree.Root, all)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	source := memory.Note{Collection: memory.Architecture, Title: "Architecture", Text: report.Text(), At: time.Now()}.Source()
	source.Key = architectureKey
	if len(report.Patterns)+len(report.Frameworks) == 0 {
		source.Parts = nil
	}
	known, err := r.index.Known([]string{architectureKey})
	if err != nil || known[architectureKey].Version == source.Version {
		return err
	}
	return r.index.Store(memory.Batch{Entries: []memory.Entry{new(memory.Encoder).Encode(source)}})
}

func mayBeManifest(path string) bool {
	return slices.Contains([]string{".json", ".toml", ".txt", ".mod", ".csproj", ".xml", ".cfg", ".gradle", ""}, filepath.Ext(path))
}
