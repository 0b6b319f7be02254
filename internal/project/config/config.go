// Package config reads config.yaml. Every key is described in docs/reference/configuration.md.
package config

// Config is the defaults, overlaid by the user's file and then the project's.
//
// Tags beside yaml: oneof lists the allowed words, range the allowed numbers,
// and glob asks for valid patterns. project says what the project's file may change without approval; see combine.go.
type Config struct {
	ObserveOnly bool     `yaml:"observe_only" project:"lower"`
	Protect     []string `yaml:"protect" project:"add" glob:"true"`

	Scope        Scope        `yaml:"scope"`
	Gate         Gate         `yaml:"gate"`
	Checks       Checks       `yaml:"checks"`
	Tests        Tests        `yaml:"tests"`
	HTTP         HTTP         `yaml:"http"`
	Requirements Requirements `yaml:"requirements"`
	Board        Board        `yaml:"board"`
	Modes        Modes        `yaml:"modes"`
	Tools        Tools        `yaml:"tools"`
	Database     Database     `yaml:"db"`
	History      History      `yaml:"history"`
	Rules        Rules        `yaml:"rules"`
	Instill      Instill      `yaml:"instill"`
	Memory       Memory       `yaml:"memory"`
	Trust        Trust        `yaml:"trust" project:"never"`
	Undo         Undo         `yaml:"undo"`
}

// Scope configures how a task's scope is enforced.
type Scope struct {
	Required               bool     `yaml:"required" project:"raise"`
	Outside                string   `yaml:"outside" project:"raise warn ask deny" oneof:"deny ask warn"`
	AlwaysInside           []string `yaml:"always_inside" project:"lower" glob:"true"`
	SuggestAfterFiles      int      `yaml:"suggest_after_files" project:"any" range:"0 10000"`
	SuggestCooldownMinutes int      `yaml:"suggest_cooldown_minutes" project:"any" range:"0 100000"`
}

// Gate configures when the agent is told to continue instead of stopping.
type Gate struct {
	MaxContinuations int  `yaml:"max_continuations" project:"raise" range:"0 5"`
	ConfirmImpact    bool `yaml:"confirm_impact" project:"raise"`
	Claims           bool `yaml:"claims" project:"raise"`
}

// Checks turns the checks of changed files on and off.
type Checks struct {
	Syntax            bool     `yaml:"syntax" project:"raise"`
	Symbols           string   `yaml:"symbols" project:"raise OFF WARN ADAPTIVE STRICT" oneof:"OFF WARN STRICT ADAPTIVE"`
	Packages          bool     `yaml:"packages" project:"raise"`
	Weakened          bool     `yaml:"weakened" project:"raise"`
	PHPStan           bool     `yaml:"phpstan" project:"raise"`
	PHPStanLevel      int      `yaml:"phpstan_level" project:"raise" range:"0 9"`
	HookLimitKB       int      `yaml:"hook_limit_kb" project:"raise" range:"1 2048"`
	QuietAfterWaivers int      `yaml:"quiet_after_waivers" project:"raise 0" range:"0 1000"`
	Ignore            []string `yaml:"ignore" project:"lower" glob:"true"`

	Checkers     bool           `yaml:"checkers" project:"raise"`
	SkipCheckers []string       `yaml:"skip_checkers" project:"lower"`
	Commands     []CheckCommand `yaml:"commands" project:"add"`
}

// Tests says what counts as evidence.
type Tests struct {
	Required       bool    `yaml:"required" project:"raise"`
	Command        string  `yaml:"command" project:"any"`
	Suites         []Suite `yaml:"suites" project:"any"`
	TimeoutSeconds int     `yaml:"timeout_seconds" project:"any" range:"1 7200"`
}

// Requirements configures the reminder about requirement documents at the end of a task.
type Requirements struct {
	RemindAfterFiles int `yaml:"remind_after_files" project:"any" range:"0 10000"`
}

// Tools configures the MCP server.
type Tools struct {
	Toolsets             []string `yaml:"toolsets" project:"narrow" oneof:"task proof code memory db http kanban modes rules"`
	ValidationThreshold  int      `yaml:"validation_threshold" project:"any" range:"0 10000"`
	RulesReminderMinutes int      `yaml:"rules_reminder_minutes" project:"any" range:"0 100000"`
}

// History limits how much history is kept.
type History struct {
	KeepDays  int  `yaml:"keep_days" project:"approved" range:"1 36500"`
	MaxEvents int  `yaml:"max_events" project:"approved" range:"100 10000000"`
	Errors    bool `yaml:"errors" project:"lower"`
}

// Trust lists what the user approves in advance, for headless runs.
type Trust struct {
	Commands             []string `yaml:"commands" project:"never"`
	Projects             []string `yaml:"projects" project:"never"`
	Hosts                []string `yaml:"hosts" project:"never"`
	UnencryptedDatabases []string `yaml:"unencrypted_databases" project:"never"`
	Paths                []string `yaml:"paths" project:"never" glob:"true"`
}

// Default is the configuration without any file.
func Default() Config {
	return Config{
		Scope: Scope{Outside: "deny", SuggestAfterFiles: 3, SuggestCooldownMinutes: 30},
		Gate:  Gate{MaxContinuations: 2, ConfirmImpact: true, Claims: true},
		Checks: Checks{
			Syntax: true, Symbols: "ADAPTIVE", Packages: true, Weakened: true,
			Checkers: true, PHPStan: true, PHPStanLevel: 8, QuietAfterWaivers: 3, HookLimitKB: 80,
		},
		Tests:        Tests{Required: true, TimeoutSeconds: 300},
		HTTP:         HTTP{Required: true, TimeoutSeconds: 30, MaxBodyKB: 1024},
		Requirements: Requirements{RemindAfterFiles: 3},
		Board:        Board{SessionStart: true, Suggest: true, SuggestAtCriteria: 5, MergeDriver: true},
		Modes:        defaultModes(),
		Tools:        Tools{RulesReminderMinutes: 10},
		Rules:        Rules{Instincts: true, Contexts: true, ToolBudget: 1500, PromptBudget: 900, Record: true},
		Instill:      Instill{Suggest: true, CorrectionWeight: 1.5, FailureWeight: 0.5, Threshold: 3, MinCorrections: 1},
		History:      History{KeepDays: 90, MaxEvents: 20_000, Errors: true},
		Memory:       defaultMemory(),
		Undo:         defaultUndo(),
		Database:     Database{Gate: "show", CheckColumns: true, TimeoutSeconds: 30},
	}
}
