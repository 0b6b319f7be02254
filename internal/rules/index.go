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

// An index is what a hook reads in place of the files. After a first line that
// stamps those files, each line is a kind, a key to judge it by, a tab, and JSON
// that is decoded only if the key fits.
type index string

// indexFormat changes whenever the lines do.
const indexFormat = "1"

const (
	ruleLine    = 'r' // the key is a pattern.Filter
	contextLine = 'c' // the key is the category, then applies_to_tools
	problemLine = 'p'
	sharedLine  = 's' // there is one if the project shares anything
)

const keySeparator = "\x1f"

// An indexedContext is what a hook needs of a context.
type indexedContext struct {
	Category, Description, SharedSum string
	AppliesTo, Lines                 []string
	Rank                             int
}

// guardIndex holds only the rules that stop calls, so that most people's is empty.
func guardIndex(s *session.Session) index {
	sources := instinctSources(s)
	if len(sources) == 0 {
		return ""
	}
	return cached(s, "guards", sources, "", func() *Library {
		l := &Library{session: s}
		l.readInstincts(sources)
		l.Rules = slices.DeleteFunc(l.Rules, func(rule Rule) bool { return !rule.Enforces() })
		return l
	})
}

func adviceIndex(s *session.Session) index {
	builtIn := fnv.New64()
	entries, _ := fs.ReadDir(contexts.Files, ".") // embedded
	for _, entry := range entries {
		text, _ := contexts.Files.ReadFile(entry.Name())
		_, _ = builtIn.Write(text)
	}
	return cached(s, "advice", append(instinctSources(s), contextSources(s)...), fmt.Sprint(builtIn.Sum64()), func() *Library { return Load(s) })
}

func cached(s *session.Session, name string, sources []source, salt string, load func() *Library) index {
	// A second change within one tick of the file system's clock would leave the same stamp.
	const tick = 20 * time.Millisecond
	sum := fnv.New128a()
	settled := true
	for _, source := range sources {
		stamp := "unreadable"
		changed := time.Time{}
		if info, err := os.Stat(source.path); err == nil {
			stamp, changed = worktree.TimedStamp(info)
		}
		_, _ = sum.Write([]byte(source.path + "\x00" + stamp + "\x00"))
		settled = settled && time.Since(changed).Abs() > tick
	}
	stamp := fmt.Sprintf("%s %s %s %x\n", indexFormat, version.Number, salt, sum.Sum(nil))
	path := filepath.Join(s.Project.CacheDir(s.Project.Tree), "rules-"+name)
	if text, err := os.ReadFile(path); err == nil {
		// The last line shows that no crash cut the file short.
		if lines, current := strings.CutPrefix(string(text), stamp); current && strings.HasSuffix(lines, stamp) {
			return index(strings.TrimSuffix(lines, stamp))
		}
	}
	built := load().index()
	if settled {
		_ = textfile.Write(path, []byte(stamp+string(built)+stamp), 0o600) // without it, hooks are only slower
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
			rule.Outcomes, rule.Examples = nil, instinct.Examples{}
			add(ruleLine, string(jsregexp.FilterOf(rule.Triggers...)), rule)
			shares = shares || rule.SharedIn != ""
		}
	}
	for _, c := range l.contexts {
		add(contextLine, strings.Join(append([]string{words.Line(strings.ToLower(c.Category), 200)}, c.AppliesTo...), keySeparator),
			indexedContext{c.Category, c.Description, c.sharedSum, c.AppliesTo, c.Lines(), c.Rank()})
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

func (x index) tellProblems(s *session.Session) {
	for _, encoded := range x.lines(problemLine) {
		if problem := ""; json.Unmarshal([]byte(encoded), &problem) == nil {
			s.Warn(problem)
		}
	}
}

// candidates returns the rules whose literals all occur in a view.
func (x index) candidates(view activity.View) (rules []Rule) {
	var haystack *jsregexp.Haystack
	for filter, encoded := range x.lines(ruleLine) {
		if haystack == nil {
			haystack = jsregexp.NewHaystack(view.Joined())
		}
		if rule := (Rule{}); haystack.Passes(jsregexp.Filter(filter)) && json.Unmarshal([]byte(encoded), &rule) == nil && rule.Instinct != nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// contextsFor returns the contexts in force that fit the names, by priority.
func (x index) contextsFor(s *session.Session, names []string) (found []indexedContext) {
	open := map[string]bool{}
	for key := range x.lines(contextLine) {
		fields := strings.Split(key, keySeparator)
		if _, fits := activity.Fits(fields[1:], names); fits {
			open[fields[0]] = true
		}
	}
	// The first usable context of a category stands for it, whether or not it fits.
	for key, encoded := range x.lines(contextLine) {
		category, _, _ := strings.Cut(key, keySeparator)
		var context indexedContext
		if open[category] && json.Unmarshal([]byte(encoded), &context) == nil && contextUsable(s, context.Category, context.SharedSum) {
			open[category] = false
			if _, fits := activity.Fits(context.AppliesTo, names); fits {
				found = append(found, context)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b indexedContext) int { return a.Rank - b.Rank })
	return found
}
