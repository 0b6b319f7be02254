package config

// Modes says which mode a task has until it names one.
type Modes struct {
	Default string `yaml:"default" project:"raise programming" oneof:"programming content devops research generic"`
	Suggest bool   `yaml:"suggest" project:"any"`

	MaxCheckpoints int `yaml:"max_checkpoints" project:"raise" range:"1 100000"`
}

func defaultModes() Modes {
	return Modes{Default: "programming", Suggest: true, MaxCheckpoints: 200}
}
