package claudecode

// A StatusLine is what Claude Code gives a status line command on standard input.
type StatusLine struct {
	Session   string `json:"session_id"`
	Cwd       string `json:"cwd"`
	Workspace struct {
		Current string `json:"current_dir"`
		Project string `json:"project_dir"`
	} `json:"workspace"`
}
