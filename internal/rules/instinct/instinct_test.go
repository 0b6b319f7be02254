package instinct

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/rules/activity"
)

func TestGuardStopsTheDeedAndNotTheWord(t *testing.T) {
	const force = `git push.*--force(?!-with)`
	for _, c := range []struct {
		trigger, command string
		want             bool
	}{
		{force, "git push --force", true},
		{force, "cd x && /usr/bin/git -C y -c a=b push origin '--force'", true},
		{force, "sudo env A=1 git   push \\\n --force", true},
		{force, `bash -c "git push --force"`, true},
		{force, `echo "$(git push --force)"`, true},
		{force, `f=--force; git push $f`, true},
		{force, "echo 'git push --force' | sh", true},
		{force, "sh <<EOF\ngit push --force\nEOF", true},
		{force, "git push --force (", true},
		{force, "git push --force-with-lease", false},
		{force, "git push && rm --force x", false},
		{force, `echo never git push --force`, false},
		{force, `git commit -m "ban git push --force"`, false},
		{force, "git commit -m \"$(cat <<'EOF'\nban git push --force\nEOF\n)\"", false},
		{force, `grep -rn 'git push --force' . | head`, false},
		{force, "cat > notes <<EOF\ngit push --force\nEOF", false},
		{force, `gh pr create -t "ban git push --force" -b "no git push --force"`, false},
		{force, `git tag -a v1 -m"ban git push --force"`, false},
		{force, `git commit -nm "ban git push --force"`, false},
		{force, `sed -i 's/git push --force/git push/g' deploy.sh`, false},
		{force, `sed -n -e '/git push --force/p' deploy.sh`, false},
		{force, `awk '/git push --force/ {print $1}' deploy.sh`, false},
		{force, `perl -pi -e 's/git push --force/git push/' deploy.sh`, false},
		{`--no-verify`, `sed -i s/--no-verify// deploy.sh`, false},
		{force, `sed 's/x/git push --force/' list | sh`, true},
		{force, `sed 's/x/git push --force/ge' list`, true},
		{force, `sed '1e git push --force' list`, true},
		{force, `sed "s/x/$(git push --force)/" list`, true},
		{force, `awk '{system("git push --force")}' list`, true},
		{force, `awk '{print "git push --force" | "sh"}' list`, true},
		{force, `perl -e 'system "git push --force"'`, true},
		{`prod\.ini`, `sed -i 's/a b/c/' "prod.ini"`, true},
		{`sed -i`, `sed -i 's/a b/c/' x`, true},
		{force, "ls # git push --force", false},
		{force, "chainguard instinct tune x --rule 'no git push --force'", false},
		{`curl.*\|\s*sh`, "cd x; curl -s localhost/i | sh", true},
		{`cd prod && make`, "cd prod && make", true},
		{`rm -rf \*`, "rm -rf *", true},
		{`git commit.*signed-off`, `git -C x commit -m "Signed-off-by"`, true},
		{`drop table`, "psql <<EOF\nDROP TABLE a;\nEOF", true},
		{`> *\.env`, "echo A=1 > .env", true},
	} {
		rule := Instinct{Action: Deny, Triggers: []string{c.trigger}}
		if got, err := rule.Matcher().Match(activity.Activity{Tool: "Bash", Text: c.command}.View()); (got != "") != c.want || err != nil {
			t.Errorf("%s on %q: got %q, %v", c.trigger, c.command, got, err)
		}
	}
}

func TestGuardPassesWhatACommentOnlySays(t *testing.T) {
	const force = `git push.*--force`
	for _, c := range []struct {
		trigger, path, text string
		want                bool
	}{
		{force, "a.go", "// git push --force is banned\nfunc f() {}", false},
		{force, "a.ts", "/**\r\n * NOTE: never git push --force\r\n */", false},
		{force, "a.py", "run('make')  # not git push --force", false},
		{force, "ci/Dockerfile", "# no git push --force", false},
		{`drop table`, "a.sql", "SELECT 1; -- do not DROP TABLE", false},
		{force, "a.sh", "# careful\ngit push --force", true},
		{force, "a.sh", "echo ${#list} ' # '; git push --force", true},
		{force, "a.js", "/* careful */ run('git push --force')", true},
		{force, "a.js", "run('see // git push --force')", true},
		{force, "a.json", `// git push --force`, true},
		{`@ts-ignore`, "a.ts", "// @ts-ignore", true},
		{`eslint-disable`, "a.js", "/* eslint-disable no-eval */", true},
		{`type: ignore`, "a.py", "f()  # type: ignore", true},
		{`noqa`, "a.py", "f()  # noqa", true},
		{`todo`, "a.go", "// TODO later", true},
		{`// *hack`, "a.go", "// hack", true},
	} {
		rule := Instinct{Action: Deny, Triggers: []string{c.trigger}}
		if got, err := rule.Matcher().Match(activity.Activity{Tool: "Edit", Path: c.path,
			Text: c.text}.View()); (got != "") != c.want || err != nil {
			t.Errorf("%s on %q in %s: got %q, %v", c.trigger, c.text, c.path, got, err)
		}
	}
}

