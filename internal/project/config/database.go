package config

// Database configures the database inspector.
type Database struct {
	Gate           string `yaml:"gate" project:"raise off once live" oneof:"once live off"`
	CheckColumns   bool   `yaml:"check_columns" project:"raise"`
	TimeoutSeconds int    `yaml:"timeout_seconds" project:"any" range:"1 600"`
}
