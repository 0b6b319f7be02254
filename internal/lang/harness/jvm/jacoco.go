package jvm

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
)

// jacoco is what the local repositories already hold of JaCoCo. Nothing is downloaded.
type jacoco struct {
	// agent is "" if there is none, or if the build starts its own.
	agent string
}

func findJaCoCo(job *harness.Job) jacoco {
	if len(job.Cover) == 0 || strings.Contains(buildFiles(job), "jacoco") || readerJars() == nil {
		return jacoco{}
	}
	return jacoco{agent: newestJar("org.jacoco", "org.jacoco.agent", "-runtime")}
}

// readerJars returns the libraries that Lines.java needs, or nil if one is missing.
func readerJars() []string {
	jars := []string{newestJar("org.jacoco", "org.jacoco.core", "")}
	for _, artifact := range []string{"asm", "asm-commons", "asm-tree"} {
		jars = append(jars, newestJar("org.ow2.asm", artifact, ""))
	}
	if slices.Contains(jars, "") {
		return nil
	}
	return jars
}

func newestJar(group, artifact, classifier string) (newest string) {
	home, _ := os.UserHomeDir()
	maven := filepath.Join(home, ".m2", "repository")
	if set := regexp.MustCompile(`-Dmaven\.repo\.local=(\S+)`).FindStringSubmatch(os.Getenv("MAVEN_OPTS")); set != nil {
		maven = set[1]
	}
	gradle := filepath.Join(cmp.Or(os.Getenv("GRADLE_USER_HOME"), filepath.Join(home, ".gradle")), "caches", "modules-2", "files-2.1")
	newestVersion := ""
	places := [][2]string{{filepath.Join(maven, strings.ReplaceAll(group, ".", "/")), "*"}, {filepath.Join(gradle, group), "*/*"}}
	for _, place := range places {
		jars, _ := fs.Glob(os.DirFS(filepath.Join(place[0], artifact)), place[1]+"/*.jar") // the pattern is valid
		for _, jar := range jars {
			version, _, _ := strings.Cut(jar, "/")
			if path.Base(jar) == artifact+"-"+version+classifier+".jar" && semver.Compare("v"+version, newestVersion) > 0 {
				newest = filepath.Join(place[0], artifact, jar)
				newestVersion = "v" + version
			}
		}
	}
	return newest
}

func (j jacoco) agentOption(job *harness.Job) string {
	if j.agent == "" {
		return ""
	}
	// The first class loader is that of Maven itself, and the others are JaCoCo's defaults.
	return "-javaagent:" + j.agent + "=destfile=" + filepath.Join(job.Scratch, "jacoco.exec") +
		",exclclassloader=org.codehaus.plexus.classworlds.realm.ClassRealm:*.reflect.DelegatingClassLoader"
}

func isJaCoCoData(rel string) bool {
	return path.Ext(rel) == ".exec" && strings.Contains(rel, "jacoco") && !strings.Contains("/"+rel, "/src/")
}

// hasModuleWithoutData reports whether a module ran tests without the build's own agent. They may have run any module's code.
func hasModuleWithoutData(job *harness.Job) bool {
	recorded := map[string]bool{}
	for _, file := range reports.Files(job.Root, isJaCoCoData) {
		recorded[moduleOf(file)] = true
	}
	return slices.ContainsFunc(reports.Files(job.Root, isReport), func(file string) bool { return !recorded[moduleOf(file)] })
}

func (j jacoco) addCoverage(ctx context.Context, job *harness.Job, report *harness.Report) error {
	if len(job.Cover) == 0 || report.Incomplete {
		return nil
	}
	jars := readerJars()
	data := reports.WithExtension(job.Scratch, ".exec")
	scope := "all"
	for _, file := range reports.Files(job.Root, isJaCoCoData) {
		data = append(data, filepath.Join(job.Root, file))
		scope = "loaded" // the build's own agent may leave classes out
	}
	switch {
	case jars == nil:
		reports.NoCoverage(job, report, "JaCoCo is not in the local repository", "Build once with JaCoCo's plugin and its report.")
		return nil
	case len(data) == 0 || (scope == "loaded" && hasModuleWithoutData(job)):
		reports.NoCoverage(job, report, "JaCoCo did not record the tests of every module",
			"Use JaCoCo's plugin. In a POM, <argLine> must contain @{argLine}.")
		return nil
	}
	command := []string{"java", "-cp", strings.Join(jars, string(os.PathListSeparator)), filepath.Join(job.Scratch, "Lines.java")}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		command[0] = filepath.Join(home, "bin", "java")
	}
	command = slices.Concat(command, []string{job.Root, job.Scratch, scope}, data)
	for i, word := range command {
		command[i] = words.ShellWord(word)
	}
	ran, err := job.Exec(ctx, strings.Join(command, " "))
	if ran.Exit != 0 {
		reports.NoCoverage(job, report, "JaCoCo's data could not be used: "+words.Line(ran.Output, 200), "")
	} else {
		reports.SetCoverage(job, report, reports.InjectedLines(job))
	}
	return err
}
