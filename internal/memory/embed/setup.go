package embed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"chainguard/internal/base/platform"
	"chainguard/internal/memory/embed/download"
)

// Sources name folders that Setup copies from instead of downloading.
type Sources struct {
	ModelDir   string // holds tokenizer.json and an ONNX file, as the model's repository does
	RuntimeDir string // holds the ONNX Runtime library, or a lib folder with it
}

// Progress describes what Setup is doing. Total is 0 for a step that has no size.
type Progress struct {
	Step        string
	Done, Total int64 // in bytes
}

// Setup installs ONNX Runtime and the model under o.Home. Each is installed atomically, after a test run.
// A working installation is kept, unless from names a folder to replace it with. An interrupted setup
// resumes, and a concurrent one waits for the first. progress may be nil.
func Setup(ctx context.Context, o Options, from Sources, progress func(Progress)) error {
	if err := o.validate(); err != nil {
		return err
	}
	if progress == nil {
		progress = func(Progress) {}
	}
	s := &setup{Options: o, progress: progress}
	s.client = download.Client{Dir: filepath.Join(o.root(), "downloads"), IdleTimeout: idleTimeout()}
	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := s.findModel(ctx, from.ModelDir); err != nil {
		return o.modelError(err)
	}
	if err := s.installRuntime(ctx, from.RuntimeDir); err != nil {
		return fmt.Errorf("setting up ONNX Runtime: %w\nTo use a copy that you have, name its folder with --runtime-dir", err)
	}
	if err := s.installModel(ctx, from.ModelDir); err != nil {
		return o.modelError(err)
	}
	if _, err := o.contentSum(); err != nil {
		return err
	}
	return os.RemoveAll(s.client.Dir)
}

func (o Options) modelError(err error) error {
	return fmt.Errorf("setting up the model %s: %w\nChoose another with memory.model in %s, or name a folder with its tokenizer.json "+
		"and ONNX file with --model-dir. Search by keywords works without a model", o.repository(), err, filepath.Join(o.Home, "config.yaml"))
}

type setup struct {
	Options
	client   download.Client
	progress func(Progress)
}

// idleTimeout returns a minute, or Hugging Face's HF_HUB_DOWNLOAD_TIMEOUT if that is longer.
func idleTimeout() time.Duration {
	seconds, _ := strconv.Atoi(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"))
	return max(time.Minute, time.Duration(seconds)*time.Second)
}

func (s *setup) lock(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(s.root(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.root(), "setup.lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		s.progress(Progress{Step: "waiting for another set-up"})
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return lock, err
}

func (s *setup) installRuntime(ctx context.Context, from string) error {
	name := libraryName(runtime.GOOS)
	check := func(dir string) error {
		if err := acquireRuntime(filepath.Join(dir, name)); err != nil {
			return err
		}
		releaseRuntime()
		return nil
	}
	if from == "" && isFile(s.library()) && check(s.runtimeDir()) == nil {
		return nil
	}
	return s.install(s.runtimeDir(), check, func(stage string) error {
		if from != "" {
			return copyRuntime(from, filepath.Join(stage, name))
		}
		return s.downloadRuntime(ctx, filepath.Join(stage, name))
	})
}

func (s *setup) installModel(ctx context.Context, from string) error {
	check := func(dir string) error {
		s.progress(Progress{Step: "trying the model"})
		m, err := loadModel(s.library(), dir, s.Options)
		if err != nil {
			return err
		}
		defer m.close()
		_, err = m.embed(ctx, []string{"Does the model run?"})
		return err
	}
	if from == "" && hasModel(s.modelDir()) && check(s.modelDir()) == nil {
		return nil
	}
	return s.install(s.modelDir(), check, func(stage string) error {
		if from != "" {
			return copyModel(from, stage)
		}
		return s.downloadModel(ctx, stage)
	})
}

// install fills and checks a staging folder, then renames it to dir.
func (s *setup) install(dir string, check, fill func(stage string) error) error {
	work := filepath.Join(s.root(), "staging")
	// The name is new each time, because the dynamic loader would reuse a library that it loaded from the same path.
	stage := filepath.Join(work, rand.Text())
	old := filepath.Join(work, "old")
	defer os.RemoveAll(work)
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(stage, 0o700), os.MkdirAll(filepath.Dir(dir), 0o700)); err != nil {
		return err
	}
	if err := fill(stage); err != nil {
		return err
	}
	if err := check(stage); err != nil {
		return err
	}
	if err := platform.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := platform.Rename(stage, dir); err != nil {
		_ = platform.Rename(old, dir) // there may be none
		return err
	}
	return nil
}

// fetch downloads a file and reports about a hundred steps of progress.
func (s *setup) fetch(ctx context.Context, name string, file download.File) (string, error) {
	step, reported := "downloading "+name, int64(-1)
	path, err := s.client.Get(ctx, file, func(done int64) {
		if percent := 100 * done / max(file.Size, 1); percent != reported {
			reported = percent
			s.progress(Progress{Step: step, Done: done, Total: file.Size})
		}
	})
	if err != nil {
		return "", fmt.Errorf("%s: %w", step, err)
	}
	return path, nil
}

// create writes a new file and syncs it to the disk.
func create(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Sync(), file.Close())
}

func copyFile(from, to string) error {
	return create(to, func(w io.Writer) error { return copyFrom(w, from) })
}
