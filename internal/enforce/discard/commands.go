package discard

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/shell"
)

// addStep adds what one step of a command line would discard.
func (f *finder) addStep(step shell.Step, earlier []shell.Step) {
	var targets []target
	for _, write := range step.Writes {
		switch {
		case write.Remove && !write.Moved && !step.RunsGit("rm"):
			targets = append(targets, target{path: write.Resolve(), recursive: write.Tree})
		case write.Replace && !onlyIfMissing(step, write, earlier):
			targets = append(targets, f.overwritten(write, earlier)...)
		}
	}
	for layer := range step.Layers(false) {
		if layer.Dir == "" {
			continue
		}
		switch layer.Program() {
		case "git":
			f.addGit(layer, earlier)
		case "xargs":
			f.addLaunched(layer, xargsCommand(layer), f.listedBy(earlier))
		case "rsync":
			targets = append(targets, f.replacedByRsync(layer)...)
		case "find":
			targets = append(targets, f.removedByFind(layer)...)
		case "rm", "rimraf", "shred", "remove-item":
			if layer.Effect == shell.Unknown {
				targets = append(targets, f.removedBy(layer, earlier)...)
			}
		}
	}
	f.addFiles(slices.DeleteFunc(targets, func(t target) bool { return movedAway(t.path, earlier) }))
}

// onlyIfMissing reports whether a write is guarded as in `[ -f .env ] || cp .env.example .env`.
func onlyIfMissing(step shell.Step, write shell.Write, earlier []shell.Step) bool {
	if len(earlier) == 0 {
		return false
	}
	last := len(earlier) - 1
	test := earlier[last]
	if len(test.Args) < 3 || (test.Args[0] != "[" && test.Args[0] != "test") {
		return false
	}
	condition := slices.DeleteFunc(slices.Clone(test.Args[1:]), func(arg string) bool { return arg == "]" || arg == "!" })
	exists := len(condition) == 2 && (condition[0] == "-f" || condition[0] == "-e") && project.Absolute(test.Dir, condition[1]) == write.Path
	return exists && slices.Contains(test.Args, "!") == step.Follows(last)
}

// movedAway reports whether an earlier step has moved or copied a file elsewhere.
func movedAway(path string, earlier []shell.Step) bool {
	return slices.ContainsFunc(shell.Script{Steps: earlier}.Writes(), func(write shell.Write) bool {
		return write.Source != "" && project.IsWithin(project.Resolve(write.Source), path)
	})
}

// overwritten returns the files that a write replaces, each with what is known of its new content.
func (f *finder) overwritten(write shell.Write, earlier []shell.Step) []target {
	path := write.Resolve()
	if filters(earlier, write) {
		return nil
	}
	if write.Source == "" {
		// The lines of a here-document are in the command.
		return []target{{path: path, replacement: func() []byte { return []byte(f.command) }}}
	}
	var targets []target
	f.walk(target{path: project.Resolve(write.Source), recursive: write.Tree}, func(source string) {
		inside, _ := project.Within(project.Resolve(write.Source), source)
		targets = append(targets, target{path: filepath.Join(path, inside), replacement: contentOf(source)})
	})
	if len(targets) == 0 && !write.Tree {
		targets = []target{{path: path, replacement: contentOf(write.Source)}}
	}
	return targets
}

// replacedByRsync returns the local files that rsync overwrites, or removes with --delete. With a filter, that is not known.
func (f *finder) replacedByRsync(step shell.Step) []target {
	args := shell.Syntax{}.WithValues("-e --rsh").Parse(step.Args[1:])
	has := func(options string) bool {
		return slices.ContainsFunc(args, func(arg shell.Argument) bool { return arg.Is(options) })
	}
	operands := shell.Operands(args)
	if len(operands) != 2 || step.Dynamic ||
		has("-n --dry-run -b --backup -u --update -R --ignore-existing -f --filter --exclude --exclude-from --files-from") {
		return nil
	}
	source := project.Absolute(step.Dir, operands[0])
	destination := project.Absolute(step.Dir, operands[1])
	if !textfile.Exists(source) {
		return nil // it is on another machine
	}
	wholeFolder := strings.HasSuffix(operands[0], "/") || path.Base(operands[0]) == "."
	if !wholeFolder && (textfile.IsDir(source) || textfile.IsDir(destination)) {
		destination = filepath.Join(destination, filepath.Base(source))
	}
	destination = project.Resolve(destination)
	var targets []target
	f.walk(target{path: destination, recursive: has("-a --archive -r --recursive")}, func(file string) {
		inside, _ := project.Within(destination, file)
		if counterpart := filepath.Join(source, inside); textfile.Exists(counterpart) {
			targets = append(targets, target{path: file, replacement: contentOf(counterpart)})
		} else if has("--del --delete --delete-before --delete-during --delete-delay --delete-after") {
			targets = append(targets, target{path: file})
		}
	})
	return targets
}

func contentOf(path string) func() []byte {
	return func() []byte {
		content, _ := textfile.ReadRaw(path, copies.RoutineLimit) // then no line is known to survive
		return content
	}
}

// filters reports whether a write ends an edit such as `jq . f > tmp && mv tmp f`.
func filters(earlier []shell.Step, write shell.Write) bool {
	reads := func(step shell.Step) bool {
		isFile := func(arg string) bool { return project.Absolute(step.Dir, arg) == write.Path }
		return step.Program() != "git" && slices.ContainsFunc(step.Args, isFile)
	}
	prepares := func(other shell.Write) bool { return other.Path == write.Source }
	return slices.ContainsFunc(earlier, reads) && slices.ContainsFunc(shell.Script{Steps: earlier}.Writes(), prepares)
}

