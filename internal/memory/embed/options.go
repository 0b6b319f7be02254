// Package embed converts texts to unit vectors with a sentence model that runs in this process. It also installs that
// model and ONNX Runtime. It needs cgo and links net/http, so hooks must not import it, even indirectly.
package embed

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
)

// DefaultModel covers about 50 languages in 384 dimensions.
const DefaultModel = "paraphrase-multilingual-MiniLM-L12-v2"

const (
	defaultOwner = "sentence-transformers"
	defaultIdle  = 5 * time.Minute

	modelFile     = "model.onnx"
	tokenizerFile = "tokenizer.json"
)

// ErrNotInstalled is wrapped by the error for a model or runtime that [Setup] has not installed yet.
var ErrNotInstalled = errors.New("run `chainguard memory setup`")

// Options name a model and say how to run it. Only Home is required.
type Options struct {
	Home      string        // everything is kept in its folder "embeddings"
	Model     string        // OWNER/NAME on Hugging Face, or the NAME of a sentence-transformers model
	Threads   int           // cores for one call; the default of 1 suits background work
	MaxTokens int           // where texts are cut, at most 512; by default where the model's tokenizer says
	Idle      time.Duration // how long an unused model stays loaded; 5 minutes by default
	ReadOnly  bool          // write no cache file beside the model
}

// Installed reports whether [Setup] has completed for the model. It loads nothing.
func Installed(o Options) bool { return o.checkInstalled() == nil }

func (o Options) checkInstalled() error {
	if err := o.validate(); err != nil {
		return err
	}
	if !isFile(o.library()) || !hasModel(o.modelDir()) {
		return fmt.Errorf("the embedding model %s is not set up: %w", o.repository(), ErrNotInstalled)
	}
	return nil
}

var repositoryName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\w[\w.-]{0,95}/\w[\w.-]{0,95}$`)
})

func (o Options) validate() error {
	if o.Home == "" {
		return errors.New("no home folder was given for the embedding model")
	}
	if !repositoryName().MatchString(o.repository()) {
		return fmt.Errorf("%q is not a model name such as %s/%s", o.Model, defaultOwner, DefaultModel)
	}
	return nil
}

func (o Options) repository() string {
	name := cmp.Or(o.Model, DefaultModel)
	if strings.Contains(name, "/") {
		return name
	}
	return defaultOwner + "/" + name
}

func (o Options) root() string { return filepath.Join(o.Home, "embeddings") }

func (o Options) modelDir() string {
	return filepath.Join(o.root(), "models", strings.Replace(o.repository(), "/", "+", 1))
}

// runtimeDir includes the platform in its name, because different machines may share a home folder.
func (o Options) runtimeDir() string {
	return filepath.Join(o.root(), "onnxruntime-"+runtimeVersion+"-"+runtime.GOOS+"-"+runtime.GOARCH)
}

func (o Options) library() string { return filepath.Join(o.runtimeDir(), libraryName(runtime.GOOS)) }

func hasModel(dir string) bool {
	return isFile(filepath.Join(dir, modelFile)) && isFile(filepath.Join(dir, tokenizerFile))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
