package bundle

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// edges makes "go list" print each import as IMPORTER>IMPORTED.
const edges = `{{range .Imports}}{{$.ImportPath}}>{{.}} {{end}}`

// hooks names every executable but the command line.
func hooks(t *testing.T) []string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(checkout, "bin-src"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != "chainguard" {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		t.Fatal("bin-src holds no hook")
	}
	return names
}

// goList lists packages with cgo on, so that it shows all they could link.
func goList(t *testing.T, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir = checkout
	cmd.Env = append(os.Environ(), "CGO_ENABLED=1")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	return strings.Fields(string(out))
}

func within(pkg string, trees ...string) bool {
	for _, tree := range trees {
		if pkg == tree || strings.HasPrefix(pkg, tree+"/") {
			return true
		}
	}
	return false
}

func TestHooksLinkNothingThatSlowsTheirStart(t *testing.T) {
	for _, hook := range hooks(t) {
		for _, edge := range goList(t, "-deps", "-f", edges, "./bin-src/"+hook) {
			from, to, _ := strings.Cut(edge, ">")
			// esbuild's one public package also holds its development server.
			if hook == "enforcer" && within(to, "net/http") && within(from, "github.com/evanw/esbuild", "net/http") {
				continue
			}
			if within(to,
				"chainguard/mcp", "github.com/mark3labs/mcp-go", "github.com/yalue/onnxruntime_go",
				"github.com/jackc/pgx", "github.com/go-sql-driver/mysql", "github.com/lib/pq", "github.com/zalando/go-keyring",
				"github.com/spf13/cobra", "net/http", "text/template", "testing",
			) {
				t.Errorf("%s links %s through %s", hook, to, from)
			}
		}
	}
}

func TestSmallHooksNeedNoCgo(t *testing.T) {
	const usesC = "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}"
	for _, hook := range hooks(t) {
		if hook == "enforcer" {
			continue
		}
		if found := goList(t, "-deps", "-f", usesC, "./bin-src/"+hook); len(found) > 0 {
			t.Errorf("%s needs cgo for %v", hook, found)
		}
	}
}

func TestInternalImportsNoFront(t *testing.T) {
	for _, edge := range goList(t, "-f", edges, "./internal/...") {
		from, to, _ := strings.Cut(edge, ">")
		if within(to, "chainguard/mcp", "chainguard/bin-src", "chainguard/test", "github.com/mark3labs/mcp-go") {
			t.Errorf("%s imports %s", from, to)
		}
	}
}
