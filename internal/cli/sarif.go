package cli

import (
	"net/url"
	"slices"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/version"
	"chainguard/internal/task"
)

type object = map[string]any

// sarifOf is findings as SARIF 2.1.0, with one rule a check.
func sarifOf(findings []diagnostic.Finding) object {
	var names []string
	rules := []object{}
	results := []object{}
	for _, finding := range findings {
		if !slices.Contains(names, finding.Check) {
			names = append(names, finding.Check)
			rules = append(rules, object{"id": finding.Check})
		}
		level := "warning"
		region := object{"startLine": max(1, finding.Line)}
		if finding.Certain {
			level = "error"
		}
		if finding.Column > 0 {
			region["startColumn"] = finding.Column
		}
		results = append(results, object{
			"ruleId": finding.Check, "level": level, "message": object{"text": finding.Message},
			"partialFingerprints": object{"chainguard/v1": task.ItemID(finding.Key())},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: finding.Path}).String()}, "region": region}}},
		})
	}
	return object{"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": []object{{
		"tool":       object{"driver": object{"name": "chainguard", "version": version.Number, "rules": rules}},
		"columnKind": "unicodeCodePoints", "results": results,
	}}}
}
