package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// transcriptCode is the code on which anything that is extracted from transcripts depends.
var transcriptCode = []string{"internal/base/event/*.go", "internal/hook/claudecode/*.go", "internal/hook/transcript/*.go",
	"test/sessions/base.go", "test/sessions/repository.go"}

// cachePath names a place in the cache, which changes with the repository, the inputs and the code that the patterns match.
func (r *replay) cachePath(name string, patterns []string, inputs ...any) (string, error) {
	hash := sha256.New()
	hash.Write(fmt.Append(nil, r.repository.commit, inputs))
	plugin := os.DirFS(r.plugin)
	for _, pattern := range patterns {
		files, _ := fs.Glob(plugin, pattern) // the patterns are valid
		if len(files) == 0 {
			return "", fmt.Errorf("%s has no %s, on which the cache depends", r.plugin, pattern)
		}
		for _, file := range files {
			code, err := fs.ReadFile(plugin, file)
			if err != nil {
				return "", err
			}
			hash.Write(code)
		}
	}
	return filepath.Join(r.cache, fmt.Sprintf("%s-%x", name, hash.Sum(nil)[:12])), nil
}

// cached returns the value that a file holds, or else computes and saves it.
func cached[Value any](file string, compute func() (Value, error)) (value Value, err error) {
	if data, err := os.ReadFile(file); err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&value) == nil {
		return value, nil
	}
	if value, err = compute(); err != nil {
		return value, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return value, err
	}
	return value, os.WriteFile(file, encoded.Bytes(), 0o600)
}
