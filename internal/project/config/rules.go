package config

// Rules says how contexts and instincts reach the model.
type Rules struct {
	Instincts       bool     `yaml:"instincts" user:"true"`
	Contexts        bool     `yaml:"contexts"`
	ExcludeContexts []string `yaml:"exclude_contexts"`
	ToolBudget      int      `yaml:"tool_budget" range:"200 1500"`
	PromptBudget    int      `yaml:"prompt_budget" range:"200 1500"`
	Record          bool     `yaml:"record"`
}

// Instill says when /instill is suggested.
type Instill struct {
	Suggest          bool     `yaml:"suggest"`
	CorrectionWeight float64  `yaml:"correction_weight" range:"0 1000"`
	FailureWeight    float64  `yaml:"failure_weight" range:"0 1000"`
	Threshold        float64  `yaml:"threshold" range:"0 1000"`
	MinCorrections   int      `yaml:"min_corrections" range:"0 1000"`
	Phrases          []string `yaml:"phrases"`
}
