package config

// Memory configures the search index and what is injected from it automatically.
type Memory struct {
	Inject       bool     `yaml:"inject" project:"lower"`
	Learn        bool     `yaml:"learn" project:"lower"`
	AutoIndex    bool     `yaml:"auto_index" project:"lower"`
	AutoMaxFiles int      `yaml:"auto_max_files" project:"lower" range:"1 10000000"`
	MaxFileKB    int      `yaml:"max_file_kb" project:"lower" range:"1 16384"`
	Exclude      []string `yaml:"exclude" project:"add" glob:"true"`

	// Model is empty for the default of package embed, which hooks must not link.
	Model string `yaml:"model" project:"approved"`
}

func defaultMemory() Memory {
	return Memory{Inject: true, Learn: true, AutoIndex: true, AutoMaxFiles: 30_000, MaxFileKB: 512}
}
