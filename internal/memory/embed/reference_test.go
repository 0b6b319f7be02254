package embed_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/embed/embedtest"
	"chainguard/internal/memory/embed/tokenizer"
)

// A sample is a line that testdata/reference.py wrote.
type sample struct {
	Text               string
	Unigram, WordPiece []int32
	Vector             []float32
}

func samples(t testing.TB) []sample {
	content, err := os.ReadFile("testdata/reference.jsonl")
	must(t, err)
	var all []sample
	for line := range strings.Lines(string(content)) {
		var s sample
		must(t, json.Unmarshal([]byte(line), &s))
		all = append(all, s)
	}
	if len(all) == 0 {
		t.Fatal("no samples")
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

func open(t testing.TB, o embed.Options) *embed.Embedder {
	e := embed.New(o)
	t.Cleanup(e.Close)
	return e
}

func vectors(t testing.TB, e *embed.Embedder, texts ...string) [][]float32 {
	t.Helper()
	got, err := e.Embed(t.Context(), texts)
	must(t, err)
	return got
}

func checkIDs(t *testing.T, path string, want func(sample) []int32) {
	tokens, err := tokenizer.Load(path)
	must(t, err)
	for _, s := range samples(t) {
		if got := tokens.Encode(s.Text, tokens.MaxTokens()); !slices.Equal(got, want(s)) {
			t.Errorf("%+q:\n got %v\nwant %v", s.Text, got, want(s))
		}
	}
}

func TestUnigramGivesTheReferenceIDs(t *testing.T) {
	checkIDs(t, embedtest.DefaultTokenizer(t), func(s sample) []int32 { return s.Unigram })
}

func TestWordPieceGivesTheReferenceIDs(t *testing.T) {
	path := filepath.Join(embedtest.Sources(t).ModelDir, "tokenizer.json")
	checkIDs(t, path, func(s sample) []int32 { return s.WordPiece })
}

func TestVectorsAreTheReferences(t *testing.T) {
	want := slices.DeleteFunc(samples(t), func(s sample) bool { return s.Vector == nil })
	var texts []string
	for _, s := range want {
		texts = append(texts, s.Text)
	}
	got := vectors(t, open(t, embedtest.Options(t)), texts...)
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("%d vectors for %d texts", len(got), len(want))
	}
	for i, s := range want {
		if cosine, length := dot(got[i], s.Vector), dot(got[i], got[i]); cosine < 0.99 || math.Abs(length-1) > 1e-4 {
			t.Errorf("%q: cosine %.4f, squared length %.4f", s.Text, cosine, length)
		}
	}
}

// BenchmarkEmbed runs on one thread, with the default model of CHAINGUARD_HOME.
func BenchmarkEmbed(b *testing.B) {
	o := embed.Options{Home: os.Getenv("CHAINGUARD_HOME")}
	if !embed.Installed(o) {
		b.Skip("CHAINGUARD_HOME names no home with the default model")
	}
	var texts []string
	tokens := 0
	for _, s := range samples(b) {
		texts = append(texts, s.Text)
		tokens += len(s.Unigram)
	}
	e := open(b, o)
	vectors(b, e, "load the model")
	for b.Loop() {
		vectors(b, e, texts...)
	}
	b.ReportMetric(float64(b.N*tokens)/b.Elapsed().Seconds(), "tokens/s")
}
