package runner

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/shell"
)

// A recipe is the definition of a task.
type recipe struct {
	dir string

	// needs are the tasks that run first, and lines its own command lines, each in a shell of its own.
	needs, lines []string

	// file is the script that is the task, if it has no lines.
	file string
}

// argumentsMark is where a recipe's line takes the task's arguments. Without one they go after the last line.
const argumentsMark = "{{args}}"

func decodeTOML(dir, file string, path ...string) any {
	var value any
	var fields map[string]any
	if manifest.DecodeTOML([]byte(readText(dir, file)), &fields) != nil {
		return nil
	}
	value = fields
	for _, key := range path {
		fields, _ = value.(map[string]any)
		value = fields[key]
	}
	return value
}

// texts returns a decoded string or list of strings. Of a table it takes the first of the fields that it has.
func texts(value any, fields ...string) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			all = append(all, texts(item, fields...)...)
		}
	case map[string]any:
		for _, field := range fields {
			if value[field] != nil {
				return texts(value[field], fields...)
			}
		}
	}
	return all
}

// field is like [texts] for one field of a value that may be a table.
func field(value any, name string, inner ...string) []string {
	fields, _ := value.(map[string]any)
	return texts(fields[name], inner...)
}

// nearestWith returns the closest folder from dir upwards that holds one of the files, and that file.
func nearestWith(dir, files string) (folder, file string) {
	for ; dir != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if file = firstExisting(dir, strings.Fields(files)...); file != "" {
			return dir, file
		}
	}
	return "", ""
}

func miseRecipe(dir, file, name string) recipe {
	task := decodeTOML(dir, file, "tasks", name)
	r := recipe{dir: from(dir, strings.Join(field(task, "dir"), "")), needs: field(task, "depends", "task"), lines: texts(task, "run")}
	for i, line := range r.lines {
		if !strings.HasPrefix(line, "#!") {
			r.lines[i] = "set -e\n" + line
		}
	}
	for _, folder := range []string{"mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks"} {
		script := filepath.Join(folder, strings.ReplaceAll(name, ":", "/"))
		r.file = cmp.Or(r.file, firstExisting(dir, script+"/_default", script, script+".sh"))
	}
	return r
}

func justRecipe(dir, file, name string) recipe {
	r := recipe{dir: dir}
	var swaps []string
	inside := false
	for line := range strings.Lines(readText(dir, file)) {
		text := strings.TrimSpace(line)
		head, rest, isRule := strings.Cut(text, ":")
		words := strings.Fields(strings.TrimPrefix(head, "@"))
		switch {
		case text == "" || (strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "#!")):
		case line[0] == ' ' || line[0] == '\t':
			if inside {
				r.lines = append(r.lines, strings.TrimPrefix(text, "@"))
			}
		case strings.HasPrefix(rest, "=") && len(words) > 0:
			inside = false
			swaps = append(swaps, "{{"+words[len(words)-1]+"}}", strings.Trim(rest[1:], ` "'`))
		default:
			if inside = isRule && len(words) > 0 && words[0] == name; inside {
				r.needs = strings.Fields(rest)
				swaps = append(justParameters(head), swaps...)
			}
		}
	}
	text := strings.NewReplacer("{{ ", "{{", " }}", "}}", "\\\n", " ").Replace(strings.Join(r.lines, "\n"))
	text = strings.NewReplacer(swaps...).Replace(text)
	if r.lines = strings.Split(text, "\n"); strings.HasPrefix(text, "#!") {
		r.lines = []string{text}
	}
	return r
}

// justParameters returns the replacements for a recipe's parameters. A default is written as in the shell.
func justParameters(head string) (swaps []string) {
	steps := shell.Parse(strings.NewReplacer("*", "", "+", "", "$", "").Replace(head), "").Steps
	if len(steps) != 1 || len(steps[0].Args) == 0 {
		return nil
	}
	for _, parameter := range steps[0].Args[1:] {
		name, value, _ := strings.Cut(parameter, "=")
		swaps = append(swaps, "{{"+name+"}}", "${@:-"+value+"}")
	}
	return swaps
}

