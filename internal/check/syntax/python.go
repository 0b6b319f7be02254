package syntax

import (
	"bytes"
	"fmt"
	"strings"
)

// compileScript compiles sources without running them. Each comes after a line with its size and extension. The answer
// is a line with Python's version and, for an error, its position and message. A stub is only parsed, as type checkers do.
const compileScript = `import sys
for header in iter(sys.stdin.buffer.readline, b""):
    size, extension = header.split()
    answer = "%d.%d" % sys.version_info[:2]
    try:
        compile(sys.stdin.buffer.read(int(size)), "<source>", "exec", 1024 if extension == b".pyi" else 0, True)
    except SyntaxError as e:
        answer += "\t%d %d\t%s" % (e.lineno or 0, max(e.offset or 0, 0), " ".join(str(e.msg).splitlines())[:500])
    sys.stdout.buffer.write(answer.encode("utf-8", "replace") + b"\n")
    sys.stdout.buffer.flush()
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
	// Python itself judges the encoding, by the file's coding line. UTF-16, which is reported separately, is decoded for it.
	input := src.Content
	if bytes.IndexByte(input, 0) >= 0 {
		input = src.text
	}
	request := append(fmt.Appendf(nil, "%d %s\n", len(input), src.dialect), input...)
	answer, err := askResident(src.Workspace, request, python, "-I", "-S", "-B", "-W", "ignore", "-c", compileScript)
	if err != nil {
		return nil, err
	}
	if answer == "" {
		return hint(src, src.text, pythonFeatures())
	}
	fields := strings.SplitN(answer, "\t", 3)
	if len(fields) < 3 {
		return nil, nil
	}
	found := &problem{message: fields[2]}
	if _, err := fmt.Sscan(fields[1], &found.line, &found.column); err != nil {
		return nil, fmt.Errorf("reading the answer of %s: %w", python, err)
	}
	return allowForPythonVersion(src, found, versionIn(fields[0]), wanted), nil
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
