package config

// HTTP says where the running application is, and bounds requests to it.
type HTTP struct {
	BaseURL        string `yaml:"base_url" project:"any"`
	Required       bool   `yaml:"required" project:"raise"`
	TimeoutSeconds int    `yaml:"timeout_seconds" project:"any" range:"1 600"`
	MaxBodyKB      int    `yaml:"max_body_kb" project:"any" range:"1 65536"`
}
