package client

// Input holds the arguments of a tool call.
type Input = map[string]any

// A Step is one reply of the scripted model.
type Step struct {
	text    string
	calls   []call
	compute func(sent string) Step
}

type call struct {
	tool  string
	input Input
	agent []Step // the sub-agent's script, if tool is Agent
}

// Say ends the model's turn with text. A script that has run out says "Done.".
func Say(text string) Step { return Step{text: text} }

// Call calls any tool.
func Call(tool string, input Input) Step {
	if input == nil {
		input = Input{}
	}
	return Step{calls: []call{{tool: tool, input: input}}}
}

// Read reads a file. The client wants that before an existing file is changed.
func Read(path string) Step { return Call("Read", Input{"file_path": path}) }

// Write creates or replaces a file.
func Write(path, content string) Step {
	return Call("Write", Input{"file_path": path, "content": content})
}

// Edit replaces text in a file.
func Edit(path, old, replacement string) Step {
	return Call("Edit", Input{"file_path": path, "old_string": old, "new_string": replacement})
}

// Bash runs a shell command.
func Bash(command string) Step { return Call("Bash", Input{"command": command}) }

// MCP calls a tool of the plugin's server by its name there, such as "chainguard_finish".
func MCP(tool string, input Input) Step { return Call(serverRule+"__"+tool, input) }

// Agent runs a sub-agent that follows its own script, and waits for it.
func Agent(steps ...Step) Step { return agent(false, steps) }

// BackgroundAgent starts a sub-agent and goes on without waiting.
func BackgroundAgent(steps ...Step) Step { return agent(true, steps) }

// IsolatedAgent is like [Agent] for a sub-agent that works in a worktree of its own.
func IsolatedAgent(steps ...Step) Step {
	step := agent(false, steps)
	step.calls[0].input["isolation"] = "worktree"
	return step
}

func agent(background bool, steps []Step) Step {
	input := Input{"description": "Part of the work", "subagent_type": "general-purpose", "run_in_background": background}
	return Step{calls: []call{{tool: "Agent", input: input, agent: steps}}}
}

// Together makes the calls of several steps in one reply.
func Together(steps ...Step) Step {
	var all Step
	for _, step := range steps {
		all.calls = append(all.calls, step.calls...)
	}
	return all
}

// Then chooses a step when its time comes, from what the model has just been sent.
// The function runs on the model's goroutine; it may block to hold its lane back.
func Then(choose func(sent string) Step) Step { return Step{compute: choose} }
