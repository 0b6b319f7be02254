// Command toonbench prints the real results of the tools that return lists, as
// one JSON value for count.mjs. It reads the sample shop and this checkout.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"chainguard/test/play"
	"chainguard/test/sample"
)

type result struct {
	Tool string `json:"tool"`
	Text string `json:"text"`
}

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "toonbench:", err)
		os.Exit(1)
	}
}

type call struct {
	tool      string
	arguments play.Fields
}

func calls(checkout string) []call {
	return []call{
		{"chainguard_history", nil},
		{"chainguard_check_criteria", nil},
		{"chainguard_projects", nil},
		{"chainguard_kanban", nil},
		{"chainguard_sources", nil},
		{"chainguard_facts", nil},
		{"list_instincts", nil},
		{"list_available_contexts", nil},
		{"chainguard_word_count", play.Fields{"working_dir": checkout, "file": "docs"}},
		{"chainguard_analyze_code", play.Fields{"working_dir": checkout, "file": "internal/enforce/gate/review.go"}},
		{"chainguard_detect_architecture", play.Fields{"working_dir": checkout}},
		{"chainguard_memory_query", play.Fields{"query": "total of the prices"}},
	}
}

func run(ctx context.Context) error {
	checkout, err := os.Getwd()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "chainguard-toon-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	c, err := sample.Play(ctx, checkout, scratch)
	if err != nil {
		return err
	}
	defer c.Close()
	if _, err := c.Bash("chainguard memory init --lexical"); err != nil {
		return err
	}
	var results []result
	for _, call := range calls(checkout) {
		arguments, _ := json.Marshal(call.arguments)
		transcript, err := c.Tool(ctx, call.tool, string(arguments))
		if err != nil {
			return err
		}
		if !transcript.Has("result") {
			return fmt.Errorf("%s: %s", call.tool, transcript)
		}
		for _, line := range transcript {
			if line.Kind == "result" {
				results = append(results, result{call.tool, line.Text})
			}
		}
	}
	return json.NewEncoder(os.Stdout).Encode(results)
}
