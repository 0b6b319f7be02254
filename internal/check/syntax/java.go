package syntax

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"chainguard/internal/base/textfile"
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

// parseJava asks tree-sitter, and has javac confirm a rejection, because a JVM is slow to start.
func parseJava(src *source) (*problem, error) {
	root, err := parsers.ExtractorFor(src.dialect).Tree(src.Context, src.dialect, string(src.text))
	if err != nil || !root.HasError() {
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
