package task

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

// RequirementDocuments lists the files that usually say what a project must do.
func RequirementDocuments(root string) []string {
	names := []string{"prd", "requirements", "requirement", "spec", "specs", "specification", "specifications", "srs", "brd",
		"product_requirements", "product_spec", "functional_spec", "functional_requirements", "technical_spec", "tech_spec",
		"user_stories", "acceptance_criteria", "features", "roadmap", "design", "architecture", "plan", "scope",
		"anforderungen", "lastenheft", "pflichtenheft"}
	var found []string
	for _, folder := range []string{"", "docs", "doc", ".claude", "requirements", "specs", ".github"} {
		files, _ := os.ReadDir(filepath.Join(root, folder))
		for _, file := range files {
			name := strings.ReplaceAll(strings.ToLower(file.Name()), "-", "_")
			extension := path.Ext(name)
			stem := strings.TrimSuffix(name, extension)
			// requirements.txt is pip's.
			prose := extension == ".md" || extension == ".rst" || extension == ".adoc" || (extension == ".txt" && stem == "prd")
			if prose && !file.IsDir() && (slices.Contains(names, stem) || strings.HasPrefix(stem, "prd_") || strings.HasSuffix(stem, "_prd")) {
				found = append(found, path.Join(folder, file.Name()))
			}
		}
	}
	return found
}

// PointToRequirements returns a line that names those documents, or "".
func PointToRequirements(root string) string {
	documents := RequirementDocuments(root)
	if len(documents) == 0 {
		return ""
	}
	return "\nRead what concerns the task in: " + words.Some(documents, 8, ", ")
}
