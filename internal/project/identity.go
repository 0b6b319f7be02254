package project

// Identity is the path that names the project, the same in all its worktrees.
func (p *Project) Identity() string { return p.identity }
