package transcript

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// Find returns the transcripts, those of sub-agents included, of the sessions that were started in or below
// any of the folders. clientHome is the client's config folder.
//
// The client names a project's folder after its path, with dashes for all but ASCII letters and digits, and
// shortens a long name. So a project whose path starts alike is found too, and callers must check each entry's Dir.
func Find(clientHome string, folders ...string) (files []string) {
	projects, _ := os.ReadDir(filepath.Join(clientHome, "projects")) // the client may never have run
	for _, project := range projects {
		name := gist(project.Name())
		if !slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, gist(folder)) }) {
			continue
		}
		files = append(files, Below(filepath.Join(clientHome, "projects", project.Name()))...)
	}
	return files
}

// Below returns the transcripts in a folder and its subfolders.
func Below(dir string) (files []string) {
	// The separator makes the walk enter a folder that is a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) == ".jsonl" && textfile.IsFile(path) {
			files = append(files, path)
		}
		return nil // an unreadable folder hides only itself
	})
	return files
}

// gist returns the part of a path that is sure to be in its folder's name.
func gist(path string) string {
	const maxLength = 80
	kept := strings.Map(func(r rune) rune {
		if ('a' <= r && r <= 'z') || ('0' <= r && r <= '9') {
			return r
		}
		return -1
	}, strings.ToLower(path))
	return kept[:min(len(kept), maxLength)]
}
