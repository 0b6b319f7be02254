package worktree_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
	"chainguard/internal/project/scope"
	"chainguard/internal/project/worktree"
)

// ignoredByGit returns a project outside git, its files, and what git would ignore of them under some rules.
func ignoredByGit(t *testing.T) (root string, files []string, ignored func(r *rapid.T, rules string) []string) {
	testenv.Need(t, "git")
	files = []string{"a/a/a", "a/a/b.go", "a/b/a.go", "a/ab", "b/a/b/a", "b/b", "b/c d", "c/a", "ab/b.go", "a.go", "{a,b}", "#a", " a", "c d/éé"}
	contents := map[string]string{}
	for _, file := range files {
		contents[file] = ""
	}
	root = testenv.Tree(t, contents)
	repository := testenv.Tree(t, contents)
	git := func(args ...string) *exec.Cmd {
		command := exec.Command("git", args...)
		command.Dir, command.Env = repository, append(os.Environ(), testenv.GitEnvironment()...)
		return command
	}
	if err := git("init", "-q").Run(); err != nil {
		t.Fatal(err)
	}
	return root, files, func(r *rapid.T, rules string) []string {
		testenv.Write(t, root, ".gitignore", rules)
		testenv.Write(t, repository, ".gitignore", rules)
		command := git("-c", "core.ignoreCase=false", "check-ignore", "--stdin", "-z")
		command.Stdin = strings.NewReader(strings.Join(files, "\x00"))
		output, err := command.Output()
		if err != nil && command.ProcessState.ExitCode() != 1 { // 1 is for none
			r.Fatal(err)
		}
		return strings.Split(string(output), "\x00")
	}
}

func globs(parts ...string) *rapid.Generator[string] {
	names := property.Joined("/", 1, 3, append(parts, "a", "b", "a.go", "c d", "*", "**", "*.go", "?", "a*", "[ab]", "[!a]")...)
	return rapid.Custom(func(r *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "/"}).Draw(r, "start") + names.Draw(r, "names") + rapid.SampledFrom([]string{"", "", "/"}).Draw(r, "end")
	})
}

func TestOutsideGitTheIgnoreFileReadsAsInGit(t *testing.T) {
	root, files, ignored := ignoredByGit(t)
	property.Check(t, func(r *rapid.T) {
		var rules string
		for _, glob := range rapid.SliceOfN(globs("{a,b}", `\#a`, " a", "éé"), 1, 3).Draw(r, "globs") {
			rules += rapid.SampledFrom([]string{"", "", "!"}).Draw(r, "negation") + glob + rapid.SampledFrom([]string{"\n", "  \n"}).Draw(r, "line end")
		}
		want := ignored(r, rules)
		walked, err := worktree.Files(t.Context(), root)
		for _, file := range files {
			if err != nil || slices.Contains(walked, file) == slices.Contains(want, file) {
				r.Fatalf("%q: git ignores %q, and the walk found %q, %v", rules, want, walked, err)
			}
		}
	})
}

// A list in the config covers all that git would. It may cover more: a file that has a listed folder's name.
func TestListsInTheConfigReadAsInGit(t *testing.T) {
	_, files, ignored := ignoredByGit(t)
	property.Check(t, func(r *rapid.T) {
		glob := globs().Draw(r, "glob")
		least := ignored(r, glob)
		most := ignored(r, glob+"\n"+strings.TrimRight(glob, "/*"))
		most = append(most, ignored(r, strings.TrimSuffix(glob, "/"))...)
		for _, file := range files {
			if got := scope.MatchListed([]string{glob}, file); (got && !slices.Contains(most, file)) || (!got && slices.Contains(least, file)) {
				r.Fatalf("%q matches %s: %t; git ignores %q", glob, file, got, least)
			}
		}
	})
}
