package kanban

const defaultPreset = "default"

// Presets names the sets of columns that a new board can have.
func Presets() []string {
	return []string{defaultPreset, "programming", "content", "devops", "research", "agile", "simple"}
}

func presetColumns(name string) []string {
	switch name {
	case defaultPreset:
		return []string{"backlog", "in_progress", "review", "done"}
	case "programming":
		return []string{"backlog", "in_progress", "testing", "review", "done"}
	case "content":
		return []string{"ideas", "draft", "revision", "editing", "done"}
	case "devops":
		return []string{"planned", "preparation", "deployment", "testing", "live"}
	case "research":
		return []string{"to_investigate", "researching", "analysis", "verified", "documented"}
	case "agile":
		return []string{"backlog", "sprint", "in_progress", "review", "done"}
	case "simple":
		return []string{"todo", "doing", "done"}
	}
	return nil
}

// germanColumns is a preset as Chainguard 6 had it. A board with these keeps them.
func germanColumns(name string) []string {
	switch name {
	case "content":
		return []string{"ideen", "entwurf", "überarbeitung", "lektorat", "fertig"}
	case "devops":
		return []string{"geplant", "vorbereitung", "deployment", "testing", "live"}
	case "research":
		return []string{"zu_untersuchen", "in_recherche", "analyse", "verifiziert", "dokumentiert"}
	}
	return nil
}
