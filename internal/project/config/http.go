package config

// HTTP says where the running application is, and bounds requests to it.
type HTTP struct {
	BaseURL        string `yaml:"base_url"`
	Required       bool   `yaml:"required"`
	TimeoutSeconds int    `yaml:"timeout_seconds" range:"1 600"`
	MaxBodyKB      int    `yaml:"max_body_kb" range:"1 65536"`
}
