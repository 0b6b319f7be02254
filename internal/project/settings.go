package project

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/config"
	"chainguard/internal/project/worktree"
)

// ConfigPath is the project's config, relative to the root.
const ConfigPath = ".chainguard/config.yaml"

// LoadConfig reads the user's and the project's config files again.
func (p *Project) LoadConfig() {
	p.Config = config.Default()
	p.Problems = nil
	p.Unapproved = nil
	p.changes = nil
	userPath := p.UserConfigPath()
	p.loadConfigFile(configFile{path: userPath, name: userPath, user: true})
	user := p.Config
	shared := configFile{path: p.Tree.Abs(ConfigPath), name: ConfigPath}
	if hold, held := p.configHold(); held {
		p.loadHeldConfig(shared, hold)
		p.combineConfig(user)
	} else if p.loadConfigFile(shared) {
		p.combineConfig(user)
	}
	p.reportMisnamedConfigs()
}

// ConfigWith returns the settings that would apply if text were the project's config and were approved, and its problems.
func (p *Project) ConfigWith(name string, text []byte) (config.Config, []string) {
	other := *p
	other.Config = config.Default()
	other.Problems = nil
	other.loadConfigFile(configFile{path: p.UserConfigPath(), name: p.UserConfigPath(), user: true})
	user := other.Config
	problems, err := other.Config.Apply(p.layer(configFile{name: name}, textfile.Decode(text)))
	if err != nil {
		problems = append(problems, err.Error()+"; "+noSettingsApply)
	}
	return config.Combine(user, other.Config).Approved, append(other.Problems, problems...)
}

// loadHeldConfig applies the last approved version of the project's config in place of the file.
func (p *Project) loadHeldConfig(file configFile, hold configHold) {
	approved, complete := p.unseal(hold.Approved, contentOf(p.Tree, ConfigPath))
	p.Problems = append(p.Problems, ConfigPath+" was changed by a command that the agent ran, so the earlier settings still apply"+
		lostLineNote(complete)+". To accept the change run: "+p.Command()+" trust")
	if err := p.applyConfig(file, []byte(approved)); err != nil {
		// The saved copy may be the unapproved version, read before the hold began.
		p.saveLastValid(file, nil)
		p.Problems = append(p.Problems, err.Error()+"; "+noSettingsApply)
	}
}

// A configHold keeps an unapproved config from taking effect. It ends as
// soon as the file changes again.
type configHold struct {
	Unapproved worktree.Version `json:"unapproved"`
	Approved   string           `json:"approved"`
}

// UserConfigPath is the user's own config file, which applies to every project.
func (p *Project) UserConfigPath() string { return filepath.Join(p.Home, "config.yaml") }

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

// HoldConfig keeps the version before in force until the user approves the version after.
// sealed is the result of [SealConfig] for the version before.
func (p *Project) HoldConfig(before, after worktree.Version, sealed string) error {
	approved, _ := p.Tree.Copy(before)
	hold := configHold{Unapproved: after, Approved: cmp.Or(sealed, string(textfile.Decode(approved)))}
	if earlier, ok := p.readHold(); ok && earlier.Unapproved == before {
		hold.Approved = earlier.Approved
	}
	current := contentOf(p.Tree, ConfigPath)
	if earlier, _ := p.unseal(hold.Approved, current); string(textfile.Decode(current)) == earlier {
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
