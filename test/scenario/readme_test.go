package scenario

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"chainguard/internal/base/textfile"
)

func TestTheReadmeNamesOnlyTestsThatExist(t *testing.T) {
	var sources strings.Builder
	for _, folder := range []string{"../../internal", ".."} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, "_test.go") {
				sources.Write(must(os.ReadFile(path)))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	_, table, _ := strings.Cut(string(must(os.ReadFile("../README.md"))), "---|\n")
	for _, row := range strings.Split(strings.TrimSpace(table), "\n") {
		tests := row[strings.LastIndex(row, " | ")+1:]
		names := regexp.MustCompile("`(Test\\w+|\\w+/[\\w-]+)`").FindAllStringSubmatch(tests, -1)
		if names == nil {
			t.Errorf("no test is named in %q", row)
		}
		for _, name := range names {
			if !textfile.Exists("testdata", name[1]+".txtar") && !strings.Contains(sources.String(), "\nfunc "+name[1]+"(") {
				t.Errorf("there is no test %s", name[1])
			}
		}
	}
}
