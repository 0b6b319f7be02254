package main

import (
	"bytes"
	"io"
	"os"

	"go.yaml.in/yaml/v3"
)

// narrow prints the configuration for one target and the machine's own C
// compiler. That needs no zig, and shares its compiled packages with "make build".
func narrow(to io.Writer, path, target string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// A folder of its own, so that a test run does not clean away a full release.
	text = append(bytes.ReplaceAll(text, []byte("dist/"), []byte("dist/native/")), "dist: dist/native\n"...)
	var config struct {
		Builds []map[string]any `yaml:"builds"`
		Rest   map[string]any   `yaml:",inline"`
	}
	if err := yaml.Unmarshal(text, &config); err != nil {
		return err
	}
	for _, build := range config.Builds {
		build["targets"] = []string{target}
		delete(build, "flags")
		delete(build, "overrides")
	}
	return yaml.NewEncoder(to).Encode(config)
}
