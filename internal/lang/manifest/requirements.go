package manifest

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
)

// RequirementName returns the distribution that a requirement such as
// `name[extra]>=1; marker` names, or "" for a path or an address. Direct is set
// for `name @ address`, which no index is asked for.
func RequirementName(requirement string) (name string, direct bool) {
	requirement = strings.TrimSpace(requirement)
	end := strings.IndexFunc(requirement, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
	})
	if end < 0 {
		end = len(requirement)
	}
	name = requirement[:end]
	rest := strings.TrimSpace(requirement[end:])
	if name == "" || strings.ContainsAny(name[:1], "-._") || (rest != "" && !strings.ContainsAny(rest[:1], "[(<>=!~;@,-#")) {
		return "", false
	}
	for _, archive := range []string{".whl", ".zip", ".tar.gz"} {
		if strings.HasSuffix(name, archive) {
			return "", false
		}
	}
	rest, _, _ = strings.Cut(rest, ";")
	return name, strings.Contains(rest, "://") || strings.Contains(rest, "file:")
}

// addLine takes one line of a requirements file.
func (f *pythonFile) addLine(dir, line string) {
	line = withoutComment(line)
	if option, value := cutOption(line); option != "" {
		switch option {
		case "-r", "--requirement", "-c", "--constraint":
			f.includes = append(f.includes, resolve(dir, value))
		case "-e", "--editable":
			f.addLocation(dir, value)
		}
		return
	}
	switch name, direct := RequirementName(line); {
	case direct:
		f.direct = append(f.direct, name)
	case name != "":
		f.registry = append(f.registry, name)
	case line != "":
		f.addLocation(dir, line)
	}
}

func withoutComment(line string) string {
	for i := range len(line) {
		if line[i] == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
			return strings.TrimSpace(line[:i])
		}
	}
	return strings.TrimSpace(line)
}

func cutOption(line string) (option, value string) {
	if len(line) < 2 || line[0] != '-' {
		return "", ""
	}
	end := 2
	if line[1] == '-' {
		end = strings.IndexAny(line+" ", " \t=")
	}
	return line[:end], unquote(strings.TrimPrefix(line[end:], "="))
}

// addLocation takes a requirement that is a folder, an archive or an address.
func (f *pythonFile) addLocation(dir, location string) {
	if _, egg, ok := strings.Cut(location, "egg="); ok {
		egg, _, _ = strings.Cut(egg, "&")
		location = egg + " @ file:"
	}
	if name, direct := RequirementName(location); direct {
		f.direct = append(f.direct, name)
		return
	}
	location, _, _ = strings.Cut(strings.TrimPrefix(location, "file:"), "[")
	base := filepath.Base(location)
	switch folder := resolve(dir, location); {
	case strings.HasSuffix(base, ".whl"):
		name, _, _ := strings.Cut(base, "-")
		f.direct = append(f.direct, name)
	case textfile.IsDir(folder):
		f.sourceDirs = append(f.sourceDirs, folder, filepath.Join(folder, "src"))
		if project := filepath.Join(folder, "pyproject.toml"); textfile.IsFile(project) {
			f.includes = append(f.includes, project)
		}
	default:
		// A repository's name is a good guess at what it holds, but only a guess.
		f.partial = true
		base, _, _ = strings.Cut(base, "@")
		if strings.Contains(location, "://") {
			f.direct = append(f.direct, strings.TrimSuffix(base, ".git"))
		}
	}
}

func parseRequirements(path string, text []byte) (*pythonFile, error) {
	if hasConflict(text) {
		return nil, errConflict
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is not text")
	}
	file := &pythonFile{lists: true}
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\\\n", " ")) {
		file.addLine(filepath.Dir(path), line)
	}
	return file, nil
}

// parseSetupCfg reads setup.cfg, and tox.ini and pytest.ini, which share its form.
func parseSetupCfg(path string, text []byte) (*pythonFile, error) {
	if hasConflict(text) {
		return nil, errConflict
	}
	file := &pythonFile{}
	section := ""
	key := ""
	keyIndent := 0
	for line := range strings.Lines(string(text)) {
		value := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch {
		case value == "" || value[0] == '#' || value[0] == ';':
			continue
		case key != "" && indent > keyIndent:
		case value[0] == '[':
			section = strings.Trim(withoutComment(value), "[]")
			key = ""
			continue
		default:
			at := strings.IndexAny(value+"=", "=:")
			key = strings.ReplaceAll(strings.TrimSpace(value[:at]), "-", "_")
			keyIndent = indent
			value = strings.TrimSpace(value[min(at+1, len(value)):])
		}
		file.addSetting(filepath.Dir(path), section, key, value)
	}
	return file, nil
}

func (f *pythonFile) addSetting(dir, section, key, value string) {
	switch {
	case section == "metadata" && key == "name":
		f.name = value
	case key == "pythonpath", key == "package_dir", section == "options.packages.find" && key == "where":
		for _, folder := range strings.Fields(value[strings.IndexByte(value, '=')+1:]) {
			f.sourceDirs = append(f.sourceDirs, resolve(dir, folder))
		}
	case section == "options.extras_require",
		section == "options" && (strings.HasSuffix(key, "_requires") || key == "tests_require") && key != "python_requires":
		f.lists = true
		if files, ok := strings.CutPrefix(value, "file:"); ok {
			for file := range strings.SplitSeq(files, ",") {
				f.includes = append(f.includes, resolve(dir, strings.TrimSpace(file)))
			}
			return
		}
		// On the key's own line, ";" separates requirements as well as markers.
		for part := range strings.SplitSeq(value, ";") {
			if !strings.ContainsAny(part, `"'`) {
				f.addLine(dir, part)
			}
		}
	case key == "deps": // in tox, any section may hold a list that others refer to
		if _, conditional, ok := strings.Cut(value, ": "); ok {
			value = conditional
		}
		if value = strings.ReplaceAll(value, "{toxinidir}", "."); !strings.HasPrefix(value, "{") {
			f.addLine(dir, value)
		}
	}
}

// parseSetupPy takes every string that could be a requirement, since the file
// is a program and is not run. Its lists may be computed, so they are partial.
func parseSetupPy(_ string, text []byte) (*pythonFile, error) {
	file := &pythonFile{lists: bytes.Contains(text, []byte("setup(")), partial: true}
	for line := range strings.Lines(string(text)) {
		pieces := strings.Split(strings.ReplaceAll(withoutComment(line), "'", `"`), `"`)
		for i := min(1, len(pieces)-1); i < len(pieces); i += 2 {
			name, _ := RequirementName(pieces[i])
			if name != "" && (i > 0 || (!strings.ContainsAny(line, "(,") && !strings.Contains(line, " = "))) {
				file.direct = append(file.direct, name)
			}
		}
	}
	return file, nil
}

// parseCondaEnvironment is partial because conda's names are not always PyPI's.
func parseCondaEnvironment(path string, text []byte) (*pythonFile, error) {
	var environment struct{ Dependencies []any }
	if err := parseYAML(text, &environment); err != nil {
		return nil, err
	}
	file := &pythonFile{lists: environment.Dependencies != nil, partial: environment.Dependencies != nil}
	for _, dependency := range environment.Dependencies {
		if spec, ok := dependency.(string); ok {
			spec, _, _ = strings.Cut(spec[strings.LastIndexByte(spec, ':')+1:], " ")
			name, _ := RequirementName(spec)
			file.direct = append(file.direct, name)
		}
		for _, line := range leaves(asTable(dependency)["pip"]) {
			file.addLine(filepath.Dir(path), line)
		}
	}
	return file, nil
}
