package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

func TestReleasedInterfaceStillExists(t *testing.T) {
	today := newStage(t, t.TempDir()).offered()
	eachRelease(t, func(t *testing.T, folder string) {
		released := strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(folder, "interface.txt"))))), "\n")
		for _, line := range breaches(released, today) {
			t.Error(line)
		}
	})
}

func TestBreachesAreFound(t *testing.T) {
	released := []string{"tool add", "tool add title string", "tool add requires title", "tool add tags array", "config gate.on bool"}
	today := []string{"tool add", "tool add title string", "tool add tags string", "tool add requires tags", "tool new", "tool new requires id"}
	want := []string{"gone: tool add tags array", "gone: config gate.on bool", "newly demanded: tool add requires tags"}
	if got := breaches(released, today); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// breaches lists what a caller of the release would stumble on. A demand may go; anything else may come.
func breaches(released, today []string) (found []string) {
	for _, line := range released {
		if !strings.Contains(line, " requires ") && !slices.Contains(today, line) {
			found = append(found, "gone: "+line)
		}
	}
	for _, line := range today {
		if tool, _, demand := strings.Cut(line, " requires "); demand && slices.Contains(released, tool) && !slices.Contains(released, line) {
			found = append(found, "newly demanded: "+line)
		}
	}
	return found
}

// offered asks the built programs for their interface, one fact a line.
func (s *stage) offered() []string {
	settings, _, _ := strings.Cut(strings.TrimPrefix(s.tool("chainguard_config", "{}"), "result: "), "\nProblems:")
	var config map[string]any
	s.check(yaml.Unmarshal([]byte(settings), &config))
	lines := slices.Concat(s.tools(), s.commands(nil), configKeys("config ", config))
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (s *stage) tools() (lines []string) {
	server := must(s.Server(s.t.Context()))
	for _, tool := range must(server.ListTools(s.t.Context(), mcp.ListToolsRequest{})).Tools {
		name, schema := "tool "+tool.Name, gjson.GetBytes(must(json.Marshal(tool)), "inputSchema")
		lines = append(lines, name)
		for parameter, property := range schema.Get("properties").Map() {
			lines = append(lines, name+" "+parameter+" "+property.Get("type").String())
			for _, word := range property.Get("enum").Array() {
				lines = append(lines, name+" "+parameter+" = "+word.Str)
			}
		}
		for _, parameter := range schema.Get("required").Array() {
			lines = append(lines, name+" requires "+parameter.Str)
		}
	}
	for _, prompt := range must(server.ListPrompts(s.t.Context(), mcp.ListPromptsRequest{})).Prompts {
		lines = append(lines, "prompt "+prompt.Name)
	}
	for _, resource := range must(server.ListResources(s.t.Context(), mcp.ListResourcesRequest{})).Resources {
		lines = append(lines, "resource "+resource.URI)
	}
	return lines
}

func (s *stage) commands(path []string) []string {
	name := strings.Join(append([]string{"command chainguard"}, path...), " ")
	lines := []string{name}
	help, _ := s.chainguard(append(slices.Clone(path), "--help")...)
	for _, flag := range regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`).FindAllStringSubmatch(help, -1) {
		if flag[2] != "--help" {
			lines = append(lines, name+" "+flag[2], strings.TrimSpace(name+" "+flag[1]))
		}
	}
	// What completes `help` is the subcommands and nothing else.
	completions, _ := s.chainguard(slices.Concat([]string{"__completeNoDesc", "help"}, path, []string{""})...)
	for sub := range strings.FieldsSeq(completions) {
		if !strings.HasPrefix(sub, ":") && sub != "help" {
			lines = append(lines, s.commands(append(slices.Clone(path), sub))...)
		}
	}
	return lines
}

func configKeys(prefix string, section map[string]any) (lines []string) {
	for key, value := range section {
		switch value := value.(type) {
		case map[string]any:
			lines = append(lines, configKeys(prefix+key+".", value)...)
		case []any:
			lines = append(lines, prefix+key+" list")
		case int, float64:
			lines = append(lines, prefix+key+" number")
		default:
			lines = append(lines, fmt.Sprintf("%s%s %T", prefix, key, value))
		}
	}
	return lines
}
