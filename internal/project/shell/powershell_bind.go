package shell

import (
	"slices"
	"strings"

	"chainguard/internal/project/shell/pwsh"
)

// A binding holds a cmdlet's arguments by parameter. It is nil if they are not understood.
type binding map[string][]word

func (b binding) has(name string) bool { return b[name] != nil }

// files returns the paths as they were given, with forward slashes.
func (b binding) files() []word {
	files := slices.Concat(b["path"], b["filepath"], b["literalpath"])
	for i := range files {
		files[i].text = strings.ReplaceAll(files[i].text, `\`, "/")
	}
	return files
}

// parametersOf lists what is understood of a cmdlet: "@" follows the positional
// parameters, in their order, and "=" the others that take a value.
func parametersOf(cmdlet string) string {
	switch cmdlet {
	case "set-content", "add-content":
		return "path@ value@ literalpath= encoding= force nonewline passthru asbytestream"
	case "clear-content":
		return "path@ literalpath= force"
	case "out-file":
		return "filepath@ encoding@ literalpath= inputobject= width= append force noclobber nonewline"
	case "tee-object":
		return "filepath@ literalpath= inputobject= encoding= append"
	case "new-item", "new-folder":
		return "path@ name= itemtype= type= value= target= force"
	case "remove-item":
		return "path@ literalpath= recurse force"
	case "copy-item":
		return "path@ destination@ literalpath= recurse force passthru"
	case "move-item":
		return "path@ destination@ literalpath= force passthru"
	case "rename-item":
		return "path@ newname@ literalpath= force passthru"
	case "set-location", "push-location", "pop-location":
		return "path@ literalpath= passthru"
	case "get-content":
		return "path@ literalpath= encoding= tail= raw"
	case "select-object":
		return "first= last="
	case "select-string":
		return "pattern@ path@ context="
	}
	return ""
}

// parameterFor finds a parameter by its name or by a unique prefix.
func parameterFor(name string, parameters []string) (found string) {
	if name == "ea" {
		name = "erroraction"
	}
	if name == "path" && slices.Contains(parameters, "filepath@") {
		return "filepath@"
	}
	for _, parameter := range parameters {
		switch {
		case strings.TrimRight(parameter, "@=") == name:
			return parameter
		case strings.HasPrefix(parameter, name) && found != "":
			return ""
		case strings.HasPrefix(parameter, name):
			found = parameter
		}
	}
	return found
}

// bind assigns a cmdlet's words to its parameters as PowerShell does: by name, and the rest by position.
func (w *psWalker) bind(cmdlet string, words []pwsh.Word, in state) binding {
	parameters := strings.Fields(parametersOf(cmdlet) + " erroraction= warningaction= verbose confirm")
	given := binding{}
	positional := [][]word{}
	for len(words) > 0 {
		first := words[0]
		if first.Parts[0].Form == pwsh.Member { // a splat
			return nil
		}
		if first.Parts[0].Form != pwsh.Bare || !strings.HasPrefix(first.Source, "-") || first.Source == "-" {
			var values []word
			values, words = w.commaList(words, in)
			positional = append(positional, values)
			continue
		}
		name, attached, hasColon := strings.Cut(strings.ToLower(first.Source[1:]), ":")
		parameter := parameterFor(name, parameters)
		name = strings.TrimRight(parameter, "@=")
		words = words[1:]
		switch {
		case parameter == "" || given.has(name):
			return nil
		case name != parameter && attached == "" && len(words) > 0:
			given[name], words = w.commaList(words, in)
		case name == parameter && (!hasColon || attached == "$true"):
			given[name] = []word{}
		case (name != parameter && name != "erroraction") || (name == parameter && attached != "$false"):
			return nil
		}
	}
	return given.place(positional, parameters)
}

func (b binding) place(positional [][]word, parameters []string) binding {
	for _, parameter := range parameters {
		name, takesPosition := strings.CutSuffix(parameter, "@")
		if takesPosition && len(positional) > 0 && !b.has(name) && (!strings.HasSuffix(name, "path") || !b.has("literalpath")) {
			b[name] = positional[0]
			positional = positional[1:]
		}
	}
	if len(positional) > 0 {
		return nil
	}
	return b
}

// commaList reads one argument, which commas may make a list.
func (w *psWalker) commaList(words []pwsh.Word, in state) (values []word, rest []pwsh.Word) {
	for i, word := range words {
		values = append(values, w.value(word, in))
		if !word.Continued {
			return values, words[i+1:]
		}
	}
	return values, nil
}
