package config

// Database configures the database inspector.
type Database struct {
	Gate           string `yaml:"gate" project:"raise off show once live" oneof:"show once live off"`
	CheckColumns   bool   `yaml:"check_columns" project:"raise"`
	TimeoutSeconds int    `yaml:"timeout_seconds" project:"any" range:"1 600"`
}
