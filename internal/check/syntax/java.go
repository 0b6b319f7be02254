package syntax

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/workspace"
)

// javaFeatures has only major versions. Java 8 calls itself 1.8, which is before them all.
func javaFeatures() []syntaxFeature {
	return []syntaxFeature{
		{version{14, 0}, `\b(case .*|default) ->|\byield\s`},
		{version{15, 0}, `"""`},
		{version{16, 0}, `\brecord \w+[(<]|\binstanceof (final )?[\w.<>?]+ \w`},
		{version{17, 0}, `\bsealed\s|\bpermits\s`},
		{version{21, 0}, `\b(case|instanceof) [\w.<>?]+\(|\bcase (final )?[A-Z][\w.<>?]* \w|\bcase null\b`},
		{version{22, 0}, `[ (,]_\s*[-,)=:]`},
		{version{25, 0}, `^import module\s|^(\w+ )*void main\(`},
	}
}

// parseJava asks tree-sitter, and has javac confirm a rejection or a doubt, because a JVM is slow to start.
func parseJava(src *source) (*problem, error) {
	root, err := parsers.ExtractorFor(src.dialect).Tree(src.Context, src.dialect, string(src.text))
	if err != nil || (!root.HasError() && !hasDoubtfulToken(root)) {
		return nil, err
	}
	javac, used := findJavac(src.Workspace)
	if javac == "" {
		return grammarHint(src)
	}
	answer, err := runJavac(src, javac)
	if err != nil || answer.ok {
		return nil, err
	}
	reported := regexp.MustCompile(`(?m)^.*\.java:(\d+): error: (.*)\n(?:.*\n( *)\^$)?`).FindAllSubmatch(textfile.Decode(answer.stderr), -1)
	for _, parts := range reported {
		if !matches(`preview feature|not supported in -source`, parts[2]) {
			line, _ := strconv.Atoi(string(parts[1]))
			found := &problem{line: line, column: len(parts[3]) + 1, message: string(parts[2])}
			return allowForVersion(src, found, "Java", javaFeatures(), used, version{}), nil
		}
	}
	if reported != nil {
		return nil, nil
	}
	return grammarHint(src)
}

// hasDoubtfulToken looks for what the grammar accepts and Java does not: an escape such as "\d", 'text' in single quotes,
// a number too large for an int, and a keyword used as a name.
func hasDoubtfulToken(root tree.Node) bool {
	escapes := regexp.MustCompile(`\\([btnfrs"'\\\r\n]|[0-7]{1,3}|u+[0-9a-fA-F]{4})`)
	keywords := strings.Fields(`abstract assert boolean break byte case catch char class const continue default do double else enum
		extends final finally float for goto if implements import instanceof int interface long native new package private protected
		public return short static strictfp switch synchronized throw throws transient try void volatile while`)
	for n := range root.Descendants() {
		doubtful := false
		switch n.Kind() {
		case "string_literal":
			doubtful = strings.Contains(escapes.ReplaceAllString(n.Text(), "x"), `\`)
		case "character_literal":
			plain := escapes.ReplaceAllString(n.Text(), "x")
			doubtful = strings.Contains(plain, `\`) || utf8.RuneCountInString(plain) != len("'x'")
		case "decimal_integer_literal":
			_, err := strconv.ParseInt("-"+strings.ReplaceAll(n.Text(), "_", ""), 10, 32)
			doubtful = errors.Is(err, strconv.ErrRange) && !strings.ContainsAny(n.Text(), "lL")
		case "identifier":
			doubtful = n.Role() == "name" && slices.Contains(keywords, n.Text())
		}
		if doubtful {
			return true
		}
	}
	return false
}

// runJavac stops after parsing, so it reads no other file and loads no annotation processor. It takes no standard input.
func runJavac(src *source, javac string) (programResult, error) {
	folder, err := os.MkdirTemp("", "chainguard-javac-")
	if err != nil {
		return programResult{}, fmt.Errorf("making a folder for javac: %w", err)
	}
	defer func() { _ = os.RemoveAll(folder) }() // the system clears what is left
	file := filepath.Join(folder, filepath.Base(src.Path))
	if err := os.WriteFile(file, src.text, 0o600); err != nil {
		return programResult{}, fmt.Errorf("copying the file for javac: %w", err)
	}
	return runProgram(src.Workspace, nil, javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData",
		"-J-Duser.language=en", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-classpath", folder, "-d", folder,
		"-XDshould-stop.ifError=PARSE", "-XDshould-stop.ifNoError=PARSE", "-XDshouldStopPolicy=PARSE", file)
}

// findJavac returns the newest compiler. It takes only one with a JDK around it, which the stub of macOS lacks.
func findJavac(w *workspace.Workspace) (newest string, itsVersion version) {
	candidates := []string{findProgram(w, "javac")}
	homes := append(managedInstalls("java", ".sdkman/candidates/java"), os.Getenv("JAVA_HOME"))
	for _, bundle := range children("/Library/Java/JavaVirtualMachines") {
		homes = append(homes, filepath.Join(bundle, "Contents", "Home"))
	}
	for _, home := range homes {
		if filepath.IsAbs(home) {
			candidates = append(candidates, programIn(w, filepath.Join(home, "bin"), "javac"))
		}
	}
	for _, javac := range candidates {
		if javac == "" {
			continue
		}
		has := versionIn(submatch(`(?m)^JAVA_VERSION=(.*)`, readManifest(filepath.Dir(filepath.Dir(javac)), "release")))
		if itsVersion.before(has) {
			newest, itsVersion = javac, has
		}
	}
	return newest, itsVersion
}
