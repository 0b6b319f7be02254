package shell

// Starts reports whether any step runs command, as [Step.Runs] understands it, directly or behind a launcher.
func (s Script) Starts(command string) bool {
	for _, step := range s.Steps {
		for layer := range step.Layers(false) {
			if _, runs := layer.Runs(command); runs {
				return true
			}
		}
	}
	return false
}
