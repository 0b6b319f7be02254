package syntax

import (
	"bytes"
	"fmt"
	"strings"
)

// compileScript compiles standard input without running it. It prints Python's version, and for
// an error its line, column and message. A stub is only parsed, as type checkers do.
const compileScript = `import sys
print("%d.%d" % sys.version_info[:2])
try:
    compile(sys.stdin.buffer.read(), "<source>", "exec", 1024 if sys.argv[1] == ".pyi" else 0, True)
except SyntaxError as e:
    sys.stdout.flush()
    sys.stdout.buffer.write(("%d %d\n%s" % (e.lineno or 0, max(e.offset or 0, 0), e.msg)).encode("utf-8", "replace"))
`

func pythonFeatures() []syntaxFeature {
	return []syntaxFeature{
		{version{3, 8}, `:=|,\s*/\s*[,)]`},
		{version{3, 10}, `^\s*(match|case)\b.*:|^\s*with \(| as \w+,?$`},
		{version{3, 11}, `\bexcept\s*\*|\[(.*, *)?\*\w|\*\w+: \*`},
		{version{3, 12}, `^\s*type\s+\w+\s*[=\[]|\b(def|class)\s+\w+\[` +
			`|(?i:\b(r?f|fr))("[^"]*\{[^}"]*(["\\].*\}|$)|'[^']*\{[^}']*(['\\].*\}|$))`},
		{version{3, 13}, `\b(def|class|type)\s+\w+\[[^\]]*=`},
		{version{3, 14}, `(^|[\s(\[{=,+])(?i:r?t|tr)["']|^\s*except\*?\s+[\w.]+(\s*,\s*[\w.]+)+\s*:`},
		{version{3, 15}, `^\s*lazy\s+(import|from)\b|[\[({]\*.*\bfor\b`},
	}
}

func parsePython(src *source) (*problem, error) {
	wanted := wantedPython(src)
	if wanted.major == 2 {
		return nil, nil
	}
	python := findPython(src.Workspace, wanted)
	if python == "" {
		return hint(src, src.text, pythonFeatures())
	}
	// Python itself judges the encoding, by the file's coding line. UTF-16 alone is decoded for it.
	input := src.Content
	if bytes.IndexByte(input, 0) >= 0 {
		input = src.text
	}
	answer, err := runProgram(src.Workspace, input, python, "-I", "-S", "-B", "-W", "ignore", "-c", compileScript, src.dialect)
	if err != nil {
		return nil, err
	}
	if !answer.ok {
		return hint(src, src.text, pythonFeatures())
	}
	lines := strings.SplitN(string(answer.stdout), "\n", 3)
	if len(lines) < 3 {
		return nil, nil
	}
	found := &problem{message: lines[2]}
	if _, err := fmt.Sscan(lines[1], &found.line, &found.column); err != nil {
		return nil, fmt.Errorf("reading the answer of %s: %w", python, err)
	}
	return allowForPythonVersion(src, found, versionIn(lines[0]), wanted), nil
}

func allowForPythonVersion(src *source, found *problem, used version, wanted pythonRequirement) *problem {
	line := src.line(found.line)
	if matches(`(?m)^# (%%|Databricks notebook|In\[)`, src.text) && matches(`^\s*[%!]|\bawait\b`, line) {
		return nil // a notebook's cells
	}
	newer := usesNewerSyntax(pythonFeatures(), used, line) ||
		(used.before(version{3, 12}) && strings.HasPrefix(found.message, "f-string expression part cannot include"))
	// Stubs are read by type checkers, which accept any version's syntax.
	runsOnIt := wanted.pinned && !used.before(wanted.version) && src.dialect != ".pyi"
	switch {
	case used.before(wanted.version) && newer:
		return nil
	case used.before(wanted.version):
		found.markUncertain(mismatch("Python", used, wanted.version))
	case newer && !runsOnIt:
		found.markUncertain("a Python newer than " + used.String() + " may accept this")
	}
	return found
}
