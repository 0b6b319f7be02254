package mcp

import "chainguard/internal/evidence/fixes"

func recall(c *call, p struct {
	Query string `json:"query" need:"true"`
	Limit int    `json:"limit" default:"5" range:"1 50"`
}) (string, error) {
	records, err := fixes.Recall(c.Session, p.Query, p.Limit)
	if err != nil || len(records) == 0 {
		return "No earlier error matches.", err
	}
	return table("errors", records, "narrow the query")
}

func learn(c *call, lesson fixes.Lesson) (string, error) { return fixes.Learn(c.Session, lesson) }
