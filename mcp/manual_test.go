package mcp

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/reference/tools.md from the code")

const manualPath, manualMarker = "../docs/reference/tools.md", "<!-- From here on, `go test ./mcp -update` writes this page. -->\n"

func manual() string {
	var text strings.Builder
	for _, set := range toolsets() {
		fmt.Fprintf(&text, "\n## %s\n\n| Tool | Does | Parameters |\n|---|---|---|\n", set.name)
		for _, t := range set.tools() {
			var parameters []string
			for field := range t.parameters.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				parameter := "`" + name + "`"
				if field.Tag.Get("need") != "" {
					parameter += "*"
				}
				if value := field.Tag.Get("default"); value != "" {
					parameter += "=" + value
				}
				if note := strings.TrimSpace(strings.Join(strings.Fields(field.Tag.Get("oneof")), ", ") + " " + field.Tag.Get("doc")); note != "" {
					parameter += " (" + note + ")"
				}
				parameters = append(parameters, parameter)
			}
			fmt.Fprintf(&text, "| `%s` | %s | %s |\n", t.name, t.description, strings.Join(parameters, ", "))
		}
	}
	return text.String()
}

func TestManualIsCurrent(t *testing.T) {
	page, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), manualMarker)
	want := introduction + manualMarker + manual()
	if *update {
		err = os.WriteFile(manualPath, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/reference/tools.md is out of date; run: go test ./mcp -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestDescriptionsNameOnlyToolsThatExist(t *testing.T) {
	tools := toolsByName()
	for _, name := range regexp.MustCompile(`chainguard_\w+`).FindAllString(manual()+instructions+rulesWithoutHooks, -1) {
		if _, found := tools[name]; !found {
			t.Errorf("there is no tool %s", name)
		}
	}
}

func TestLongListSaysWhatIsLeftOut(t *testing.T) {
	rows := make([]struct {
		Text string `json:"text"`
	}, 1000)
	for i := range rows {
		rows[i].Text = strings.Repeat("x", 50)
	}
	text, err := table("rows", rows, "ask again")
	shown := strings.Count(text, rows[0].Text)
	if err != nil || len(text) > maxResult || shown == 0 || !strings.HasSuffix(text, fmt.Sprintf("%d more are left out; ask again", len(rows)-shown)) {
		t.Errorf("%d characters, %d rows, %v", len(text), shown, err)
	}
}
