package config

// Database configures the database inspector.
type Database struct {
	Gate           string `yaml:"gate" oneof:"once live off"`
	CheckColumns   bool   `yaml:"check_columns"`
	TimeoutSeconds int    `yaml:"timeout_seconds" range:"1 600"`
}
