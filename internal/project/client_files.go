package project

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/textfile"
)

// isPlan reports whether a resolved path is a plan in the folder that the client's plansDirectory setting names.
func (p *Project) isPlan(path string) bool {
	if filepath.Ext(path) != ".md" {
		return false
	}
	local := filepath.Join(p.Start, ".claude")
	for _, file := range []string{filepath.Join(local, "settings.local.json"), filepath.Join(local, "settings.json"),
		filepath.Join(ClientHome(), "settings.json")} {
		settings, _ := textfile.Read(file, 1<<20) // most projects lack one or all of them
		if folder := gjson.GetBytes(settings, "plansDirectory").Str; folder != "" {
			// With the root as that folder, any document there could be a plan.
			folder = Resolve(Absolute(p.Start, folder))
			return folder != p.Tree.Root && filepath.Dir(path) == folder
		}
	}
	return false
}
