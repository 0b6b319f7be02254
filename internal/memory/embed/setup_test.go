package embed_test

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/embed/embedtest"
)

// A hub serves the small model on loopback, as Hugging Face would serve the default one.
type hub struct {
	options embed.Options
	sources embed.Sources // names the runtime only
	cutOff  atomic.Bool   // send half of the ONNX file, then nothing
	corrupt atomic.Bool
	resumed atomic.Bool
}

func newHub(t *testing.T) *hub {
	cached := embedtest.Sources(t)
	network := read(t, cached.ModelDir, "model.onnx")
	tokens := read(t, cached.ModelDir, "tokenizer.json")
	h := &hub{options: embed.Options{Home: t.TempDir()}, sources: embed.Sources{RuntimeDir: cached.RuntimeDir}}
	const repository = "/sentence-transformers/" + embed.DefaultModel
	mux := http.NewServeMux()
	mux.HandleFunc("/api/models"+repository+"/tree/main", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `[{"path": "onnx/model.onnx", "size": 9, "oid": "00"},
			{"path": "onnx/model_quantized.onnx", "size": %d, "oid": "00", "lfs": {"oid": "%x"}},
			{"path": "tokenizer.json", "size": %d, "oid": "%x"}]`, len(network), sha256.Sum256(network),
			len(tokens), sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(tokens), tokens)))
	})
	mux.HandleFunc(repository+"/resolve/main/tokenizer.json", func(w http.ResponseWriter, r *http.Request) {
		content := tokens
		if h.corrupt.Load() {
			content = bytes.ToUpper(tokens)
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	})
	mux.Handle(repository+"/resolve/main/onnx/model_quantized.onnx", http.RedirectHandler("/storage", http.StatusFound))
	mux.HandleFunc("/storage", func(w http.ResponseWriter, r *http.Request) {
		h.resumed.Store(r.Header.Get("Range") == fmt.Sprintf("bytes=%d-", len(network)/2))
		content := network
		if h.cutOff.Load() {
			content = network[:len(network)/2]
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	t.Setenv("npm_config_registry", server.URL+"/npm/")
	return h
}

func read(t *testing.T, dir, name string) []byte {
	content, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return content
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
}

func TestSetupSurvivesABadHub(t *testing.T) {
	h := newHub(t)
	wantError(t, embed.Setup(t.Context(), h.options, embed.Sources{}, nil),
		"/npm/onnxruntime-node/-/onnxruntime-node-1.23.2.tgz answered 404")

	h.corrupt.Store(true)
	wantError(t, embed.Setup(t.Context(), h.options, h.sources, nil), "tokenizer.json: the checksum is wrong")
	h.corrupt.Store(false)

	h.cutOff.Store(true)
	wantError(t, embed.Setup(t.Context(), h.options, embed.Sources{}, nil), "stopped after")
	if embed.Installed(h.options) {
		t.Fatal("installed after a cut-off")
	}
	h.cutOff.Store(false)

	var steps []embed.Progress
	must(t, embed.Setup(t.Context(), h.options, embed.Sources{}, func(p embed.Progress) {
		if p.Step == "downloading model.onnx" {
			steps = append(steps, p)
		}
	}))
	if first, last := steps[0], steps[len(steps)-1]; !h.resumed.Load() || first.Done != first.Total/2 || last.Done != last.Total {
		t.Errorf("resumed: %v; progress from %v to %v", h.resumed.Load(), first, last)
	}
	vectors(t, open(t, h.options), "it runs")

	t.Setenv("HF_ENDPOINT", os.Getenv("HF_ENDPOINT")+"gone")
	must(t, embed.Setup(t.Context(), h.options, embed.Sources{}, nil))
}

func TestSetupRefusesWhatIsTooLarge(t *testing.T) {
	h := newHub(t)
	for listing, want := range map[string]string{
		strings.Repeat(" ", 8<<20+1): "longer than 8388608 bytes",
		`[{"path": "onnx/model.onnx", "size": 9}, {"path": "tokenizer.json", "size": 2147483649}]`: "tokenizer.json is larger than 2 GiB",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, listing) }))
		t.Cleanup(server.Close)
		t.Setenv("HF_ENDPOINT", server.URL)
		wantError(t, embed.Setup(t.Context(), h.options, h.sources, nil), want)
	}
}

