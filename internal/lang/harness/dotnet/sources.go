package dotnet

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
)

// sources is what the copy's files say. A test's result names its class and assembly, but no file.
type sources struct {
	// files lists the files that declare each class, by its simple name.
	files map[string][]string
	root  string

	// projectText is all project and settings files, and withoutCoverlet is set if a test project lacks the collector.
	projectText     string
	withoutCoverlet bool
}

func readSources(job *harness.Job) sources {
	s := sources{files: map[string][]string{}, root: job.Root}
	declaration := regexp.MustCompile(`(?im)^[\w \t\[\]]*\b(?:class|module|type)[ \t]+(?:\w+\.)*(\w+)`)
	shared := false
	for _, file := range reports.Files(job.Root, func(rel string) bool { return !words.ContainsAny("/"+rel, "/obj/", "/bin/") }) {
		switch extension := path.Ext(file); extension {
		case ".cs", ".fs", ".vb":
			for _, match := range declaration.FindAllStringSubmatch(reports.Text(job.Root, file), -1) {
				s.files[match[1]] = append(s.files[match[1]], file)
			}
		case ".csproj", ".fsproj", ".vbproj", ".props", ".targets", ".sln", ".slnx":
			text := reports.Text(job.Root, file)
			s.projectText += text
			collects := strings.Contains(text, `PackageReference Include="coverlet.collector"`)
			shared = shared || (collects && !strings.HasSuffix(extension, "proj"))
			hasTests := strings.Contains(text, `PackageReference Include="Microsoft.NET.Test.Sdk"`)
			s.withoutCoverlet = s.withoutCoverlet || (hasTests && !collects)
		}
	}
	s.withoutCoverlet = s.withoutCoverlet && !shared
	return s
}

func (s sources) hasCoverlet() bool {
	return !s.withoutCoverlet && strings.Contains(s.projectText, `PackageReference Include="coverlet.collector"`)
}

// fileOf chooses among the files that declare a class: by the project's folder, the namespace and, for a partial class, the method.
func (s sources) fileOf(projectDir, namespace, class, method string) (best string) {
	bestScore := -1
	for _, file := range s.files[class] {
		if len(s.files[class]) == 1 {
			return file
		}
		text := reports.Text(s.root, file)
		score := 0
		inProject := strings.HasPrefix(file, projectDir+"/")
		for _, fits := range []bool{inProject, strings.Contains(text, " "+namespace), strings.Contains(text, method)} {
			if score *= 2; fits {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = file, score
		}
	}
	return best
}

// filter returns the expression that selects the job's tests, or "" for all. It names classes, since adapters differ in how they
// name a test's cases.
func (s sources) filter(job *harness.Job) string {
	narrowed := *job
	narrowed.Files = nil
	for _, file := range job.Files {
		before := len(narrowed.Files)
		for class, files := range s.files {
			if slices.Contains(files, file) {
				narrowed.Files = append(narrowed.Files, class)
			}
		}
		// The tests of a helper or a base class run under other names.
		isHelper := !strings.Contains(path.Base(file), "Test") || strings.Contains(reports.Text(s.root, file), "abstract ")
		if isHelper || len(narrowed.Files) == before {
			return ""
		}
	}
	classes := reports.Classes(&narrowed, func(class string) string { return class })
	if len(classes) == 0 {
		return ""
	}
	return "FullyQualifiedName~" + strings.Join(classes, "|FullyQualifiedName~")
}
