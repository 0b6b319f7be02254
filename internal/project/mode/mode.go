// Package mode defines which checks apply to each kind of work. Scope,
// protected paths, criteria and approvals apply in every mode.
package mode

// The names of the modes.
const (
	Programming = "programming"
	Content     = "content"
	DevOps      = "devops"
	Research    = "research"
	Generic     = "generic"
)

// Names lists the modes.
func Names() []string { return []string{Programming, Content, DevOps, Research, Generic} }

// A Mode is one row of the table.
type Mode struct {
	Name string

	// Code turns on the code checks, and requires a test run after code changes.
	Code bool

	// Configuration turns on the syntax check for configuration and shell scripts.
	Configuration bool

	LogsCommands bool

	// Guidance tells the model what is different from programming.
	Guidance string
}

// Named is the table of modes. Any other name means programming.
func Named(name string) Mode {
	switch name {
	case Content:
		return Mode{Name: name, Guidance: "code is not checked; chainguard_word_count and chainguard_track_chapter show progress"}
	case DevOps:
		return Mode{Name: name, Configuration: true, LogsCommands: true,
			Guidance: "configuration is checked and commands are logged; " +
				"call chainguard_checkpoint before a risky change, and chainguard_health_check after it"}
	case Research:
		return Mode{Name: name, Guidance: "code is not checked; keep what you find with chainguard_add_source and chainguard_index_fact"}
	case Generic:
		return Mode{Name: name, Guidance: "changes are tracked, not checked"}
	}
	return Mode{Name: Programming, Code: true}
}
