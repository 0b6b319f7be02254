package linters

import "testing"

func FuzzRead(f *testing.F) {
	f.Add("a.py:1:2: error: wrong [code]\na.ts(1,2): error TS1005: wrong\n::error title=parse,file=a,line=1,endLine=1,col=1,endColumn=2::%\n")
	f.Add(`[{"code": null}]` + "\n" + `{"runs": [{"results": [{}]}], "totals": {}, "files": {"a": {"messages": [1]}}, "results": [[]]}`)
	f.Fuzz(func(t *testing.T, output string) {
		readAny(output, 1)
		for _, linter := range All() {
			if linter.Recipe == nil {
				continue
			}
			linter.Recipe.read(output, 1)
			if _, found := linter.Recipe.read("Segmentation fault", 139); found {
				t.Errorf("%s took a crash for a report", linter.Name)
			}
		}
	})
}
