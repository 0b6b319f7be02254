package config

// Modes says which mode a task has until it names one.
type Modes struct {
	Default string `yaml:"default" oneof:"programming content devops research generic"`
	Suggest bool   `yaml:"suggest"`
}

func defaultModes() Modes {
	return Modes{Default: "programming", Suggest: true}
}