func taskfileRecipe(dir, file, name string) recipe {
	var taskfile struct{ Tasks map[string]any }
	decodeYAML(readText(dir, file), &taskfile)
	task := taskfile.Tasks[name]
	r := recipe{dir: from(dir, strings.Join(field(task, "dir"), "")), needs: field(task, "deps", "task"), lines: texts(task, "cmds", "cmd")}
	if fields, ok := task.(map[string]any); ok {
		commands, _ := fields["cmds"].([]any)
		for _, command := range commands {
			r.needs = append(r.needs, field(command, "task")...)
		}
	}
	for i, line := range r.lines {
		r.lines[i] = strings.NewReplacer("{{.CLI_ARGS}}", argumentsMark, "{{ .CLI_ARGS }}", argumentsMark).Replace(line)
	}
	return r
}

// pythonRecipe returns the reader of a table of tasks in a TOML file. A line that is another task's name calls that task.
func pythonRecipe(table ...string) func(dir, file, name string) recipe {
	return func(dir, file, name string) recipe {
		tasks, _ := decodeTOML(dir, file, table...).(map[string]any)
		r := recipe{dir: from(dir, strings.Join(field(tasks[name], "cwd"), "")), needs: field(tasks[name], "deps")}
		if command := field(tasks[name], "cmd"); len(command) > 1 {
			r.lines = []string{quoted(command)}
			return r
		}
		for _, line := range texts(tasks[name], "cmd", "shell", "composite", "sequence", "ref") {
			if line != name && tasks[line] != nil {
				r.needs = append(r.needs, line)
				continue
			}
			if before, rest, ok := strings.Cut(line, "{args"); ok {
				value, after, _ := strings.Cut(rest, "}")
				line = before + "${@:-" + strings.TrimPrefix(value, ":") + "}" + after
			}
			r.lines = append(r.lines, line)
		}
		return r
	}
}

func denoRecipe(dir, file, name string) recipe {
	return recipe{dir: dir, lines: texts(gjson.Get(readText(dir, file), "tasks").Map()[name].Value(), "command")}
}

// withArguments puts a script's arguments in place of "$@" and the like, and reports whether the text had any such place.
func withArguments(text string, args []string) (string, bool) {
	given := strings.TrimSpace(quoted(args))
	result := strings.NewReplacer(argumentsMark, given, `"$@"`, given, `"${@}"`, given, `${@}`, given, `$@`, given, `$*`, given).Replace(text)
	for _, opening := range []string{`"${@:-`, `${@:-`, `"${1:-`, `${1:-`} {
		for strings.Contains(result, opening) {
			before, rest, _ := strings.Cut(result, opening)
			value, after, _ := strings.Cut(rest, "}")
			if opening[0] == '"' {
				after = strings.TrimPrefix(after, `"`)
			}
			result = before + strings.ReplaceAll(cmp.Or(given, value), "${", "") + after
		}
	}
	return result, result != text
}

// inTask lists the runs of a task, and returns the steps of its own lines. It returns false if the task is not defined.
func (f *finder) inTask(step shell.Step, t *taskRunner, name string, extra []string) (body shell.Script, runs []run, defined bool) {
	dir, file := nearestWith(step.Dir, t.files)
	if t.recipe == nil || dir == "" || !f.enter() {
		return body, nil, false
	}
	defer f.leave()
	r := t.recipe(dir, file, name)
	step.Dir = r.dir
	step.OwnsFailure = step.OwnsFailure && len(r.needs)+len(r.lines) <= 1
	for _, need := range r.needs {
		needBody, found, _ := f.inTask(step, t, need, nil)
		body.Steps = append(body.Steps, shell.Step{Args: []string{step.Program(), need}, ProvenBySuccess: true})
		runs = append(runs, asScript(step, need, nil, needBody, found)...)
	}
	for i := range runs {
		runs[i].parallel = true
	}
	_, hasPlace := withArguments(strings.Join(r.lines, "\n"), extra)
	for i, line := range r.lines {
		if line, _ = withArguments(strings.TrimSpace(line), extra); !hasPlace && i == len(r.lines)-1 {
			line += quoted(extra)
		}
		script := shell.Parse(line, r.dir)
		body.Steps = append(body.Steps, script.Steps...)
		runs = inSequence(runs, f.inBody(step, script))
	}
	if len(r.lines) == 0 && r.file != "" {
		script, found := f.inShellFile(step, from(dir, r.file), extra)
		return script, append(runs, found...), true
	}
	return body, runs, len(body.Steps) > 0
}
