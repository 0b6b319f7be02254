package rules

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/contexts"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/version"
	"chainguard/internal/base/words"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/rules/jsregexp"
	"chainguard/internal/task/session"
)

// An index is a cache that hooks read instead of parsing the rule files. Its first line identifies the version of those
// files. Every other line has a kind, a key, a tab and a JSON value. The JSON is decoded only if the key matches.
type index string

// indexFormat must be changed whenever the format of the lines changes.
const indexFormat = "5"

const (
	ruleLine    = 'r' // the key is a jsregexp.Filter
	contextLine = 'c' // the key is the category, then applies_to_tools
	changeLine  = 'd' // a rule that is judged on what changed; the key is its kind
	problemLine = 'p'
	sharedLine  = 's' // present if the project shares any rule or context
)

const keySeparator = "\x1f"

// An indexedContext holds the parts of a context that a hook needs.
type indexedContext struct {
	Category, Description, SharedSum string
	AppliesTo, Lines                 []string
	Rank                             int
	BuiltIn                          bool
}

// isWanted reports whether hooks may inject the context. A built-in one must be turned on.
func (c indexedContext) isWanted(s *session.Session) bool {
	turnedOn := s.Project.Config.Rules.BuiltInContexts
	return !c.BuiltIn || slices.Contains(turnedOn, "all") || slices.Contains(turnedOn, c.Category)
}

// guardIndex returns an index of only the ask and deny rules and those about changes. For most users it is empty, and so quick to read.
func guardIndex(s *session.Session) index {
	sources := instinctSources(s)
	if len(sources) == 0 {
		return ""
	}
	return cached(s, "guards", sources, "", func() *Library {
		l := &Library{session: s}
		l.readInstincts(sources)
		l.Rules = slices.DeleteFunc(l.Rules, func(rule Rule) bool { return !rule.Enforces() && !rule.JudgesChanges() })
		return l
	})
}

func adviceIndex(s *session.Session) index {
	sources := append(instinctSources(s), contextSources(s)...)
	if len(sources)+len(s.Project.Config.Rules.BuiltInContexts) == 0 {
		return ""
	}
	builtIn := fnv.New64()
	entries, _ := fs.ReadDir(contexts.Files, ".") // reading embedded files cannot fail
	for _, entry := range entries {
		text, _ := contexts.Files.ReadFile(entry.Name())
		_, _ = builtIn.Write(text)
	}
	return cached(s, "advice", sources, fmt.Sprint(builtIn.Sum64()), func() *Library { return Load(s) })
}

func cached(s *session.Session, name string, sources []source, salt string, load func() *Library) index {
	// A file that changed within the last tick of the file system's clock could change again
	// without getting a new timestamp, so an index built from it is not saved.
	const tick = 20 * time.Millisecond
	sum := fnv.New128a()
	stable := true
	for _, source := range sources {
		stamp := "unreadable"
		changed := time.Time{}
		if info, err := os.Stat(source.path); err == nil {
			stamp, changed = worktree.TimedStamp(info)
		}
		_, _ = sum.Write([]byte(source.path + "\x00" + stamp + "\x00"))
		stable = stable && time.Since(changed).Abs() > tick
	}
	stamp := fmt.Sprintf("%s %s %s %x\n", indexFormat, version.Number, salt, sum.Sum(nil))
	path := filepath.Join(s.Project.CacheDir(s.Project.Tree), "rules-"+name)
	if text, err := os.ReadFile(path); err == nil {
		// The stamp is repeated as the last line, which shows that the file is complete.
		if lines, current := strings.CutPrefix(string(text), stamp); current && strings.HasSuffix(lines, stamp) {
			return index(strings.TrimSuffix(lines, stamp))
		}
	}
	built := load().index()
	if stable {
		_ = textfile.Write(path, []byte(stamp+string(built)+stamp), 0o600) // a failure only makes hooks slower
	}
	return built
}

func (l *Library) index() index {
	var text strings.Builder
	add := func(kind byte, key string, value any) {
		encoded, _ := json.Marshal(value) // validated numbers and strings always marshal
		fmt.Fprintf(&text, "%c%s\t%s\n", kind, key, encoded)
	}
	shares := false
	for _, rule := range l.Rules {
		if rule.Ready() && rule.belongs(l.session) && (rule.SharedIn != "" || rule.ApprovedBy == instinct.Human) {
			rule.Outcomes = nil
			rule.Examples = instinct.Examples{}
			if rule.Kind() == instinct.Trigger {
				add(ruleLine, string(jsregexp.FilterOf(rule.Triggers...)), rule)
			}
			if rule.JudgesChanges() {
				add(changeLine, strings.Replace(rule.Kind(), instinct.Trigger, instinct.Forbid, 1), rule)
			}
			shares = shares || rule.SharedIn != ""
		}
	}
	for _, c := range l.contexts {
		add(contextLine, strings.Join(append([]string{words.Line(strings.ToLower(c.Category), 200)}, c.AppliesTo...), keySeparator),
			indexedContext{c.Category, c.Description, c.sharedSum, c.AppliesTo, c.Lines(), c.Rank(), c.Source == builtInSource})
		shares = shares || c.sharedSum != ""
	}
	if len(l.Problems) > 0 {
		add(problemLine, "", words.Some(l.Problems, 3, "\n"))
	}
	if shares {
		add(sharedLine, "", nil)
	}
	return index(text.String())
}

func (x index) lines(kind byte) iter.Seq2[string, string] {
	return func(yield func(key, encoded string) bool) {
		for line := range strings.Lines(string(x)) {
			if line[0] == kind {
				if key, encoded, _ := strings.Cut(line[1:], "\t"); !yield(key, encoded) {
					return
				}
			}
		}
	}
}

func (x index) warnProblems(s *session.Session) {
	for _, encoded := range x.lines(problemLine) {
		if problem := ""; json.Unmarshal([]byte(encoded), &problem) == nil {
			s.Warn(problem)
		}
	}
}

// candidates returns the rules that may match a view, judging by their filters.
func (x index) candidates(view activity.View) (rules []Rule) {
	var haystack *jsregexp.Haystack
	for filter, encoded := range x.lines(ruleLine) {
		if haystack == nil {
			haystack = jsregexp.NewHaystack(view.Joined())
		}
		if !haystack.Passes(jsregexp.Filter(filter)) {
			continue
		}
		if rule := (Rule{}); json.Unmarshal([]byte(encoded), &rule) == nil && rule.Instinct != nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// contextsFor returns the active contexts that apply to one of the tool names, highest priority first.
func (x index) contextsFor(s *session.Session, names []string) (found []indexedContext) {
	open := map[string]bool{}
	for key := range x.lines(contextLine) {
		fields := strings.Split(key, keySeparator)
		if _, fits := activity.Fits(fields[1:], names); fits {
			open[fields[0]] = true
		}
	}
	// The first usable context of a category overrides the others, even if it does not apply to these names.
	for key, encoded := range x.lines(contextLine) {
		category, _, _ := strings.Cut(key, keySeparator)
		var context indexedContext
		if open[category] && json.Unmarshal([]byte(encoded), &context) == nil && contextUsable(s, context.Category, context.SharedSum) {
			open[category] = false
			if _, fits := activity.Fits(context.AppliesTo, names); fits && context.isWanted(s) {
				found = append(found, context)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b indexedContext) int { return a.Rank - b.Rank })
	return found
}
