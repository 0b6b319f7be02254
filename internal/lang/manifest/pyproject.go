package manifest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

func parsePyproject(path string, text []byte) (*pythonFile, error) {
	document, err := parseTOML(text)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	file := &pythonFile{
		name:  cmp.Or(document.text("project.name"), document.text("tool.poetry.name")),
		lists: document["project"] != nil || document["dependency-groups"] != nil || document.at("tool.poetry") != nil,
	}
	for _, list := range requirementLists(document) {
		items, _ := list.([]any)
		for _, item := range items {
			if line, ok := item.(string); ok {
				file.addLine(dir, line)
			}
		}
	}
	file.addKeys(dir, document.table("tool.poetry.dependencies"))
	file.addKeys(dir, document.table("tool.poetry.dev-dependencies"))
	for _, group := range document.table("tool.poetry.group") {
		file.addKeys(dir, asTable(group).table("dependencies"))
	}
	for _, key := range []string{"tool.pixi.dependencies", "tool.pixi.pypi-dependencies"} {
		for name := range document.table(key) {
			file.direct = append(file.direct, name)
		}
	}
	for name, source := range document.table("tool.uv.sources") {
		file.registry = slices.DeleteFunc(file.registry,
			func(listed string) bool { return NormalizePython(listed) == NormalizePython(name) })
		file.addKeys(dir, table{name: map[string]any{"path": asTable(source).text("path")}})
	}
	file.addDynamic(dir, document)
	file.addSourceDirs(dir, document)
	return file, nil
}

func requirementLists(document table) []any {
	var lists []any
	for _, key := range []string{"project.dependencies", "build-system.requires", "tool.uv.dev-dependencies",
		"tool.rye.dev-dependencies", "tool.flit.metadata.requires"} {
		lists = append(lists, document.at(key))
	}
	for _, key := range []string{"project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies",
		"tool.flit.metadata.requires-extra"} {
		for _, list := range document.table(key) {
			lists = append(lists, list)
		}
	}
	for _, environment := range document.table("tool.hatch.envs") {
		lists = append(lists, asTable(environment)["dependencies"], asTable(environment)["extra-dependencies"])
	}
	return lists
}

// addKeys takes a table whose keys are distributions, as Poetry and Pipenv write it.
func (f *pythonFile) addKeys(dir string, listed table) {
	for name, value := range listed {
		detail := asTable(value)
		switch {
		case name == "python":
		case detail["path"] != nil || detail["git"] != nil || detail["url"] != nil || detail["file"] != nil:
			f.direct = append(f.direct, name)
			if path := detail.text("path"); path != "" {
				f.addLocation(dir, path)
			}
		default:
			f.registry = append(f.registry, name)
		}
	}
}

func (f *pythonFile) addDynamic(dir string, document table) {
	files := slices.Concat(
		leaves(document.at("tool.setuptools.dynamic.dependencies")),
		leaves(document.at("tool.setuptools.dynamic.optional-dependencies")),
		leaves(document.at("tool.hatch.metadata.hooks.requirements_txt")),
	)
	for _, file := range files {
		f.includes = append(f.includes, resolve(dir, file))
	}
	dynamic := slices.Contains(leaves(document.at("project.dynamic")), "dependencies")
	if dynamic && files == nil && document.at("tool.poetry.dependencies") == nil {
		f.partial = true
	}
}

func (f *pythonFile) addSourceDirs(dir string, document table) {
	var folders []string
	for _, key := range []string{
		"tool.setuptools.package-dir", "tool.setuptools.packages.find.where", "tool.pdm.build.package-dir",
		"tool.pytest.ini_options.pythonpath", "tool.pytest.pythonpath", "tool.maturin.python-source",
		"tool.uv.build-backend.module-root", "tool.mypy.mypy_path", "tool.pyright.extraPaths",
	} {
		folders = append(folders, leaves(document.at(key))...)
	}
	for _, pkg := range leaves(document.at("tool.hatch.build.targets.wheel.packages")) {
		folders = append(folders, filepath.Dir(pkg))
	}
	packages, _ := document.at("tool.poetry.packages").([]any)
	for _, pkg := range packages {
		folders = append(folders, asTable(pkg).text("from"))
	}
	for _, folder := range folders {
		f.sourceDirs = append(f.sourceDirs, resolve(dir, folder))
	}
	for _, member := range matchFolders(dir, leaves(document.at("tool.uv.workspace.members"))) {
		f.sourceDirs = append(f.sourceDirs, member, filepath.Join(member, "src"))
	}
}

func parsePipfile(path string, text []byte) (*pythonFile, error) {
	document, err := parseTOML(text)
	if err != nil {
		return nil, err
	}
	file := &pythonFile{lists: true}
	for category, listed := range document {
		if category != "requires" && category != "scripts" && category != "pipenv" {
			file.addKeys(filepath.Dir(path), asTable(listed))
		}
	}
	return file, nil
}

// ScriptProject reads a script's inline metadata (PEP 723), or returns nil if it has none.
func ScriptProject(path string, source []byte) (*PythonProject, error) {
	_, block, found := strings.Cut("\n"+string(source), "\n# /// script\n")
	block, _, closed := strings.Cut("\n"+block, "\n# ///")
	if !found || !closed {
		return nil, nil
	}
	document, err := parseTOML([]byte(strings.ReplaceAll(block, "\n#", "\n")))
	if err != nil {
		return nil, err
	}
	project := &PythonProject{Dir: filepath.Dir(path), Manifest: path, Declared: Set{}}
	for _, requirement := range leaves(document["dependencies"]) {
		name, _ := RequirementName(requirement)
		project.Declared[NormalizePython(name)] = true
	}
	return project, nil
}
