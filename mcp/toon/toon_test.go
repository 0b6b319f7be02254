package toon

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestGoValues(t *testing.T) {
	type finding struct {
		Path string `json:"path"`
		Line int    `json:"line"`
	}
	for want, value := range map[string]any{
		"[2]{path,line}:\n  z.go,3\n  \"a,b.go\",1": []finding{{"z.go", 3}, {"a,b.go", 1}},
		"a <b> & c":            "a <b> & c",
		"18446744073709551615": uint64(math.MaxUint64),
		"none: null\nopen: []": map[string][]string{"open": {}, "none": nil},
		"a: 2":                 json.RawMessage(`{"a":1,"a":2.0}`),
		`[3]: 1.2.3,"1E5",e`:   []string{"1.2.3", "1E5", "e"},
	} {
		if got, err := Encode(value); got != want || err != nil {
			t.Errorf("Encode(%v) = %q, %v; want %q", value, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for options, value := range map[Options]any{{}: math.NaN(), {Delimiter: ';'}: 1, {Indent: -1}: 1} {
		if got, err := options.Encode(value); err == nil {
			t.Errorf("%+v.Encode(%v) = %q, want an error", options, value, got)
		}
	}
}

// The specification's fixtures are not part of the repository.
func TestSpecificationFixtures(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/bench/toon/*.json")
	if len(files) == 0 {
		t.Skip("the TOON fixtures are not beside the repository")
	}
	for _, file := range files {
		var fixtures struct {
			Tests []struct {
				Name, Expected string
				Input          json.RawMessage
				Options        struct {
					Delimiter  string
					IndentSize int
				}
			}
		}
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(data, &fixtures); err != nil {
			t.Fatal(err)
		}
		for _, c := range fixtures.Tests {
			t.Run(c.Name, func(t *testing.T) {
				options := Options{Indent: c.Options.IndentSize, Delimiter: rune((c.Options.Delimiter + ",")[0])}
				if got, err := options.Encode(c.Input); got != c.Expected || err != nil {
					t.Errorf("got %q, %v; want %q", got, err, c.Expected)
				}
			})
		}
	}
}
