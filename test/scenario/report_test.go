package scenario

import (
	"context"
	"flag"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
	"chainguard/test/sample"
)

var picture = flag.String("picture", "", "write a picture of the sample's report to this file")

// probe frames the report at two widths and prints what the browser made of it.
const probe = `<iframe src="/report" width="360"></iframe><iframe src="/report" width="1200"></iframe><pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
	const page = frame.contentDocument, root = page.documentElement;
	return {
		overflow: root.scrollWidth - root.clientWidth,
		background: frame.contentWindow.getComputedStyle(page.body).backgroundColor,
		foreign: page.querySelectorAll("script, img, link, [onerror], [src], a:not([href^='#'])").length,
		dangling: [...page.links].filter(link => !page.getElementById(link.hash.slice(1))).length,
		edges: page.querySelectorAll(".graph path").length,
		sections: Object.fromEntries([...page.querySelectorAll("section")].map(section => [section.id, section.textContent])),
	};
}))</script>`

func TestReportInABrowser(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "chromium")
	testenv.Need(t, "python3")
	c, err := sample.Play(t.Context(), built(t), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	if *picture != "" {
		browse(t, serve(t, reportOf(t, c))+"/report", "--screenshot="+*picture, "--window-size=1100,1560", "--hide-scrollbars")
	}
	const markup = `</title></style><img src=/leak onerror=alert(1)>`
	text := markup + " is only text " + strings.Repeat("x", 100)
	for tool, arguments := range map[string]string{
		"chainguard_kanban_add": `{"title": %[1]q, "tags": [%[1]q], "depends_on": ["e86f"]}`,
		"chainguard_alert":      `{"message": %q}`,
		"store_instinct":        `{"id": "markup", "rule": %q, "domain": "shop", "tags": ["a"], "trigger_patterns": ["never"]}`,
	} {
		if said := must(c.Tool(t.Context(), tool, fmt.Sprintf(arguments, text))); said.Has("error") {
			t.Fatal(said)
		}
	}
	must(c.Write(text, "outside the scope"))
	address := serve(t, reportOf(t, c))
	for scheme, background := range []string{"rgb(16, 19, 24)", "rgb(246, 247, 249)"} {
		dom := browse(t, address, "--dump-dom", fmt.Sprint("--blink-settings=preferredColorScheme=", scheme))
		_, printed, _ := strings.Cut(dom, "<pre>")
		frames := gjson.Parse(html.UnescapeString(printed)).Array()
		if len(frames) != 2 {
			t.Fatalf("the probe printed no two frames: %s", dom)
		}
		for _, frame := range frames {
			for path, want := range map[string]string{"overflow": "0", "foreign": "0", "dangling": "0", "edges": "6", "background": background} {
				if got := frame.Get(path).String(); got != want {
					t.Errorf("%s is %q, want %q", path, got, want)
				}
			}
			for _, want := range [][2]string{{"board", markup}, {"tasks", markup}, {"instincts", markup}, {"caught", markup},
				{"tasks", "proven: The cart's tests pass"}, {"tasks", "return total(prices)not run"},
				{"caught", "shop/coupon.py:1"}, {"injected", "estimated at 4 characters"}} {
				if !strings.Contains(frame.Get("sections."+want[0]).Str, want[1]) {
					t.Errorf("the section %s lacks the text %q", want[0], want[1])
				}
			}
		}
	}
}

func reportOf(t *testing.T, c *play.Client) []byte {
	t.Helper()
	command := exec.Command(filepath.Join(c.Plugin, "build", "chainguard"), "report", "--output", "-")
	command.Dir, command.Env = c.Project, c.Env
	return must(command.Output())
}

// serve fails the test if the page asks for anything beside itself.
func serve(t *testing.T, page []byte) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/":
			_, _ = w.Write([]byte(probe))
		case "/report":
			_, _ = w.Write(page)
		case "/favicon.ico":
		default:
			t.Errorf("the page asked for %s", r.URL)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func browse(t *testing.T, address string, options ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	home := t.TempDir()
	options = append(options, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+home)
	if os.Geteuid() == 0 {
		options = append(options, "--no-sandbox")
	}
	command := exec.CommandContext(ctx, "chromium", append(options, address)...)
	command.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	return string(must(command.Output()))
}
