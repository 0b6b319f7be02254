package project

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/config"
	"chainguard/internal/project/worktree"
)

// ConfigPath is the project's config, relative to the root.
const ConfigPath = ".chainguard/config.yaml"

// LoadConfig reads the config files afresh.
func (p *Project) LoadConfig() {
	p.Config, p.Problems = config.Default(), nil
	user := filepath.Join(p.Home, "config.yaml")
	p.applyConfig(config.Layer{Name: user, Text: p.readConfig(user), User: true})
	text := p.readConfig(p.Tree.Abs(ConfigPath))
	if hold, held := p.configHold(); held {
		earlier, whole := p.unseal(hold.Approved)
		text = []byte(earlier)
		lost := ""
		if !whole {
			lost = ", but for a line with a secret, of which no copy is kept"
		}
		p.Problems = append(p.Problems, ConfigPath+" was changed by a command of the agent's, so the earlier settings still apply"+lost+". "+
			"To accept the change run: "+p.Command()+" trust")
	}
	p.applyConfig(config.Layer{Name: ConfigPath, Text: text})
}

func (p *Project) readConfig(path string) []byte {
	text, err := textfile.Read(path, config.MaxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		p.Problems = append(p.Problems, err.Error()+"; the file is ignored")
	}
	return text
}

func (p *Project) applyConfig(layer config.Layer) {
	if len(layer.Text) > 0 {
		p.Problems = append(p.Problems, p.Config.Apply(layer)...)
	}
}

// A configHold keeps an unapproved config from taking effect. It lapses as
// soon as the file changes again.
type configHold struct {
	Unapproved worktree.Version `json:"unapproved"`
	Approved   string           `json:"approved"`
}

func (p *Project) holdPath() string { return filepath.Join(p.Tree.StateDir, "config-hold.json") }

func (p *Project) readHold() (hold configHold, ok bool) {
	encoded, err := os.ReadFile(p.holdPath())
	return hold, err == nil && json.Unmarshal(encoded, &hold) == nil
}

func (p *Project) configHold() (configHold, bool) {
	hold, ok := p.readHold()
	if !ok {
		return hold, false
	}
	now, _ := p.Tree.Read(ConfigPath)
	return hold, now == hold.Unapproved
}

// ConfigHeld reports whether the config on disk awaits the user's approval.
func (p *Project) ConfigHeld() bool {
	_, held := p.configHold()
	return held
}

// HoldConfig keeps the settings of the version before in force. sealed is what SealConfig made of it.
func (p *Project) HoldConfig(before, after worktree.Version, sealed string) error {
	approved, _ := p.Tree.Copy(before)
	hold := configHold{Unapproved: after, Approved: cmp.Or(sealed, string(textfile.Decode(approved)))}
	if earlier, ok := p.readHold(); ok && earlier.Unapproved == before {
		hold.Approved = earlier.Approved
	}
	if earlier, _ := p.unseal(hold.Approved); string(textfile.Decode(contentOf(p.Tree, ConfigPath))) == earlier {
		return p.ReleaseConfig()
	}
	encoded, err := json.Marshal(hold)
	if err == nil {
		err = textfile.Write(p.holdPath(), encoded, 0o600)
	}
	p.LoadConfig()
	return err
}

func contentOf(tree worktree.Tree, path string) []byte {
	_, content := tree.Read(path)
	return content
}

// ReleaseConfig lets the config on disk take effect.
func (p *Project) ReleaseConfig() error {
	err := textfile.Remove(p.holdPath())
	p.LoadConfig()
	return err
}

// SwitchedOff reports whether CHAINGUARD=off is set for this run.
func SwitchedOff() bool { return MeansOff(os.Getenv("CHAINGUARD")) }

// MeansOff reports whether a value of CHAINGUARD switches the hooks off.
func MeansOff(value string) bool {
	switch strings.ToLower(value) {
	case "off", "0", "false":
		return true
	}
	return false
}

func (p *Project) pausePath() string { return filepath.Join(p.Tree.StateDir, "paused") }

// Paused reports whether the user has paused the project.
func (p *Project) Paused() bool { return textfile.Exists(p.pausePath()) }

// Pause stops or resumes all guarding of the project.
func (p *Project) Pause(paused bool) error {
	if paused {
		return textfile.Write(p.pausePath(), nil, 0o600)
	}
	return textfile.Remove(p.pausePath())
}
