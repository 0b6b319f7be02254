package embed

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"chainguard/internal/memory/embed/download"
)

// A larger ONNX model keeps its weights in separate files, which are not supported.
const maxModelBytes = 2 << 30

// networkFiles lists where a repository may keep its ONNX file, quantised ones first.
func networkFiles(arch string) []string {
	forArch := "model_quint8_avx2.onnx"
	if arch == "arm64" {
		forArch = "model_qint8_arm64.onnx"
	}
	var paths []string
	for _, name := range []string{forArch, "model_quantized.onnx", "model.onnx"} {
		paths = append(paths, "onnx/"+name, name)
	}
	return paths
}

// chooseFiles returns the repository's path for each file of an installed model.
func chooseFiles(has func(path string) bool) (map[string]string, error) {
	candidates := networkFiles(runtime.GOARCH)
	i := slices.IndexFunc(candidates, has)
	if i < 0 {
		return nil, fmt.Errorf("the model has no ONNX file (looked for %s)", strings.Join(candidates, ", "))
	}
	if !has(tokenizerFile) {
		return nil, errors.New("the model has no " + tokenizerFile)
	}
	return map[string]string{modelFile: candidates[i], tokenizerFile: tokenizerFile}, nil
}

// findModel returns an error if the model cannot be had, so that the runtime is not downloaded in vain.
func (s *setup) findModel(ctx context.Context, from string) error {
	if from != "" {
		_, err := filesIn(from)
		return err
	}
	if hasModel(s.modelDir()) {
		return nil
	}
	files, err := s.filesOnHub(ctx)
	if err != nil {
		return err
	}
	// A gated repository lists files that it does not hand out.
	return s.client.Probe(ctx, files[modelFile].URL)
}

func filesIn(folder string) (map[string]string, error) {
	if _, err := os.Stat(folder); err != nil {
		return nil, err
	}
	paths, err := chooseFiles(func(path string) bool { return isFile(filepath.Join(folder, path)) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return paths, nil
}

func copyModel(from, stage string) error {
	paths, err := filesIn(from)
	if err != nil {
		return err
	}
	for name, path := range paths {
		if err := copyFile(filepath.Join(from, path), filepath.Join(stage, name)); err != nil {
			return err
		}
	}
	return nil
}

// filesOnHub returns the download for each file of an installed model.
func (s *setup) filesOnHub(ctx context.Context) (map[string]download.File, error) {
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	listed, err := s.listFiles(ctx, endpoint)
	if err != nil {
		return nil, fmt.Errorf("listing its files: %w", err)
	}
	paths, err := chooseFiles(func(path string) bool { return listed[path].Size > 0 })
	if err != nil {
		return nil, err
	}
	files := map[string]download.File{}
	for name, path := range paths {
		if listed[path].Size > maxModelBytes {
			return nil, fmt.Errorf("%s is larger than 2 GiB", path)
		}
		files[name] = listed[path].at(endpoint + "/" + s.repository() + "/resolve/main/")
	}
	return files, nil
}

func (s *setup) downloadModel(ctx context.Context, stage string) error {
	files, err := s.filesOnHub(ctx)
	if err != nil {
		return err
	}
	for _, name := range []string{tokenizerFile, modelFile} {
		path, err := s.fetch(ctx, name, files[name])
		if err != nil {
			return err
		}
		// Copy rather than move, so that the download is kept if a later step fails.
		if err := copyFile(path, filepath.Join(stage, name)); err != nil {
			return err
		}
	}
	return nil
}

// A hubFile is an entry in the hub's listing of a repository.
type hubFile struct {
	Path string
	Size int64
	OID  string               // git's hash of the blob
	LFS  struct{ OID string } // for a large file, the SHA-256 of its content
}

func (s *setup) listFiles(ctx context.Context, endpoint string) (map[string]hubFile, error) {
	listing, err := s.client.Read(ctx, endpoint+"/api/models/"+s.repository()+"/tree/main?recursive=true", 8<<20)
	if err != nil {
		return nil, err
	}
	var list []hubFile
	if err := json.Unmarshal(listing, &list); err != nil {
		return nil, fmt.Errorf("the response is not a list of files: %w", err)
	}
	files := map[string]hubFile{}
	for _, file := range list {
		files[file.Path] = file
	}
	return files, nil
}

func (f hubFile) at(base string) download.File {
	if f.LFS.OID != "" {
		return download.File{URL: base + f.Path, Size: f.Size, Sum: f.LFS.OID, NewHash: sha256.New}
	}
	return download.File{URL: base + f.Path, Size: f.Size, Sum: f.OID, NewHash: func() hash.Hash {
		digest := sha1.New()
		fmt.Fprintf(digest, "blob %d\x00", f.Size)
		return digest
	}}
}
