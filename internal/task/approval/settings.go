package approval

import (
	"math"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
)

// The kinds of request about the project's config.
const (
	kindSettings = "settings"
	kindConfig   = "config"
)

// ForConfig returns what must be approved before the project's config applies in full: a
// change that the agent made to the file, or else the settings that loosen the user's own.
func ForConfig(s *session.Session) []Request {
	if s.Project.ConfigHeld() {
		_, text := s.Project.Tree.Read(project.ConfigPath)
		return []Request{{Kind: kindConfig, Subject: project.ConfigPath, Content: string(text), Lasting: true,
			Question: "Accept " + project.ConfigPath + " as the agent left it?\n" + words.Block(string(text), math.MaxInt)}}
	}
	if settings := s.Project.UnapprovedText(); settings != "" {
		return []Request{{Kind: kindSettings, Subject: project.ConfigPath, Content: settings, Lasting: true,
			Question: "Let " + project.ConfigPath + " loosen your settings in this project?\n" + words.Block(settings, math.MaxInt)}}
	}
	return nil
}

func (r Request) isAboutConfig() bool { return r.Kind == kindSettings || r.Kind == kindConfig }

// grantConfig stores the approval where package project finds it.
func grantConfig(s *session.Session) error {
	if err := s.Project.ReleaseConfig(); err != nil {
		return err
	}
	return s.Project.ApproveSettings()
}
