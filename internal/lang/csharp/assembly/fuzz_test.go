package assembly

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// A damaged assembly gives an error or rows, and never another row inside a name.
func FuzzAssembly(f *testing.F) {
	dotnet, _ := filepath.EvalSymlinks(testenv.Need(f, "dotnet"))
	paths, _ := filepath.Glob(filepath.Join(filepath.Dir(dotnet), "packs", "Microsoft.NETCore.App.Ref",
		"*", "ref", "*", "System.Collections.Specialized.dll"))
	if len(paths) == 0 {
		testenv.Missing(f, "dotnet has no SDK")
	}
	image, err := os.ReadFile(paths[0])
	if err != nil {
		f.Fatal(err)
	}
	// The input is written over the real image, so that its offsets still fit.
	const tablesAt = "BSJB"
	start := strings.Index(string(image), tablesAt)
	f.Add(uint16(0), tablesAt)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, offset uint16, damage string) {
		damaged := []byte(string(image))
		copy(damaged[start+int(offset)%(len(image)-start):], damage)
		testenv.Write(t, dir, "a.dll", string(damaged))
		var table Table
		if err := table.Add(filepath.Join(dir, "a.dll")); string(damaged) == string(image) &&
			(err != nil || !strings.Contains(table.String(), "NameValueCollection")) {
			t.Fatalf("the sound assembly is not read: %v", err)
		}
		for row := range table.rows {
			if strings.Contains(row, "\n") {
				t.Errorf("the row %q is two", row)
			}
		}
	})
}