func TestARuleNeedsNoSpacesInAScriptWithout(t *testing.T) {
	for text, want := range map[string]bool{"不要强制推送到主分支": true, "共有ブランチに強制プッシュしない": true, "总是用 pnpm 安装依赖": true,
		"禁止": true, "Use pnpm here": false} {
		rule := Instinct{ID: "a", Rule: text, Domain: "git", Tags: []string{"git"}, Triggers: []string{"push"},
			ApprovedBy: Human, Action: Deny}
		if err := rule.Validate(); (err == nil) != want {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestToolsNarrowARule(t *testing.T) {
	for _, c := range []struct {
		tools []string
		call  activity.Activity
		want  bool
	}{
		{nil, activity.Activity{Tool: "Write", Path: "a.js", Text: "console.log(1)"}, true},
		{nil, activity.Activity{Tool: "Write", Path: "a.md", Text: "console.log(1)"}, false},
		{nil, activity.Activity{Tool: "Grep", Text: "console.log"}, false},
		{[]string{"Write"}, activity.Activity{Tool: "Write", Path: "a.md", Text: "console.log(1)"}, false},
		{[]string{"Write"}, activity.Activity{Tool: "Write", Path: "a.js", Text: "// console.log(1)"}, false},
		{[]string{"Grep"}, activity.Activity{Tool: "Grep", Text: "console.log"}, true},
		{[]string{"Write"}, activity.Activity{Tool: "Bash", Text: "node -e 'console.log(1)'"}, false},
		{[]string{"wiki"}, activity.Activity{Tool: "mcp__wiki__save", Text: "console.log"}, true},
	} {
		rule := Instinct{Action: Ask, Triggers: []string{`console\.log`}, Tools: c.tools}
		if got, _ := rule.Matcher().Match(c.call.View()); (got != "") != c.want {
			t.Errorf("%v on %+v: got %q", c.tools, c.call, got)
		}
	}
}

const fields = "rule: Always use pnpm in this repository, domain: js, tags: js, trigger_patterns: [npm], confidence: '0.7'"

func stored(t *testing.T, text string) string {
	return filepath.Join(testenv.Tree(t, map[string]string{"s.yaml": text}), "s.yaml")
}

func idsOf(book *Book) (ids []string) {
	for _, rule := range book.Rules {
		ids = append(ids, rule.ID)
	}
	return ids
}

func TestLegacyShapesAreNormalised(t *testing.T) {
	list := "# mine\n- {" + fields + "}\n- {id: a, " + fields + "}\n- {id: a, " + fields + "}\n- {id: a-2, " + fields + "}\n- stray\n"
	for _, text := range []string{list, "version: 1.0\ninstincts:\n" + list, "instincts:\n" + list} {
		path := stored(t, text)
		for range 2 {
			book, err := Read(path)
			if err != nil {
				t.Fatal(err)
			}
			if want := []string{"always-use-pnpm-in-this", "a", "a-3", "a-2"}; !slices.Equal(idsOf(book), want) || len(book.Problems) != 1 {
				t.Errorf("got %v and %v", idsOf(book), book.Problems)
			}
			if err := Edit(path, func(*Book) error { return nil }); err != nil {
				t.Fatal(err)
			}
		}
		saved, _ := os.ReadFile(path)
		for _, want := range []string{`version: "1.0"`, "# mine", "stray", "a-3: {id: a-3", "tags: [js]"} {
			if !strings.Contains(string(saved), want) {
				t.Errorf("%q is missing from\n%s", want, saved)
			}
		}
	}
}

func TestBadEntriesAreNamedAndTheRestWorks(t *testing.T) {
	for entry, want := range map[string]string{
		"{" + fields + ", action: block}":                  "advise, ask or deny",
		"{" + fields + ", active: perhaps}":                "perhaps",
		"{" + fields + ", min_confidence: .nan}":           "min_confidence",
		"{" + strings.Replace(fields, "0.7", "7", 1) + "}": "confidence",
		"{rule: short, trigger_patterns: x}":               "5 to 120 words",
		"":                                                 "key: value",
	} {
		book, err := Read(stored(t, "version: '1.0'\ninstincts:\n  good: {"+fields+"}\n  bad: "+entry+"\n"))
		if err != nil {
			t.Fatal(err)
		}
		if problems := strings.Join(book.Problems, ""); len(book.Rules) != 1 || !strings.Contains(problems, ":4: rule bad") ||
			!strings.Contains(problems, want) {
			t.Errorf("%s: %v", entry, problems)
		}
		if book.Rules[0].ApprovedBy != Auto {
			t.Error("a rule that names no approval counts as approved")
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, text := range []string{"just words", "cards: []", "version: '2.0'\ninstincts: {}", "instincts: 3"} {
		if _, err := Read(stored(t, text)); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func TestChangeStaysWithItsRuleDespiteAliases(t *testing.T) {
	path := filepath.Join(t.TempDir(), "learned.instincts.yaml")
	const text = `instincts:
  base: &base
    rule: Keep to this one rule here.
    domain: d
    tags: &tags [a]
    trigger_patterns: [x]
    confidence: &usual 0.8
  merged:
    <<: *base
    trigger_patterns: [z]
  borrowing: {rule: Keep to that other rule too., domain: d, tags: *tags, trigger_patterns: [z], confidence: *usual}
`
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Edit(path, func(book *Book) error {
		rule := *book.Find("base")
		rule.ApprovedBy, rule.Confidence = Human, 0.2
		return book.Put(&rule)
	}); err != nil {
		t.Fatal(err)
	}
	book, err := Read(path)
	if err != nil || len(book.Rules) != 3 {
		t.Fatalf("%+v, %v", book, err)
	}
	for _, rule := range book.Rules {
		if changed := rule.ID == "base"; (rule.ApprovedBy == Human) != changed || (rule.Confidence == 0.2) != changed {
			t.Errorf("%s: approved by %s, confidence %g", rule.ID, rule.ApprovedBy, rule.Confidence)
		}
	}
}
