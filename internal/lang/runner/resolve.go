package runner

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/makefile"
	"chainguard/internal/project/shell"
)

// maxShownFile is the size past which a file is represented by its digest.
const maxShownFile = 64 << 10

// Resolve returns the command followed by what it stands for in the project:
// package scripts with their hooks, makefiles, task files and script files, each
// followed further. It leaves out tests and the rest of a manifest, so the text
// changes only when the command comes to mean something else.
func Resolve(command, root string) string {
	r := resolver{root: root, seen: map[string]bool{}}
	r.text.WriteString(command)
	r.line(command, root)
	return r.text.String()
}

type resolver struct {
	root string
	seen map[string]bool
	text strings.Builder
}

// add appends a section, and reports whether it is new.
func (r *resolver) add(path, part, body string) bool {
	rel, _ := within(r.root, path)
	title := strings.TrimSpace(rel + " " + part)
	if r.seen[title] {
		return false
	}
	r.seen[title] = true
	fmt.Fprintf(&r.text, "\n\n# %s\n%s", title, strings.TrimRight(body, "\n"))
	return true
}

func (r *resolver) line(command, dir string) {
	for _, step := range shell.Parse(command, dir).Steps {
		if step.Dir == "" {
			step.Dir = dir
		}
		r.step(step)
	}
}

func (r *resolver) step(step shell.Step) {
	if len(step.Args) == 0 {
		return
	}
	r.scriptFile(step)
	if isPackageManager(step.Program()) {
		defer r.npmSettings(nearest(parseScriptCall(step).dir, "package.json"))
	}
	if launch, ok := step.Launch(); ok {
		r.step(launch.Inner)
		return
	}
	switch step.Program() {
	case "npm", "pnpm", "yarn", "bun":
		r.packageManager(step)
	case "npm-run-all", "run-s", "run-p", "concurrently":
		for _, arg := range step.Args[1:] {
			for _, script := range readScripts(step.Dir, "package.json").matching(strings.TrimPrefix(arg, "npm:")) {
				r.packageScript(step.Dir, script)
			}
			if strings.Contains(arg, " ") {
				r.line(arg, step.Dir)
			}
		}
	case "composer":
		r.composerScript(parseScriptCall(step))
	case "make", "gmake":
		r.makefile(parseMakeCall(step))
	default:
		r.tasks(step)
	}
}

func (r *resolver) tasks(step shell.Step) {
	tasks := taskRunnerFor(step.Program())
	if tasks == nil {
		return
	}
	for file := range strings.FieldsSeq(tasks.files) {
		if !tasks.notApproved {
			r.file(filepath.Join(step.Dir, file))
		}
	}
	if tasks.packageScripts {
		for _, script := range step.Args[1:] {
			r.inWorkspaces(step.Dir, script)
		}
	}
}

func (r *resolver) packageManager(step shell.Step) {
	call := parseScriptCall(step)
	dir := nearest(call.dir, "package.json")
	if call.recursive || len(call.selection) > 0 {
		r.inWorkspaces(dir, call.name)
	} else {
		r.packageScript(dir, call.name)
	}
}

// npmSettings adds the settings that choose the shell for scripts and the options for Node.js.
func (r *resolver) npmSettings(dir string) {
	for line := range strings.Lines(readText(dir, ".npmrc")) {
		if key, _, _ := strings.Cut(line, "="); listed("script-shell node-options", strings.TrimSpace(key)) {
			r.add(filepath.Join(dir, ".npmrc"), strings.TrimSpace(key), line)
		}
	}
}

func (r *resolver) inWorkspaces(dir, script string) {
	anyFile(dir, func(rel string) bool {
		if filepath.Base(rel) == "package.json" {
			r.packageScript(filepath.Join(dir, filepath.Dir(rel)), script)
		}
		return false
	})
}

func (r *resolver) packageScript(dir, script string) {
	all := readScripts(dir, "package.json")
	for _, name := range []string{"pre" + script, script, "post" + script} {
		if body := strings.Join(all[name], "\n"); body != "" && r.add(filepath.Join(dir, "package.json"), name, body) {
			r.line(body, dir)
		}
	}
}

func (r *resolver) composerScript(call scriptCall) {
	all := readScripts(call.dir, "composer.json")
	for _, name := range []string{"pre-" + call.name, call.name, "post-" + call.name} {
		if len(all[name]) == 0 || !r.add(filepath.Join(call.dir, "composer.json"), name, strings.Join(all[name], "\n")) {
			continue
		}
		for _, line := range all[name] {
			r.line(composerCommand(line), call.dir)
		}
	}
}

func (r *resolver) makefile(call makeCall) {
	m := makefile.Load(call.dir, call.file)
	for _, path := range m.Files {
		r.file(path)
	}
	if len(call.goals) == 0 {
		call.goals = []string{m.DefaultGoal}
	}
	for _, goal := range call.goals {
		if key := "make " + call.dir + " " + call.file + " " + goal; !r.seen[key] {
			r.seen[key] = true
			for _, line := range m.Commands(goal) {
				r.line(line, call.dir)
			}
		}
	}
}

// scriptFile adds the project's file that the step executes, if there is one.
func (r *resolver) scriptFile(step shell.Step) {
	file := step.Args[0]
	interpreted := listed("sh bash zsh dash source . python node tsx php ruby perl pwsh", shell.Program(file))
	if interpreted {
		_, rest := shell.SyntaxOf(step.Program()).ParseLeading(step.Args[1:])
		if len(rest) == 0 || startsRunner(step) {
			return
		}
		file = rest[0]
	}
	path := from(step.Dir, file)
	rel, inside := within(r.root, path)
	installed := words.ContainsAny("/"+rel, "/node_modules/", "/vendor/", "/.venv/", "/venv/")
	if !inside || installed || (!interpreted && !strings.Contains(file, "/")) {
		return
	}
	text := r.file(path)
	first, _, _ := strings.Cut(text, "\n")
	shellShebang := strings.HasPrefix(first, "#!") && strings.Contains(first, "sh")
	if strings.HasSuffix(file, "sh") || listed("sh bash zsh dash source .", step.Args[0]) || shellShebang {
		r.line(text, step.Dir)
	}
}

// file adds a file, and returns its text if that is new.
func (r *resolver) file(path string) string {
	raw, err := textfile.ReadRaw(path, maxShownFile)
	if err != nil || textfile.IsBinary(raw) {
		if sum, ok := digest(path); ok {
			r.add(path, "", "sha256 "+sum)
		}
		return ""
	}
	if text := string(textfile.Decode(raw)); r.add(path, "", text) {
		return text
	}
	return ""
}

func digest(path string) (string, bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err == nil
}
