package linters

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

func phpstan() *Recipe {
	return &Recipe{
		extensions: ".php", needsNoConfig: true, writes: []string{"*.neon*:tmpDir", "*.neon*:resultCachePath"},
		configs: []string{
			".phpstan.neon", "phpstan.neon", ".phpstan.neon.dist", "phpstan.neon.dist", ".phpstan.dist.neon", "phpstan.dist.neon",
		},
		programs: []string{"phpstan", "phpstan.phar"}, folders: composerFolders, loadsCode: true,
		adapt: adaptPHPStan, calls: callPHPStan, read: readPHPStan,
		env: []string{"PAO_DISABLE=1"}, // Laravel's PAO rewrites the report when it sees an agent
	}
}

// adaptPHPStan writes the command. Users have approved this exact text, so a change to it asks them again.
func adaptPHPStan(c *Checker) {
	rules := "--configuration=" + c.config
	if c.config == "" {
		rules = "--level=" + strconv.Itoa(c.settings.PHPStanLevel)
		c.Blind = !textfile.IsFile(filepath.Join(c.vendorFolder(), "autoload.php"))
	}
	c.recipe.arguments = "analyse " + rules + " --error-format=json --no-progress --no-interaction --no-ansi --memory-limit=2G --"
}

func callPHPStan(j Job) []Call {
	calls := withPaths(j.withUsers(stem))
	for i := range calls {
		calls[i].Env = []string{"TMPDIR=" + j.Cache, "TMP=" + j.Cache} // where it keeps its cache
	}
	return calls
}

func readPHPStan(output string, _ int) (problems []Problem, found bool) {
	report, found := documentWith(output[max(0, strings.Index(output, `{"totals":`)):], "totals")
	if !found {
		return nil, strings.Contains(output, "No files found to analyse") // the configuration may exclude them all
	}
	// Whether an ignore pattern is used depends on which files are analysed.
	isAboutIgnoring := func(text string) bool { return strings.HasPrefix(text, "Ignored error") }
	for name, file := range report.Get("files").All() {
		path, _, _ := strings.Cut(name.Str, " (in context of ") // a trait is reported for each class that uses it
		for _, entry := range file.Get("messages").Array() {
			p := Problem{Path: path, Line: number(entry, "line"), Code: entry.Get("identifier").Str, Text: entry.Get("message").Str}
			p.Level = errorIf(!strings.HasPrefix(p.Code, "missingType."))
			p.Halts = p.Code == "phpstan.parse" || strings.HasPrefix(p.Text, "Syntax error")
			if !isAboutIgnoring(p.Text) {
				problems = append(problems, p)
			}
		}
	}
	return problems, !slices.ContainsFunc(report.Get("errors").Array(), func(e gjson.Result) bool { return !isAboutIgnoring(e.Str) })
}

// composerFolders are the project's own, then the PATH, then those of Composer's global installs.
func composerFolders(c *Checker) []string {
	folders := append([]string{c.composerFolder("bin-dir", filepath.Join(c.vendorFolder(), "bin"))}, project.SearchPath()...)
	home, _ := os.UserHomeDir()
	for _, global := range [][2]string{
		{os.Getenv("COMPOSER_HOME")}, {os.Getenv("APPDATA"), "Composer"}, {os.Getenv("XDG_CONFIG_HOME"), "composer"},
		{home, ".config/composer"}, {home, ".composer"},
	} {
		if global[0] != "" {
			folders = append(folders, filepath.Join(global[0], global[1], "vendor", "bin"))
		}
	}
	return folders
}

// composerFolder returns a folder that composer.json may move.
func (c *Checker) composerFolder(setting, usual string) string {
	return project.Absolute(filepath.Join(c.root, c.Dir), cmp.Or(gjson.Get(c.text("composer.json"), "config."+setting).Str, usual))
}

func (c *Checker) vendorFolder() string { return c.composerFolder("vendor-dir", "vendor") }
