package stubs_test

import (
	"slices"
	"strings"
	"testing"

	"chainguard/internal/lang/stubs"
)

// A line that starts with "+" changed, and one that starts with "!" is also a stub.
func TestFind(t *testing.T) {
	for path, marked := range map[string]string{
		"a.go": ` package a
+func Rank(s string) int {
!	return 3
+}
+func Parse(s string) (int, error) {
!	// TODO: read the text
+	return 0, nil
+}
+func Version() string { return "1" }
!func (s store) Count(s string) (int, error) { return 0, nil }
+func Same(s string) string { return s }
+func Run() { use(context.TODO()) }
!func Later() { panic("not implemented") }
 func Old(s string) int { return 3 } // TODO: as before`,
		"a.py": `+def rank(s):
+    """Ranks."""
!    return []
+def later(s):
!    raise NotImplementedError
+class A:
+    @abc.abstractmethod
+    def read(self):
+        raise NotImplementedError
+    def __eq__(self, other):
+        return NotImplemented
+    def size(self):
+        return 0
+    def has(self, path):
!        return True`,
		"a.ts": `+export function valid(s: string): boolean {
!  return true;
+}
!const allowed = (user) => true;
+items.map((item) => 0);
+// Placeholder text is grey
+function real(s: string) { log(s); return true; }
!function later() { throw new Error("Not yet implemented"); }`,
		"a.rb": "!  # FIXME\n+  x = 1",
	} {
		var source []string
		var changed, want, got []int
		for i, line := range strings.Split(marked, "\n") {
			source = append(source, line[1:])
			if line[0] != ' ' {
				changed = append(changed, i+1)
			}
			if line[0] == '!' {
				want = append(want, i+1)
			}
		}
		for _, stub := range stubs.Find(t.Context(), path, strings.Join(source, "\n")+"\n", changed) {
			got = append(got, stub.Line)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: stubs on lines %v, want %v", path, got, want)
		}
	}
}
