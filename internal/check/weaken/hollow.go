package weaken

import (
	"context"
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

// A Test names a test as its source does, after its class or group.
type Test struct{ Path, Name string }

// mayAssert matches the calls that may hide an assertion, such as a helper in a file that did not change.
var mayAssert = pattern{source: `(?i)check|valid|ensure|must|test|^_*run|fail|fatal|error|panic|exit|equal|match|compare|snapshot|` +
	`raises|throws|reject|^done$|^(get|find)(All)?By|waitFor`}

// WithoutAssertions returns the added tests that have no assertion that can fail. It reads Go, Python and JavaScript.
func WithoutAssertions(ctx context.Context, files []File) (found []Test, err error) {
	l := &pairing{newVersion: map[*unit]*unit{}, oldVersion: map[*unit]*unit{}}
	for _, file := range files {
		r := revision{file.Path, clean(file.Before), clean(file.After)}
		read := []*languages.Language{&languages.Go, &languages.Python, &languages.JavaScript}
		if !slices.Contains(read, languages.For(r.path)) || isExempt(r) || !mayContainTests(r) {
			continue
		}
		before, _, err := readSuite(ctx, r.path, r.before)
		if err != nil {
			return nil, err
		}
		after, isWhole, err := readSuite(ctx, r.path, r.after)
		if err != nil {
			return nil, err
		}
		if l.before = append(l.before, before...); isWhole {
			l.after = append(l.after, after...)
		}
	}
	// A new test often looks like an old one, so only a name or a body makes it the same.
	l.pairBy(func(u *unit) string { return u.path + u.group + "\x00" + u.name })
	l.pairBy(func(u *unit) string { return joinTokens(u.body) })
	for _, u := range l.after {
		if u.isTest && hasOwnBody(u) && u.skips == 0 && l.oldVersion[u] == nil && !l.canFail(u, map[*unit]bool{}) {
			found = append(found, Test{u.path, strings.TrimSpace(u.group + " " + u.name)})
		}
	}
	return found, nil
}

// hasOwnBody is false for Go's benchmarks and examples, and for a JavaScript test that names its function.
func hasOwnBody(u *unit) bool {
	switch languages.For(u.path) {
	case &languages.Go:
		return strings.HasPrefix(u.name, "Test")
	case &languages.JavaScript:
		return slices.Contains(u.body, "=>") || slices.Contains(u.body, "function")
	}
	return true
}

// canFail reports whether a unit, or a helper that it calls, may fail in another way than by a crash.
func (l *pairing) canFail(u *unit, seen map[*unit]bool) bool {
	seen[u] = true
	for i, token := range u.body {
		passesTester := token == "t" && languages.Go.Owns(u.path) && i+1 < len(u.body) && u.body[i+1] != "." && u.body[i+1] != "*"
		if passesTester || token == "raise" || token == "throw" || token == "should" {
			return true
		}
	}
	return len(effective(u)) > 0 || slices.ContainsFunc(u.steps, mayAssert.matches) ||
		slices.ContainsFunc(l.after, func(helper *unit) bool {
			return !helper.isTest && !seen[helper] && slices.Contains(u.body, helper.name) && l.canFail(helper, seen)
		})
}
