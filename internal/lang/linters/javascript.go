package linters

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
)

const scripts = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue"

func tsc() *Recipe {
	return &Recipe{
		extensions: scripts, configs: []string{"tsconfig.json"}, writes: []string{"tsconfig*.json:generateTrace"},
		programs: []string{"vue-tsc", "tsc"}, folders: nodeFolders,
		arguments: "--noEmit --pretty false --incremental", calls: callTsc, read: readTsc,
		adapt: func(c *Checker) { c.Blind = c.lacksPackages() },
	}
}

// callTsc also runs the configs that tsconfig.json refers to in its own folder. Often, as in Vite's templates, only they name any files.
func callTsc(j Job) (calls []Call) {
	configs := []string{"tsconfig.json"}
	for _, match := range regexp.MustCompile(`"path"\s*:\s*"(?:\./)?([^"/]+\.json)"`).FindAllStringSubmatch(j.text("tsconfig.json"), -1) {
		if textfile.IsFile(filepath.Join(j.Folder(), match[1])) {
			configs = append(configs, match[1])
		}
	}
	if len(configs) > 1 && regexp.MustCompile(`"files"\s*:\s*\[\s*\]`).MatchString(j.text("tsconfig.json")) {
		configs = configs[1:]
	}
	for _, name := range configs {
		cache := filepath.Join(j.Cache, name+".tsbuildinfo")
		calls = append(calls, Call{Arguments: []string{"--project", "./" + name, "--tsBuildInfoFile", cache}})
	}
	return calls
}

func readTsc(output string, exit int) ([]Problem, bool) {
	problems := matchLines(`^(?P<path>\S.*?)\((?P<line>\d+),(?P<column>\d+)\): error (?P<code>TS\d+): (?P<text>.*(?:\n  .*)?)`, output)
	for i, p := range problems {
		const lastOfParser = 1161
		code, _ := strconv.Atoi(p.Code[len("TS"):])
		problems[i].Halts = code <= lastOfParser || path.Ext(p.Path) == ".json"
		// A module or its types were not found, or have not been built.
		if isOneOf(p.Code, "TS2307 TS2792 TS2882 TS6305 TS7016") {
			problems[i].Level = Doubtful
		}
	}
	return problems, exit == 0 || len(problems) > 0
}

func eslint() *Recipe {
	return &Recipe{
		extensions: scripts + " .svelte .astro", configs: []string{"eslint.config.*", ".eslintrc*", `package.json:"eslintConfig"`},
		programs: []string{"eslint"}, folders: nodeFolders, loadsCode: true,
		arguments: "--format json-with-metadata --no-error-on-unmatched-pattern", env: []string{"JITI_FS_CACHE=false"}, read: readESLint,
		// A run without --cache deletes the cache file, which would be the user's.
		calls: func(j Job) []Call { return withPaths(j.Paths, "--cache-location", filepath.Join(j.Cache, "unused")) },
	}
}

func readESLint(output string, _ int) (problems []Problem, found bool) {
	report, found := documentWith(output, "results")
	rules := report.Get("metadata.rulesMeta").Map()
	for _, file := range report.Get("results").Array() {
		for _, entry := range file.Get("messages").Array() {
			rule := entry.Get("ruleId").Str
			p := Problem{
				Path: file.Get("filePath").Str, Line: number(entry, "line"), Column: number(entry, "column"),
				Code: rule, Text: entry.Get("message").Str, Halts: entry.Get("fatal").Bool(),
				Level: errorIf(number(entry, "severity") == 2 && rules[rule].Get("type").Str == "problem" && !strings.Contains(rule, "no-unused-")),
			}
			if p.Halts {
				p.Level = Doubtful // the project may have no parser for this kind of file
			}
			if p.Line > 0 || p.Halts { // the others say that a file is ignored
				problems = append(problems, p)
			}
		}
	}
	return problems, found
}

func biome() *Recipe {
	return &Recipe{
		extensions: scripts + " .svelte .astro .css", configs: []string{"biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"},
		programs: []string{"biome"}, folders: nodeFolders,
		arguments: "lint --reporter=github --colors=off --max-diagnostics=none --no-errors-on-unmatched", read: readBiome,
	}
}

func readBiome(output string, exit int) ([]Problem, bool) {
	problems := matchLines(`^::(?P<level>\w+) title=(?P<code>[^,]*),file=(?P<path>.*?),line=(?P<line>\d+),endLine=\d+,`+
		`col=(?P<column>\d+),endColumn=\d+::(?P<text>.*)`, output)
	for i, p := range problems {
		if text, err := url.PathUnescape(p.Text); err == nil {
			problems[i].Text = text
		}
		problems[i].Halts = p.Code == "parse"
		isBug := words.HasAnyPrefix(p.Code, "parse", "lint/correctness/", "lint/suspicious/", "lint/security/")
		if !isBug || strings.Contains(p.Code, "noUnused") {
			problems[i].Level = Style
		}
	}
	return problems, exit == 0 || len(problems) > 0
}

func nodeFolders(c *Checker) (folders []string) {
	for _, dir := range upwards(c.Dir) {
		folders = append(folders, filepath.Join(c.root, dir, "node_modules", ".bin"))
	}
	return append(folders, project.SearchPath()...)
}

// lacksPackages reports whether the project has dependencies, and none is installed.
func (c *Checker) lacksPackages() bool {
	hasPackages := func(dir string) bool { return textfile.IsDir(filepath.Join(c.root, dir, "node_modules")) }
	needsPackages := func(dir string) bool {
		above := *c
		above.Dir = dir
		return above.marked(`package.json:ependencies"`) != ""
	}
	return !slices.ContainsFunc(upwards(c.Dir), hasPackages) && slices.ContainsFunc(upwards(c.Dir), needsPackages)
}