func TestNothingIsDownloadedForAModelThatCannotBeHad(t *testing.T) {
	const whole = `[{"path": "onnx/model.onnx", "size": 9}, {"path": "tokenizer.json", "size": 9}]`
	for _, c := range []struct{ listing, folder, want string }{
		{want: "listing its files"},
		{listing: "<html>Sign in</html>", want: "not a list of files"},
		{listing: `[{"path": "model.safetensors", "size": 9}]`, want: "no ONNX file"},
		{listing: whole, want: "onnx/model.onnx answered 403"},
		{listing: whole, folder: t.TempDir(), want: "no ONNX file"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/npm/") {
				t.Errorf("%s: the runtime was requested", c.want)
			}
			if c.listing == "" || !strings.HasPrefix(r.URL.Path, "/api/") {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprint(w, c.listing)
		}))
		t.Cleanup(server.Close)
		t.Setenv("HF_ENDPOINT", server.URL)
		t.Setenv("npm_config_registry", server.URL+"/npm/")
		err := embed.Setup(t.Context(), embed.Options{Home: t.TempDir()}, embed.Sources{ModelDir: c.folder}, nil)
		for _, want := range []string{c.want, "memory.model", "--model-dir"} {
			wantError(t, err, want)
		}
	}
}

func TestOneSetupAtATime(t *testing.T) {
	h := newHub(t)
	var second error
	waited := false
	must(t, embed.Setup(t.Context(), h.options, h.sources, func(embed.Progress) {
		if second != nil {
			return
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		second = embed.Setup(ctx, h.options, h.sources, func(p embed.Progress) {
			waited = strings.HasPrefix(p.Step, "waiting")
			cancel()
		})
	}))
	if !waited || !errors.Is(second, context.Canceled) {
		t.Errorf("waited: %v; error: %v", waited, second)
	}
}

func TestSetupFromFolders(t *testing.T) {
	cached := embedtest.Sources(t)
	o := embed.Options{Home: t.TempDir(), Model: "team/own"}
	setUp := func(from embed.Sources) error { return embed.Setup(t.Context(), o, from, nil) }
	junk := testenv.Tree(t, map[string]string{"lib/libonnxruntime.so.1.30.0": "junk"})
	must(t, setUp(cached))
	wantError(t, setUp(embed.Sources{RuntimeDir: junk}), "loading ONNX Runtime")
	wantError(t, setUp(embed.Sources{RuntimeDir: cached.ModelDir}), "contains no library")

	own := embed.Sources{ModelDir: t.TempDir()}
	wantError(t, setUp(own), "no ONNX file")
	testenv.Write(t, own.ModelDir, "onnx/model.onnx", "version https://git-lfs.github.com/spec/v1")
	wantError(t, setUp(own), "no tokenizer.json")
	tokens := string(read(t, cached.ModelDir, "tokenizer.json"))
	testenv.Write(t, own.ModelDir, "tokenizer.json", strings.Replace(tokens, `"lowercase": true`, `"lowercase": false`, 1))
	wantError(t, setUp(own), "model.onnx")

	e := open(t, o)
	oldID := id(t, e)
	oldVector := vectors(t, e, "Hello")[0]
	if _, want, _ := strings.Cut(id(t, open(t, embedtest.Options(t))), "@"); oldID != "team/own@"+want {
		t.Errorf("a failed set-up changed the model: its ID is %s, not %s", oldID, want)
	}
	testenv.Write(t, own.ModelDir, "onnx/model.onnx", string(read(t, cached.ModelDir, "model.onnx")))
	must(t, setUp(own))
	newID := id(t, e)
	if newID == oldID || slices.Equal(oldVector, vectors(t, e, "Hello")[0]) {
		t.Error("the embedder missed the new tokenizer")
	}
	testenv.Write(t, o.Home, "embeddings/models/team+own/model.onnx", "another file")
	if id(t, e) == newID {
		t.Error("the ID missed the new ONNX file")
	}
}

func TestAModelNameIsNoPathOrAddress(t *testing.T) {
	for _, name := range []string{"../up", "a/..", "a/b/c", "/etc", `a\b`, "a?b", "a b"} {
		o := embed.Options{Home: t.TempDir(), Model: name}
		wantError(t, embed.Setup(t.Context(), o, embed.Sources{RuntimeDir: o.Home}, nil), "not a model name")
	}
}
