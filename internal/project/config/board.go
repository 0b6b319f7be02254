package config

// Board configures when Chainguard mentions the kanban board on its own.
type Board struct {
	SessionStart      bool `yaml:"session_start"`
	Suggest           bool `yaml:"suggest"`
	SuggestAtCriteria int  `yaml:"suggest_at_criteria" range:"1 1000"`
}
