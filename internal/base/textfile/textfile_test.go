package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/platform"
)

func TestSavedFormsReadAlike(t *testing.T) {
	for _, saved := range []string{"é\nb", "\xef\xbb\xbfé\r\nb", "é\rb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00b"} {
		if got := string(Decode([]byte(saved))); got != "é\nb" || IsBinary([]byte(saved)) {
			t.Errorf("%q reads as %q", saved, got)
		}
	}
}

func TestOtherEncodingsAreNotGuessed(t *testing.T) {
	for saved, cause := range map[string]string{
		"a\n\xcf\xf0\xe8":       "line 2: the text is not valid UTF-8",
		"\xef\xbb\xbfcaf\xe9":   "line 1: the text is not valid UTF-8",
		"\xff\xfea\x00\x00\xd8": "not valid UTF-16",
		"\xff\xfea\x00b":        "not valid UTF-16",
	} {
		if got := string(Decode([]byte(saved))); !strings.HasSuffix(got, "\ufffd") {
			t.Errorf("%q reads as %q", saved, got)
		}
		if _, err := DecodeStrict([]byte(saved)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", saved, err, cause)
		}
	}
}

func TestReadRefusesWhatIsTooLargeOrNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if err := Write(path, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path, 4); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a large file: %v", err)
	}
	if _, err := Read(filepath.Dir(path), 1<<20); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a folder: %v", err)
	}
}

func TestLinksAreFollowedToWhatExists(t *testing.T) {
	if platform.Windows {
		t.Skip("making a link takes a privilege there")
	}
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	if err := errors.Join(Write(at("folder/file"), nil, 0o600), os.Symlink("folder", at("link")), os.Symlink("gone", at("dangling"))); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][3]bool{"link": {true, false, true}, "link/file": {true, true, false}, "dangling": {}, "folder/file/below": {}} {
		if got := [3]bool{Exists(dir, name), IsFile(at(name)), IsDir(at(name))}; got != want {
			t.Errorf("%s: exists, file, folder: %v", name, got)
		}
	}
	if Remove(at("gone")) != nil || Remove(at("folder")) == nil {
		t.Error("only what is there can fail to be removed")
	}
}
