package syntax

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/project/workspace"
)

func phpFeatures() []syntaxFeature {
	return []syntaxFeature{
		{version{8, 0}, `\?->|\bmatch\s*\(|#\[|\(\w+: `},
		{version{8, 1}, `\benum\s+\w|\breadonly\s|\(\.\.\.\)`},
		{version{8, 2}, `\breadonly\s+(final\s+)?class\b|\(\w+&\w+\)\|`},
		{version{8, 3}, `\bconst\s+[?\w\\|]+\s+\w+\s*=|::\{|\bnew\s+readonly\b`},
		{version{8, 4}, `\(set\)|\bnew\s+[\w\\$]+\(.*\)\s*(->|::|\[)` +
			`|\b(public|protected|private)\s[^(]*\$\w+\s*(=[^;]*)?\{|^\s*[gs]et\s*(=>|[{(;])`},
		{version{8, 5}, `\|>|\bclone\s*\(.*,|\(void\)`},
	}
}

func parsePHP(src *source) (*problem, error) {
	if strings.HasSuffix(src.Path, ".blade.php") {
		return nil, nil
	}
	php := findPHP(src.Workspace)
	if php == "" {
		return hint(src, src.text, phpFeatures())
	}
	found, answered, err := lintPHP(src, php, "0")
	if err == nil && !answered {
		return hint(src, src.text, phpFeatures())
	}
	// The server's short_open_tag is unknown, so the setting that suits the file decides.
	if err == nil && bytes.Count(src.text, []byte("<?")) > bytes.Count(src.text, []byte("<?php")) && matches(`<\?\s`, src.text) {
		var short *problem
		if short, _, err = lintPHP(src, php, "1"); short == nil || found == nil {
			if found = short; found != nil {
				found.markUncertain("only if short_open_tag is on")
			}
		}
	}
	if found == nil || err != nil {
		return nil, err
	}
	banner, err := runProgram(src.Workspace, nil, php, "-n", "-v")
	if err != nil {
		return nil, err
	}
	return allowForPHPVersion(src, found, versionIn(string(banner.stdout))), nil
}

func findPHP(w *workspace.Workspace) string {
	if php := findProgram(w, "php"); php != "" {
		return php
	}
	for _, install := range slices.Backward(managedInstalls("php")) {
		if php := programIn(w, filepath.Join(install, "bin"), "php"); php != "" {
			return php
		}
	}
	return ""
}

// lintPHP passes -n, so that no php.ini can prepend or preload code.
func lintPHP(src *source, php, shortTags string) (found *problem, answered bool, err error) {
	answer, err := runProgram(src.Workspace, src.text, php, "-n", "-d", "short_open_tag="+shortTags,
		"-d", "display_errors=1", "-d", "html_errors=0", "-d", "log_errors=0", "-d", "error_reporting=E_PARSE|E_COMPILE_ERROR|E_ERROR", "-l")
	if err != nil || answer.ok {
		return nil, answer.ok, err
	}
	parts := regexp.MustCompile(`(?s)(?:Parse|Fatal) error: +(.*) in (?:Standard input code|-) on line (\d+)`).FindSubmatch(answer.stdout)
	if parts == nil || bytes.HasPrefix(parts[1], []byte("Allowed memory")) {
		return nil, false, nil
	}
	number, _ := strconv.Atoi(string(parts[2]))
	found = &problem{line: number, message: string(parts[1])}
	// PHP gives no column, but it names the token.
	if token := []byte(submatch(`unexpected [a-z -]*"(.+?)"(?:,|$)`, parts[1])); len(token) > 0 &&
		bytes.Count(src.line(number), token) == 1 {
		found = src.problemInLine(number, bytes.Index(src.line(number), token), found.message)
	}
	// A clash with a built-in depends on the extensions of this PHP, not on the file.
	if matches(`^Cannot redeclare (function )?\w+\(\)$`, parts[1]) {
		found.markUncertain("it clashes with a function of this PHP installation")
	}
	return found, true, nil
}

func allowForPHPVersion(src *source, found *problem, used version) *problem {
	var constraint string
	for manifest := range src.manifests("composer.json") {
		if constraint = gjson.GetBytes(manifest, "require.php").String(); constraint == "" {
			constraint = gjson.GetBytes(manifest, "config.platform.php").String()
		}
		if constraint != "" {
			break
		}
	}
	minVersion := minVersionOf(constraint)
	// A hooked property may have its brace on the next line.
	around := slices.Concat(src.line(found.line-1), []byte(" "), src.line(found.line))
	newer := usesNewerSyntax(phpFeatures(), used, src.line(found.line)) ||
		(bytes.HasPrefix(bytes.TrimSpace(src.line(found.line)), []byte("{")) && usesNewerSyntax(phpFeatures(), used, around))
	switch {
	case used.before(minVersion) && newer:
		return nil
	case used.before(minVersion), minVersion.known() && !allowsMajor(constraint, used.major):
		found.markUncertain(mismatch("PHP", used, minVersion))
	case newer && !minVersion.known():
		found.markUncertain("a PHP newer than " + used.String() + " may accept this")
	}
	return found
}

// allowsMajor reports whether the constraint allows a major version. It matters because each major version removes syntax.
func allowsMajor(constraint string, major int) bool {
	for alternative := range strings.SplitSeq(constraint, "|") {
		lower, upper, bounded := strings.Cut(alternative, "<")
		if versionIn(lower).major == major || (strings.Contains(lower, ">") && (!bounded || (version{major, 0}).before(versionIn(upper)))) {
			return true
		}
	}
	return false
}
