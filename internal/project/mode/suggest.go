package mode

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/project/filekind"
)

// cues are whole words, English and German, that speak for a mode.
func cues(name string) string {
	switch name {
	case Content:
		return "chapter chapters manuscript novel essay article blogpost newsletter proofread copyedit prose " +
			"kapitel manuskript roman aufsatz blogartikel lektorat lektorieren korrekturlesen"
	case DevOps:
		return "deploy deployment nginx apache systemd kubernetes k8s helm terraform ansible firewall cron crontab dns " +
			"certbot provision provisioning haproxy rollout ausrollen serverkonfiguration"
	case Research:
		return "research literature survey competitors citations recherche recherchiere recherchieren literatur marktanalyse quellen"
	}
	return "bug bugs fix implement refactor function class method test tests api endpoint component module parser script " +
		"feature code model form query fehler implementiere implementieren funktion klasse methode"
}

// Suggest returns the one mode other than programming that a task looks like, or "".
// A wrong suggestion would talk the agent out of its checks, so any sign of code silences it.
func Suggest(description string, modules []string) string {
	said := strings.FieldsFunc(strings.ToLower(description), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	speaksFor := func(name string) bool {
		return slices.ContainsFunc(strings.Fields(cues(name)), func(cue string) bool { return slices.Contains(said, cue) })
	}
	if speaksFor(Programming) || slices.ContainsFunc(modules, holdsCode) {
		return ""
	}
	fitting := slices.DeleteFunc([]string{Content, DevOps, Research}, func(name string) bool { return !speaksFor(name) })
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

func holdsCode(module string) bool {
	top, _, _ := strings.Cut(path.Clean(module), "/")
	return slices.Contains([]string{"src", "lib", "app", "internal", "pkg", "cmd"}, top) ||
		filekind.IsSource(module) && path.Ext(module) != ".sh"
}
