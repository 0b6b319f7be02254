package config

// Memory configures the search index and what is injected from it automatically.
type Memory struct {
	Inject       bool     `yaml:"inject"`
	Learn        bool     `yaml:"learn"`
	AutoIndex    bool     `yaml:"auto_index"`
	AutoMaxFiles int      `yaml:"auto_max_files" range:"1 10000000"`
	MaxFileKB    int      `yaml:"max_file_kb" range:"1 16384"`
	Exclude      []string `yaml:"exclude" glob:"true"`

	// Model is empty for the default of package embed, which hooks must not link.
	Model string `yaml:"model"`
}

func defaultMemory() Memory {
	return Memory{Inject: true, Learn: true, AutoIndex: true, AutoMaxFiles: 30_000, MaxFileKB: 512}
}
