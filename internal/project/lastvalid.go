package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/config"
	"chainguard/internal/project/worktree"
)

// A configFile is the user's or the project's config file.
type configFile struct {
	path string

	// name is how problems refer to the file.
	name string
	user bool
}

// loadConfigFile applies a file. If it cannot be read or parsed, the last version that could
// stays in force, so that a typo does not remove the user's protections. It returns false if the file is missing or empty.
func (p *Project) loadConfigFile(file configFile) bool {
	text, err := textfile.Read(file.path, config.MaxFileSize)
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		err = p.applyConfig(file, text)
	}
	if err != nil {
		p.Problems = append(p.Problems, fmt.Sprintf("%v; %s", err, p.applyLastValid(file, text)))
	}
	return len(text) > 0 || err != nil
}

// applyConfig applies text as the content of file, and saves it as the last valid version.
func (p *Project) applyConfig(file configFile, text []byte) error {
	problems, err := p.Config.Apply(p.layer(file, text))
	if err == nil {
		p.Problems = append(p.Problems, problems...)
		p.saveLastValid(file, text)
	}
	return err
}

const noSettingsApply = "the file is ignored, so none of its settings apply (including protect) until it is fixed"

// applyLastValid returns a sentence that says which settings now apply.
func (p *Project) applyLastValid(file configFile, broken []byte) string {
	_, sealed, found := p.readLastValid(file)
	if !found {
		return noSettingsApply
	}
	text, complete := p.unseal(sealed, broken)
	if _, err := p.Config.Apply(p.layer(file, []byte(text))); err != nil {
		return noSettingsApply
	}
	return "the file is ignored, and its last valid version applies until it is fixed" + lostLineNote(complete)
}

func (p *Project) lastValidPath(file configFile) string {
	return filepath.Join(p.SharedCacheDir(), "config", string(worktree.VersionOf([]byte(file.path))))
}

// readLastValid reads the saved copy: a line with the version of the original, then its sealed text.
func (p *Project) readLastValid(file configFile) (version worktree.Version, sealed string, found bool) {
	saved, _ := textfile.ReadRaw(p.lastValidPath(file), 4*config.MaxFileSize)
	header, sealed, found := strings.Cut(string(saved), "\n")
	return worktree.Version(header), sealed, found
}

// saveLastValid writes only when the text has changed. Empty text removes the copy. It ignores
// failures: without a copy, the message for a broken file says that no settings apply.
func (p *Project) saveLastValid(file configFile, text []byte) {
	if p.Tree.ReadOnly {
		return
	}
	if len(text) == 0 {
		_ = textfile.Remove(p.lastValidPath(file))
		return
	}
	version := worktree.VersionOf(text)
	if saved, _, _ := p.readLastValid(file); saved != version {
		redacted := p.Redact(string(text))
		_ = textfile.Write(p.lastValidPath(file), []byte(string(version)+"\n"+seal(text, []byte(redacted))), 0o600)
	}
}
