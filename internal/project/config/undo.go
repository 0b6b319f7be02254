package config

// Undo configures the copies of files, and the question before a call discards the user's work.
type Undo struct {
	AskBeforeDiscard bool `yaml:"ask_before_discard" project:"never"`
	KeepDays         int  `yaml:"keep_days" range:"1 365" project:"never"`
	MaxMB            int  `yaml:"max_mb" range:"1 1000000" project:"never"`
}

func defaultUndo() Undo { return Undo{AskBeforeDiscard: true, KeepDays: 14, MaxMB: 1024} }
