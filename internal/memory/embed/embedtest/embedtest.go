// Package embedtest gives tests a real model. It downloads only when CI or
// CHAINGUARD_TEST_DOWNLOAD is set, into the cache folder that .ci/run uses.
package embedtest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/embed/download"
)

const howToGet = " is not in the cache: set CHAINGUARD_TEST_DOWNLOAD=1 to download it"

// cache is computed at start-up, because tests change HOME.
var cache = filepath.Join(
	cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache")), "chainguard-ci")

func mayDownload() bool { return os.Getenv("CI") != "" || os.Getenv("CHAINGUARD_TEST_DOWNLOAD") != "" }

func small() embed.Options { return embed.Options{Home: cache, Model: "Xenova/all-MiniLM-L6-v2"} }

var setUp = sync.OnceValue(func() error {
	return embed.Setup(context.Background(), small(), embed.Sources{}, nil)
})

// Options returns the options of a small English model that is ready to use.
// Its home is shared: do not write there.
func Options(t testing.TB) embed.Options {
	t.Helper()
	testenv.Slow(t, "it loads a real model")
	if !embed.Installed(small()) {
		if !mayDownload() {
			testenv.Missing(t, small().Model+howToGet)
		}
		if err := setUp(); err != nil {
			testenv.Missing(t, err.Error())
		}
	}
	return small()
}

// Sources returns the folders of that model and its runtime, from which
// embed.Setup fills a scratch home without a download.
func Sources(t testing.TB) embed.Sources {
	t.Helper()
	root := filepath.Join(Options(t).Home, "embeddings")
	runtimes, _ := filepath.Glob(filepath.Join(root, "onnxruntime-*"))
	if len(runtimes) == 0 {
		t.Fatal("no runtime in " + root)
	}
	return embed.Sources{
		ModelDir:   filepath.Join(root, "models", "Xenova+all-MiniLM-L6-v2"),
		RuntimeDir: runtimes[len(runtimes)-1],
	}
}

// DefaultTokenizer returns the path of the default model's tokenizer.json.
// Only one package's tests may call it: the download takes no lock.
func DefaultTokenizer(t testing.TB) string {
	t.Helper()
	testenv.Slow(t, "it loads a real model")
	file := download.File{
		URL: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co") +
			"/sentence-transformers/" + embed.DefaultModel + "/resolve/main/tokenizer.json",
		Size:    9081518,
		NewHash: sha256.New,
		Sum:     "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
	}
	client := download.Client{Dir: filepath.Join(cache, "tokenizers"), IdleTimeout: 5 * time.Minute}
	info, err := os.Stat(filepath.Join(client.Dir, file.Sum))
	if cached := err == nil && info.Size() == file.Size; !cached && !mayDownload() {
		testenv.Missing(t, "the tokenizer of "+embed.DefaultModel+howToGet)
	}
	path, err := client.Get(t.Context(), file, func(int64) {})
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	return path
}
