package syntax

import (
	"path"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// Settings is Check for INI and .env files, which have no standard. A finding is
// certain only if no common reader accepts the line. No file belongs to both checks.
var Settings = check.Check{
	Name:    checkName,
	Doc:     "The INI or .env file parses.",
	Local:   true,
	Applies: func(file string) bool { return settingsParser(file) != nil },
	Run:     runSettings,
}

// IsConfiguration reports whether Check reads a file as JSON, YAML, TOML, XML, HCL or a shell script.
func IsConfiguration(file string) bool {
	switch extensionOf(file) {
	case ".json", ".jsonc", ".yaml", ".yml", ".toml", ".xml", ".config", ".plist", ".tf", ".hcl", eitherJSONOrYAML:
		return true
	}
	return languages.Shell.Owns(extensionOf(file))
}

func settingsParser(file string) func(*source) *problem {
	name := strings.ToLower(path.Base(file))
	if applies(file) {
		return nil
	}
	switch name {
	case "setup.cfg", "tox.ini", "pytest.ini", "mypy.ini", ".flake8", ".coveragerc", "ansible.cfg", "alembic.ini":
		return iniDialect{needsSection: true, needsValue: true, indentContinues: true}.parse
	case ".editorconfig", ".gitconfig", ".gitmodules", "supervisord.conf":
		return iniDialect{}.parse
	}
	for _, suffix := range []string{".example", ".sample", ".dist"} {
		name = strings.TrimSuffix(name, suffix)
	}
	switch path.Ext(name) {
	case ".ini", ".cnf":
		return iniDialect{}.parse
	case ".service", ".socket", ".timer", ".mount":
		return parseUnit
	case ".env":
		return dotenvProblem
	case ".md", ".txt", ".j2", ".tmpl", ".tpl", ".erb", ".enc", ".gpg", ".age", ".vault":
		return nil
	}
	if strings.HasPrefix(name, ".env.") {
		return dotenvProblem
	}
	return nil
}

func runSettings(pass *check.Pass) ([]diagnostic.Finding, error) {
	src := &source{Pass: pass, text: textfile.Decode(pass.Content)}
	if strings.HasPrefix(string(src.line(1)), "$ANSIBLE_VAULT") {
		return nil, nil
	}
	found := parseData(src, settingsParser(pass.Path))
	if found == nil {
		return nil, nil
	}
	if filekind.IsFixture(pass.Path) {
		found.markUncertain("test data may be broken on purpose")
	}
	return []diagnostic.Finding{found.finding(src)}, nil
}

func isConflictMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ")
}

const conflictMessage = "a merge conflict is left in the file"
