package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"chainguard/internal/base/debuglog"

	"mvdan.cc/sh/v3/syntax"
)

// Past these limits a script, or the rest of it, is Unknown.
const (
	maxSource    = 1 << 20
	maxSteps     = 255
	maxDepth     = 200  // of statements within statements
	maxValue     = 4096 // bytes of a variable
	bytesPerWork = 2000
	maxWork      = 20_000 // statements, words and folder entries looked at
)

// Parse reads a Bash command line that is about to run in the absolute folder
// dir. It looks at the disk, to expand globs and tell folders from files, and at
// HOME and TMPDIR, so its answers hold for the moment before the command runs.
func Parse(command, dir string) (script Script) {
	defer func() {
		if cause := recover(); cause != nil {
			debuglog.Panic("parsing a command", cause)
			script = Script{Steps: []Step{{}}}
		}
	}()
	return follow(command, dir)
}

func follow(command, dir string) Script {
	start := state{dir: resolve("", dir)}
	file, ok := parseSource(command)
	if !ok {
		return Script{Steps: []Step{{Dir: start.dir}}}
	}
	w := walker{functions: map[string]*syntax.Stmt{}, conditional: map[string]bool{}, madeDirs: map[string]bool{}}
	return w.script(w.subshell(file.Stmts, start, scope{}))
}

// script returns the steps, with what the exit status at the end says of each.
func (w *walker) script(end outcome) Script {
	if w.gaveUp {
		return Script{Steps: append(w.steps, Step{})}
	}
	for i := range w.steps {
		step := &w.steps[i]
		if w.statusHidden {
			step.Echo = nil
			step.follows = stepSet{}
			continue
		}
		step.ProvenBySuccess = end.proven().has(i)
		step.OwnsFailure = !end.bad.dead && end.blame == only(i)
	}
	return Script{Steps: w.steps}
}

func parseSource(source string) (*syntax.File, bool) {
	if len(source) > maxSource || strings.Contains(source, "\x00") {
		return nil, false
	}
	// The parser recurses and a stack overflow cannot be recovered from, so stop it in time.
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(&shallowReader{source: source}, "")
	return file, err == nil
}

// A shallowReader feeds the parser until its call stack grows too deep.
type shallowReader struct{ source string }

func (r *shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 2000
	var frame [1]uintptr
	if r.source == "" {
		return 0, io.EOF
	}
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errors.New("nested too deeply")
	}
	n := copy(p, r.source)
	r.source = r.source[n:]
	return n, nil
}
