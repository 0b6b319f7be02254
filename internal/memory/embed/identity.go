package embed

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
)

// ID identifies the vector space: vectors stored under another ID must be computed again. It depends on the
// content of the model and its tokenizer, and on MaxTokens. It does not load the model.
func (e *Embedder) ID() (string, error) {
	sum, err := e.options.contentSum()
	if err != nil {
		return "", err
	}
	id := e.options.repository() + "@" + sum
	if limit := e.options.MaxTokens; limit > 0 {
		id += fmt.Sprintf("/%d", min(limit, maxTokens))
	}
	return id, nil
}

// contentSum hashes the model's files, and caches the result in a file beside them.
func (o Options) contentSum() (string, error) {
	stamp, err := o.stamp()
	if err != nil {
		return "", err
	}
	const sumBytes = 8
	notePath := filepath.Join(o.modelDir(), "id")
	note, _ := textfile.ReadRaw(notePath, 1<<10)
	if sum, ok := strings.CutPrefix(string(note), stamp); ok && len(sum) == 2*sumBytes {
		return sum, nil
	}
	digest := sha256.New()
	for _, name := range []string{modelFile, tokenizerFile} {
		if err := copyFrom(digest, filepath.Join(o.modelDir(), name)); err != nil {
			return "", err
		}
	}
	sum := fmt.Sprintf("%x", digest.Sum(nil)[:sumBytes])
	if !o.ReadOnly {
		_ = textfile.Write(notePath, []byte(stamp+sum), 0o600) // if this fails, the files are hashed again next time
	}
	return sum, nil
}

// stamp changes whenever one of the model's files is written.
func (o Options) stamp() (string, error) {
	if err := o.checkInstalled(); err != nil {
		return "", err
	}
	stamp := ""
	for _, name := range []string{modelFile, tokenizerFile} {
		info, err := os.Stat(filepath.Join(o.modelDir(), name))
		if err != nil {
			return "", err
		}
		stamp += fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
	}
	return stamp, nil
}

func copyFrom(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