// removedBy returns the targets of a removal that the parser could not list: one
// behind a launcher, with a rare option, a large glob or a substitution.
func (f *finder) removedBy(step shell.Step, earlier []shell.Step) []target {
	args := shell.Syntax{NoClusters: step.Program() == "remove-item"}.Parse(step.Args[1:])
	recursive := step.Program() == "rimraf" || slices.ContainsFunc(args, recurses)
	var paths []string
	for _, operand := range shell.Operands(args) {
		path := project.Absolute(step.Dir, operand)
		switch {
		case step.Dynamic && strings.ContainsAny(operand, "$`"):
			if isSubstitution(operand) {
				paths = append(paths, f.listedBy(earlier)...)
			}
		case textfile.Exists(path):
			paths = append(paths, path)
		default:
			matches, _ := doublestar.FilepathGlob(path, doublestar.WithNoFollow()) // a bad pattern matches nothing
			paths = append(paths, matches...)
		}
	}
	return removals(paths, recursive)
}

func recurses(arg shell.Argument) bool {
	return arg.Is("-r -R --recursive") || strings.EqualFold(arg.Option, "-recurse")
}

func isSubstitution(word string) bool {
	word = strings.Trim(word, `"`)
	return (strings.HasPrefix(word, "$(") && strings.HasSuffix(word, ")")) || strings.HasPrefix(word, "`")
}

func removals(paths []string, recursive bool) []target {
	var targets []target
	for _, path := range paths {
		targets = append(targets, target{path: shell.Write{Path: path, Remove: true}.Resolve(), recursive: recursive})
	}
	return targets
}

func xargsCommand(step shell.Step) []string {
	_, command := shell.Syntax{}.WithValues("-n -L -P -I -d -a -s").ParseLeading(step.Args[1:])
	return slices.DeleteFunc(slices.Clone(command), func(word string) bool { return word == "{}" })
}

// addLaunched judges a command that is run with paths as its last arguments.
func (f *finder) addLaunched(step shell.Step, command, paths []string) {
	if len(command) > 0 && len(paths) > 0 {
		f.addStep(shell.Step{Args: slices.Concat(command, paths), Dir: step.Dir}, nil)
	}
}

// listedBy returns the paths that the last of some steps prints into a pipe, if it only lists files.
func (f *finder) listedBy(steps []shell.Step) []string {
	if len(steps) == 0 {
		return nil
	}
	step := steps[len(steps)-1]
	if !step.Piped || step.Dynamic || step.Dir == "" || step.Effect != shell.ReadOnly {
		return nil
	}
	var listed []string
	switch args := step.GitArgs(); {
	case step.Program() == "find":
		return f.found(step.Dir, slices.DeleteFunc(slices.Clone(step.Args[1:]), func(arg string) bool { return arg == "-print" }))
	case step.Program() == "ls":
		listed = shell.Operands(shell.Syntax{}.Parse(step.Args[1:]))
	case len(args) == len(step.Args)-1 && (step.RunsGit("ls-files") || (step.RunsGit("diff") && slices.Contains(args, "--name-only"))):
		output, _ := f.git(step.Dir, slices.Concat(args[:1], []string{"-z"}, args[1:])...) // the command will fail too
		listed = fields(output)
	}
	for i, path := range listed {
		listed[i] = project.Absolute(step.Dir, path)
	}
	return listed
}

// removedByFind returns what find would delete, by -delete or by running rm.
func (f *finder) removedByFind(step shell.Step) []target {
	var args []string
	removes, recursive := false, false
	for rest := step.Args[1:]; len(rest) > 0; rest = rest[1:] {
		end := slices.IndexFunc(rest, func(arg string) bool { return arg == ";" || arg == "+" })
		switch {
		case rest[0] == "-delete":
			removes = true
			args = append(args, "-print0")
		case (rest[0] == "-exec" || rest[0] == "-execdir") && end > 1 && shell.Program(rest[1]) == "rm":
			removes = true
			recursive = slices.ContainsFunc(shell.Syntax{}.Parse(rest[2:end]), recurses)
			args = append(args, "-print0")
			rest = rest[end:]
		case rest[0] == "-print":
			args = append(args, "-true")
		default:
			args = append(args, rest[0])
		}
	}
	if !removes {
		return nil
	}
	return removals(f.found(step.Dir, args), recursive)
}

// found runs find to learn what it selects, but only if every word is known to change nothing.
func (f *finder) found(dir string, args []string) []string {
	const withValue = `-name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth -size -mtime -mmin
		-ctime -cmin -atime -amin -newer -newermt -perm -user -group`
	const plain = "-not -o -or -a -and -empty -prune -depth -xdev -true -print0 -E -H -L -P"
	for i := 0; i < len(args); i++ {
		switch {
		case slices.Contains(strings.Fields(withValue), args[i]):
			i++
		case strings.HasPrefix(args[i], "-") && !slices.Contains(strings.Fields(plain), args[i]):
			return nil
		}
	}
	find := exec.CommandContext(f.ctx, "find", args...)
	find.Dir = dir
	output, _ := find.Output() // it also fails for one unreadable folder
	separator := "\n"
	if slices.Contains(args, "-print0") {
		separator = "\x00"
	}
	var paths []string
	for name := range strings.SplitSeq(string(output), separator) {
		path := project.Absolute(dir, name)
		if _, err := os.Lstat(path); err == nil && name != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
