package manifest

import (
	"bytes"
	"cmp"
)

// GoVersion returns the version in the go line of a go.mod, or "" if there is none or the file is invalid.
func GoVersion(text []byte) string {
	module, err := parseGoMod("go.mod", text)
	if err != nil {
		return ""
	}
	return module.Go
}

// RustChannel returns the toolchain that a rust-toolchain.toml or rust-toolchain file selects, or "".
func RustChannel(text []byte) string {
	// rustup reads a file of one line as a bare name.
	if name := bytes.TrimSpace(text); !bytes.ContainsAny(name, "\n=") {
		return string(name)
	}
	document, _ := parseTOML(text) // an invalid file selects nothing
	return document.text("toolchain.channel")
}

// RequiredPython returns the constraint on Python's version in a pyproject.toml or a Pipfile, or "".
func RequiredPython(text []byte) (string, error) {
	document, err := parseTOML(text)
	return cmp.Or(
		document.text("project.requires-python"),
		document.text("tool.poetry.dependencies.python"),
		document.text("tool.pixi.dependencies.python"),
		document.text("requires.python_version"),
	), err
}
