package config

// Board configures when Chainguard mentions the kanban board on its own.
type Board struct {
	SessionStart      bool `yaml:"session_start" project:"any"`
	Suggest           bool `yaml:"suggest" project:"any"`
	MergeDriver       bool `yaml:"merge_driver" project:"lower"`
	SuggestAtCriteria int  `yaml:"suggest_at_criteria" project:"any" range:"1 1000"`
}
