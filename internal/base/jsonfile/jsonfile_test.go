package jsonfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.json")
	if err := os.WriteFile(path, []byte(content), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func edit(t *testing.T, path string, change func(*File) error) string {
	t.Helper()
	f, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(change(f), f.Save(0o600)); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	return string(content)
}

func wide(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestAnEditFollowsTheFileAndCanBeUndone(t *testing.T) {
	for before, want := range map[string]string{
		"{\n  \"z\": 1.0,\n  \"l\": [\n    1\n  ]\n}\n": "{\n  \"z\": 1.0,\n  \"l\": [\n    1,\n    \"<x>\"\n  ],\n  \"a.b\": {\n    \"c\": true\n  }\n}\n",
		"\xef\xbb\xbf{\r\n\t\"l\": [1, 2]\r\n}":         "\xef\xbb\xbf{\r\n\t\"l\": [1, 2, \"<x>\"],\r\n\t\"a.b\": {\r\n\t\t\"c\": true\r\n\t}\r\n}",
		" {\n    \"l\": []\n}\n\n":                      " {\n    \"l\": [\n        \"<x>\"\n    ],\n    \"a.b\": {\n        \"c\": true\n    }\n}\n\n",
		"{\"l\":[\"\xe9\"]}":                            "{\"l\":[\"\xe9\",\"<x>\"],\"a.b\":{\"c\":true}}",
		wide(`{"l":[]}`):                                wide(`{"l":["<x>"],"a.b":{"c":true}}`),
	} {
		path := saved(t, before)
		if got := edit(t, path, func(f *File) error { return errors.Join(f.Append("<x>", "l"), f.Set(true, "a.b", "c")) }); got != want {
			t.Errorf("%q became\n%q, want\n%q", before, got, want)
		}
		undone := edit(t, path, func(f *File) error {
			return errors.Join(f.Delete("l", string(rune('0'+len(f.Get("l").Array())-1))), f.Delete("a.b"), f.Delete("absent", "x"))
		})
		if undone != before {
			t.Errorf("%q was undone to %q", before, undone)
		}
	}
}

func TestDeletingAFirstElementLeavesNoGap(t *testing.T) {
	got := edit(t, saved(t, "{\n  \"a\": 1,\n  \"l\": [1, 2]\n}\n"), func(f *File) error { return errors.Join(f.Delete("a"), f.Delete("l", "0")) })
	if want := "{\n  \"l\": [2]\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMissingFileIsCreated(t *testing.T) {
	got := edit(t, filepath.Join(t.TempDir(), "new", "s.json"), func(f *File) error { return f.Append(1, "a", "l") })
	if want := "{\n  \"a\": {\n    \"l\": [\n      1\n    ]\n  }\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"{\r\n  \"a\": 1,\r\n}":   "line 3 is not valid JSON",
		"{\n// note\n}":           "line 2 is not valid JSON",
		"{":                       "line 1 is not valid JSON",
		"[]":                      "must hold a JSON object",
		`{"a": []}`:               `"a" must be an object`,
		`{"a": {"l": "x"}}`:       `"a.l" must be a list`,
		`{"a": {}, "a": {"l":1}}`: `"a" appears twice`,
		"{\x00}\x00":              "NUL bytes",
		wide("{}") + "x":          "not valid UTF-16",
	} {
		f, err := Read(saved(t, content))
		if err == nil {
			err = f.Append(1, "a", "l")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestAChangeByAnotherProgramIsNotLost(t *testing.T) {
	path := saved(t, "{}")
	f, _ := Read(path)
	if err := errors.Join(f.Set(1, "a"), os.WriteFile(path, []byte(`{"b":2}`), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := f.Save(0o600); err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("got %v", err)
	}
}

func TestALinkAndThePermissionsStayAndTheBackupIsWhole(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	target := saved(t, "\xef\xbb\xbf{}")
	link := filepath.Join(t.TempDir(), "link.json")
	backup := ""
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	edit(t, link, func(f *File) (err error) {
		backup, err = f.Backup()
		return errors.Join(err, f.Set(1, "a"))
	})
	content, _ := os.ReadFile(target)
	kept, _ := os.ReadFile(backup)
	if info, _ := os.Stat(target); !strings.Contains(string(content), `"a": 1`) || info.Mode().Perm() != 0o640 || string(kept) != "\xef\xbb\xbf{}" {
		t.Errorf("the target is %v %q, the backup %q", info.Mode(), content, kept)
	}
}
