package claudemd

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv/property"
	"chainguard/internal/base/textfile"
)

const (
	legacy  = "<!-- CHAINGUARD-MANDATORY-START v6.5.0 -->\nCall it all.\n```\nx()\n```\n<!-- CHAINGUARD-MANDATORY-END -->"
	earlier = "<!-- chainguard:start devops -->\nOlder words.\n<!-- chainguard:end -->"
)

func put(f *File) error { return f.Put("generic") }

func edited(t rapid.TB, path, content string, change func(*File) error) (string, error) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o640); err != nil {
		t.Fatal(err)
	}
	f, err := Read(path)
	if err == nil {
		if err = change(f); err == nil {
			err = f.Save()
		}
	}
	after, _ := os.ReadFile(path)
	return string(after), err
}

// savedForms are the ways in which one text reaches the disk.
func savedForms() map[string]func(string) string {
	marked := func(mark string) func(string) string {
		_, encoding, _ := textfile.Unwrap([]byte(mark))
		return func(text string) string { return string(encoding.Wrap([]byte(strings.ReplaceAll(text, "\n", "\r\n")))) }
	}
	return map[string]func(string) string{
		"plain": func(text string) string { return text }, "CRLF": marked(""),
		"BOM": marked("\xef\xbb\xbf"), "UTF-16LE": marked("\xff\xfe"), "UTF-16BE": marked("\xfe\xff"),
		"CR":      strings.NewReplacer("\n", "\r").Replace,
		"Latin-1": strings.NewReplacer("é", "\xe9").Replace,
	}
}

func TestOnlyTheBytesBetweenTheMarkersChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "CLAUDE.md")
	ours := Render("generic")
	examples := "- ```md\n  " + strings.ReplaceAll(earlier, "\n", "\n  ") + "\n  ```\n\n~~~~\n" + legacy + "\n~~~~\nSee `" + endMarker + "`.\n"
	for before, want := range map[string]string{
		"# Café 🙂\n":                                "# Café 🙂\n\n" + ours + "\n",
		"# Café\nno end":                            "# Café\nno end\n\n" + ours,
		"Above é  \n" + earlier + " \nBelow":        "Above é  \n" + ours + " \nBelow",
		"Above é\n\n" + legacy + "\n\n---\nBelow\n": "Above é\n\n" + ours + "\n\n---\nBelow\n",
		legacy + "\nBelow\n":                        ours + "\nBelow\n",
		"A\n" + legacy + "\nB\n\n" + earlier + "\nC\n\n" + ours + "\n": "A\n" + ours + "\nB\n\nC\n",
		earlier + "\n" + earlier: ours,
		examples:                 examples + "\n" + ours + "\n",
	} {
		for form, save := range savedForms() {
			got, err := edited(t, path, save(before), put)
			if err != nil || got != save(want) {
				t.Errorf("%s %q became\n%q, %v; want\n%q", form, before, got, err, save(want))
			}
			if again, _ := edited(t, path, got, put); again != got {
				t.Errorf("%s %q changed a second time:\n%q", form, before, again)
			}
		}
	}
}

func TestRemovingUndoesAdding(t *testing.T) {
	path := filepath.Join(t.TempDir(), "CLAUDE.md")
	property.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"\n", "\r\n", "# é", "\xe9", " ", "\t", "- a", "<details>", "\n```\n" + endMarker + "\n```\n"})
		before := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		added, err := edited(t, path, before, put)
		if err != nil {
			t.Skip() // after an HTML tag, the backticks may be no fence
		}
		if removed, err := edited(t, path, added, (*File).Remove); !strings.HasPrefix(added, before) || removed != before || err != nil {
			t.Fatalf("%q became %q, and then %q, %v", before, added, removed, err)
		}
	})
}

func TestADoubtfulFileIsRefusedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "CLAUDE.md")
	for content, want := range map[string]string{
		"A\r\n<!-- CHAINGUARD-MANDATORY-START v6 -->\r\nMine\r\n":        "line 2: this Chainguard marker has no end marker",
		startMarker("generic") + "\nMine\n" + earlier:                    "line 1: this Chainguard marker has no end marker",
		startMarker("generic") + "\n<!-- CHAINGUARD-MANDATORY-END -->":   "line 1: this Chainguard marker has no end marker",
		startMarker("generic") + "\nMine\n```\n" + endMarker + "\n```\n": "line 1: this Chainguard marker has no end marker",
		"Mine\n\n" + endMarker:       "line 3: this Chainguard marker has no start marker",
		"```sh\nmake\n":              "ends inside a code fence",
		"#\x00 \x00":                 "NUL bytes",
		strings.Repeat("x", Limit+1): "too large",
	} {
		if after, err := edited(t, path, content, put); after != content || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", content, err, want)
		}
	}
}

func TestState(t *testing.T) {
	path := filepath.Join(t.TempDir(), "CLAUDE.md")
	for content, want := range map[string]string{
		"Mine":            "absent ",
		Render("content"): "current content",
		strings.ReplaceAll(Render("content"), ", ", ",\r\n  "): "current content",
		earlier: "outdated devops",
		Render("content") + "\n" + Render("content"): "outdated content",
		legacy:                            "legacy ",
		Render("content") + "\n" + legacy: "legacy content",
	} {
		got := ""
		_, err := edited(t, path, content, func(f *File) error { got = string(f.State()) + " " + f.Template(); return nil })
		if got != want || err != nil {
			t.Errorf("%q is %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestALinkAndThePermissionsStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	folder := t.TempDir()
	link := filepath.Join(folder, "CLAUDE.md")
	target := filepath.Join(folder, "AGENTS.md")
	if err := os.Symlink("AGENTS.md", link); err != nil {
		t.Fatal(err)
	}
	_, err := edited(t, link, "Mine\n", put)
	content, _ := os.ReadFile(target)
	if info, _ := os.Stat(target); err != nil || !bytes.Contains(content, []byte(endMarker)) || info.Mode().Perm() != 0o640 {
		t.Errorf("the target is %v %q, %v", info.Mode(), content, err)
	}
	f, err := Read(link)
	if err := errors.Join(err, os.Chmod(target, 0o444), f.Remove()); err != nil {
		t.Fatal(err)
	}
	if err := f.Save(); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("a read-only file: %v", err)
	}
}
