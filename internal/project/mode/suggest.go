package mode

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// keywords returns the English and German words that suggest a mode.
func keywords(name string) string {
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
// A wrong suggestion would lead the agent to turn its checks off, so any sign of code prevents one.
func Suggest(description string, modules []string) string {
	said := strings.FieldsFunc(strings.ToLower(description), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	mentions := func(name string) bool {
		return slices.ContainsFunc(strings.Fields(keywords(name)), func(word string) bool { return slices.Contains(said, word) })
	}
	if mentions(Programming) || slices.ContainsFunc(modules, containsCode) {
		return ""
	}
	fitting := slices.DeleteFunc([]string{Content, DevOps, Research}, func(name string) bool { return !mentions(name) })
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

func containsCode(module string) bool {
	top, _, _ := strings.Cut(path.Clean(module), "/")
	return slices.Contains([]string{"src", "lib", "app", "internal", "pkg", "cmd"}, top) ||
		(filekind.IsSource(module) && !languages.Shell.Owns(module))
}
