package textfile

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestSavedFormsReadAlike(t *testing.T) {
	for _, saved := range []string{"é\nb", "\xef\xbb\xbfé\r\nb", "é\rb", "\xe9\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00b"} {
		if got := string(Decode([]byte(saved))); got != "é\nb" || IsBinary([]byte(saved)) {
			t.Errorf("%q reads as %q", saved, got)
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
