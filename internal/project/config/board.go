package config

// Board says when the kanban board is brought up unasked.
type Board struct {
	SessionStart      bool `yaml:"session_start"`
	Suggest           bool `yaml:"suggest"`
	SuggestAtCriteria int  `yaml:"suggest_at_criteria" range:"1 1000"`
}
