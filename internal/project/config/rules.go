package config

// Rules says how contexts and instincts reach the model.
type Rules struct {
	Instincts       bool     `yaml:"instincts" project:"never"`
	Contexts        bool     `yaml:"contexts" project:"approved"`
	BuiltInContexts []string `yaml:"builtin_contexts" project:"add" oneof:"all azure docker dokuwiki git mkdocs sql terraform"`
	ExcludeContexts []string `yaml:"exclude_contexts" project:"approved"`
	ToolBudget      int      `yaml:"tool_budget" project:"raise" range:"200 1500"`
	PromptBudget    int      `yaml:"prompt_budget" project:"raise" range:"200 1500"`
	Record          bool     `yaml:"record" project:"lower"`
}

// Instill says when /instill is suggested.
type Instill struct {
	Suggest          bool     `yaml:"suggest" project:"any"`
	CorrectionWeight float64  `yaml:"correction_weight" project:"any" range:"0 1000"`
	FailureWeight    float64  `yaml:"failure_weight" project:"any" range:"0 1000"`
	Threshold        float64  `yaml:"threshold" project:"any" range:"0 1000"`
	MinCorrections   int      `yaml:"min_corrections" project:"any" range:"0 1000"`
	Phrases          []string `yaml:"phrases" project:"any"`
}
