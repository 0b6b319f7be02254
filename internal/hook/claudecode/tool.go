package claudecode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/event"
)

// ownToolPrefix is what the client puts before the names of this plugin's MCP tools.
const ownToolPrefix = "mcp__plugin_chainguard_core__"

// DecodeCall describes a tool call. input is the JSON of a hook's tool_input, or of a transcript's tool_use input.
func DecodeCall(id, tool, input string) event.Call {
	call := event.Call{ID: id, Tool: tool, Input: input}
	arguments := gjson.Parse(input)
	// Monitor runs a command in the background, unless it watches a socket.
	monitors := tool == "Monitor" && arguments.Get("command").Exists()
	if tool == "Bash" || tool == "PowerShell" || monitors {
		call.Kind = event.Shell
		call.PowerShell = tool == "PowerShell"
		call.Command = arguments.Get("command").Str
		call.Background = monitors || arguments.Get("run_in_background").Bool()
		return call
	}
	call.Path = arguments.Get("file_path").Str
	if call.Path == "" {
		call.Path = arguments.Get("notebook_path").Str
	}
	call.Arguments = func() string { return strings.Join(stringsIn(arguments, 0), "\n") }
	switch {
	case strings.HasPrefix(tool, ownToolPrefix):
		call.Kind = event.OwnTool
		call.OwnName = strings.TrimPrefix(tool, ownToolPrefix)
	case strings.HasPrefix(tool, "mcp__"):
		call.Kind = event.ServerTool
		call.Paths = pathsIn(arguments)
	case call.Path == "" || strings.ContainsRune(call.Path, 0): // no such file can be edited
	case tool == "Write":
		call.Kind = event.FileEdit
		call.Content = lazyField(arguments, "content")
	case tool == "Edit":
		call.Kind = event.FileEdit
		call.Replacements = []event.Replacement{replacement(arguments)}
	case tool == "MultiEdit":
		call.Kind = event.FileEdit
		for _, edit := range arguments.Get("edits").Array() {
			call.Replacements = append(call.Replacements, replacement(edit))
		}
	case tool == "NotebookEdit":
		call.Kind = event.FileEdit
	}
	return call
}

// pathsIn returns the arguments with names such as path, relative_path, filePath or destination.
func pathsIn(arguments gjson.Result) (paths []string) {
	const maxPaths, maxLength = 20, 1000
	arguments.ForEach(func(key, value gjson.Result) bool {
		name := strings.ToLower(key.Str)
		if !strings.Contains(name, "path") && !slices.Contains([]string{"file", "files", "filename", "source", "destination"}, name) {
			return true
		}
		for _, item := range value.Array() {
			if item.Str != "" && len(item.Str) <= maxLength && !strings.ContainsAny(item.Str, "\n\x00") && len(paths) < maxPaths {
				paths = append(paths, item.Str)
			}
		}
		return true
	})
	return paths
}

func lazyField(object gjson.Result, name string) event.Text {
	return func() string { return object.Get(name).Str }
}

func replacement(edit gjson.Result) event.Replacement {
	return event.Replacement{Old: lazyField(edit, "old_string"), New: lazyField(edit, "new_string"), All: edit.Get("replace_all").Bool()}
}

// stringsIn returns the strings in a tool's input, except its path and the text that an edit removes.
func stringsIn(value gjson.Result, depth int) (texts []string) {
	const maxDepth = 8
	if value.Type == gjson.String {
		return []string{value.Str}
	}
	if value.Type == gjson.JSON && depth < maxDepth {
		value.ForEach(func(key, item gjson.Result) bool {
			isPath := depth == 0 && (key.Str == "file_path" || key.Str == "notebook_path")
			if !isPath && key.Str != "old_string" {
				texts = append(texts, stringsIn(item, depth+1)...)
			}
			return true
		})
	}
	return texts
}

// DecodeResponse describes a call that the client reported as successful. response is the
// JSON of a hook's tool_response, or of a transcript's toolUseResult.
func DecodeResponse(call event.Call, response string) event.Result {
	fields := gjson.Parse(response)
	switch call.Kind {
	case event.FileEdit:
		return editResult(fields)
	case event.Shell:
		return shellResult(call, fields)
	}
	return event.Result{}
}

func editResult(response gjson.Result) event.Result {
	return event.Result{
		Created: response.Get("type").Str == "create",
		Original: func() (string, bool) {
			for _, name := range []string{"originalFile", "original_file"} {
				if original := response.Get(name); original.Type == gjson.String {
					return original.Str, true
				}
			}
			return "", false
		},
	}
}

func shellResult(call event.Call, response gjson.Result) event.Result {
	job := response.Get("backgroundTaskId")
	if call.Tool == "Monitor" {
		job = response.Get("taskId")
	}
	result := event.Result{Output: response.Get("stdout").Str, Job: job.Str, Interrupted: response.Get("interrupted").Bool()}
	if stderr := response.Get("stderr").Str; stderr != "" {
		result.Output += "\n" + stderr
	}
	result.OutputFile = response.Get("persistedOutputPath").Str
	result.OutputCut = result.OutputFile != "" || reachesLimit(response.Get("stdout").Str)
	// The client reports success for some non-zero statuses, such as grep's when nothing matches.
	if response.Get("returnCodeInterpretation").Str != "" {
		result.Exit = 1
	}
	result.ExitKnown = !cmp.Or(job.Exists(), call.Background, result.Interrupted)
	diff := response.Get("bashEditDiff")
	for _, path := range diff.Get("changedFiles").Array() {
		result.ChangedFiles = append(result.ChangedFiles, path.Str)
	}
	for _, file := range diff.Get("files").Array() {
		if file.Get("created").Bool() {
			result.CreatedFiles = append(result.CreatedFiles, file.Get("filePath").Str)
		}
	}
	return result
}

// DecodeFailure describes a call that failed. For a command, message is "Exit code N" with the output on the following lines.
func DecodeFailure(message string, interrupted bool) event.Result {
	status, output, _ := strings.Cut(message, "\n")
	result := event.Result{Failed: true, Error: message, Output: output, OutputCut: reachesLimit(output)}
	_, err := fmt.Sscanf(status, "Exit code %d", &result.Exit)
	result.ExitKnown = err == nil && !interrupted
	result.Interrupted = interrupted || strings.Contains(message, "[Request interrupted")
	return result
}
