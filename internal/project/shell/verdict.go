package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/platform"
)

// A verdict is what a command writes. The zero value means that it may write anything.
type verdict struct {
	writes   []Write
	complete bool // it writes nothing else
}

func reads() verdict            { return verdict{complete: true} }
func readsIf(sure bool) verdict { return verdict{complete: sure} }

func (v *verdict) incompleteIf(unknown bool) { v.complete = v.complete && !unknown }

func (v verdict) and(other verdict) verdict {
	return verdict{slices.Concat(v.writes, other.writes), v.complete && other.complete}
}

func (v verdict) effect() Effect {
	switch {
	case !v.complete:
		return Unknown
	case len(v.writes) == 0:
		return ReadOnly
	}
	return Listed
}

// write adds a target, or marks the verdict incomplete if it cannot be known.
func (v *verdict) write(dir string, target word, how Write) {
	if target.known && (among(target.text, "/dev/null /dev/stdout /dev/stderr /dev/tty") || platform.IsNull(target.text)) {
		return
	}
	how.Path = resolveParents(dir, target.text)
	v.incompleteIf(target.stale)
	switch {
	case !target.known || target.unmatched || how.Path == "" || strings.HasPrefix(how.Path, "/proc/"):
		v.incompleteIf(true)
	case strings.HasPrefix(how.Path, "/dev/") && !strings.HasPrefix(how.Path, "/dev/shm/"):
	default:
		v.writes = append(v.writes, how)
	}
}

// resolveParents is like resolve, but follows ".." as the system does where a symbolic link comes before it.
func resolveParents(dir, path string) string {
	lexical := resolve(dir, path)
	end := strings.LastIndex("/"+path, "/../")
	if end < 0 || lexical == "" {
		return lexical
	}
	head := path[:end+2]
	tail := path[end+2:]
	if !filepath.IsAbs(head) {
		head = dir + "/" + head
	}
	physical, err := filepath.EvalSymlinks(head)
	if plain, _ := filepath.EvalSymlinks(filepath.Clean(head)); err != nil || physical == plain {
		return lexical
	}
	return filepath.Join(physical, tail)
}

func writesAll(dir string, targets []word, how Write) verdict {
	v := reads()
	for _, target := range targets {
		v.write(dir, target, how)
	}
	return v
}

// judge says what a program does with these arguments in dir.
func (w *walker) judge(name string, args []word, dir string) verdict {
	if name == "" {
		return verdict{}
	}
	if isBuiltin(name) || alwaysReads(name) || asksVersion(name, args) {
		return reads()
	}
	switch name {
	case "git":
		return git(args, dir)
	case "sed", "gsed":
		return sed(args, dir)
	case "perl":
		return perl(args, dir)
	case "awk", "gawk", "mawk", "nawk":
		return readsIf(awkReads(args))
	case "find":
		return readsIf(w.findReads(args))
	case "xargs":
		return readsIf(w.xargsReads(args))
	case "mkdir":
		return w.mkdir(args, dir)
	case "cp", "mv", "ln", "install":
		return w.transfer(name, args, dir)
	}
	for _, rule := range [...]func(string, []word, string) (verdict, bool){fileCommand, outputCommand, formatter} {
		if v, ok := rule(name, args, dir); ok {
			return v
		}
	}
	if readsWith(name, args) || toolReads(name, args) {
		return reads()
	}
	return launchedFormatter(name, args, dir)
}

// launchedFormatter lists the files of a command such as `npx prettier -w a.js`. The launcher itself may write anywhere.
func launchedFormatter(name string, args []word, dir string) verdict {
	launch, ok := findLaunch(name, args)
	if !ok || launch.row.wrapper || launch.row.container {
		return verdict{}
	}
	v, _ := formatter(programName(launch.command[0]), launch.command[1:], launch.dir(dir))
	return verdict{writes: v.writes}
}
