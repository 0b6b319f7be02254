package jsonfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
)

// Edits change only their own values, as encoding/json reads the file.
func FuzzEdit(f *testing.F) {
	testenv.Seed(f, "{\n  \"z\": 1.0,\n  \"l\": [\n    1\n  ]\n}\n", "\xef\xbb\xbf{\r\n\t\"l\": [1, \"]\"], \"a.b\": {\"d\" : null}\r\n}", wide(`{"l":[]}`), ` {"\u006c": null} `)
	path := filepath.Join(f.TempDir(), "settings.json")
	f.Fuzz(func(t *testing.T, text string) {
		testenv.Write(t, filepath.Dir(path), filepath.Base(path), text)
		file, err := Read(path)
		if err != nil || !utf8.ValidString(file.text) {
			return
		}
		values := func() (all map[string]any) {
			_ = json.Unmarshal([]byte(file.text), &all) // a number may be out of range
			return all
		}
		want := values()
		if errors.Join(file.Append("x", "l"), file.Set(true, "a.b", "c"), file.Delete("z")) != nil {
			return
		}
		list, _ := want["l"].([]any)
		object, _ := want["a.b"].(map[string]any)
		if object == nil {
			object = map[string]any{}
		}
		want["l"], want["a.b"], object["c"] = append(list, "x"), object, true
		delete(want, "z")
		if err := file.Save(0o600); err != nil {
			t.Fatal(err)
		}
		if file, err = Read(path); err != nil || !reflect.DeepEqual(values(), want) {
			saved, _ := os.ReadFile(path)
			t.Errorf("%v: want %v in %q", err, want, saved)
		}
	})
}
