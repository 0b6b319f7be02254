package memory

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

// searchInNamedLanguages is a search for a prompt. If that names languages and one has a good match, code in the others is left out.
func (x *Index) searchInNamedLanguages(prompt Prompt, q *question) ([]Hit, error) {
	named := languagesIn(words.Clip(prompt.Text, openingLength))
	if len(named) == 0 {
		return x.search(Query{Limit: maxRecalled, Mode: prompt.Mode()}, q)
	}
	found, err := x.search(Query{Limit: 4 * maxRecalled, Mode: prompt.Mode()}, q)
	languageOf := func(hit Hit) *languages.Language { return languages.For(hit.Path).Toolchain() }
	if slices.ContainsFunc(found, func(hit Hit) bool {
		return slices.Contains(named, languageOf(hit)) && hit.Score >= recallFloor*found[0].Score
	}) {
		found = slices.DeleteFunc(found, func(hit Hit) bool {
			return IsFile(hit.key) && hasProjects(languageOf(hit)) && !slices.Contains(named, languageOf(hit))
		})
	}
	return found[:min(len(found), maxRecalled)], err
}

// languagesIn returns the toolchains that a text names. A short name such as Go is also a plain word,
// so it counts only with a capital inside a sentence.
func languagesIn(text string) (named []*languages.Language) {
	const longestPlainWord = len("swift")
	startsSentence := true
	for field := range strings.FieldsSeq(text) {
		word := strings.Trim(field, `.,:;!?()"'`)
		isName := len(word) > longestPlainWord || (len(word) > 1 && word != strings.ToLower(word) && !startsSentence)
		if language := languages.Named(word).Toolchain(); isName && !strings.Contains(word, ".") && hasProjects(language) {
			named = append(named, language)
		}
		startsSentence = strings.ContainsAny(field[len(field)-1:], ".:!?")
	}
	return named
}

// hasProjects is false for SQL, shell scripts and data, which go with code in any language.
func hasProjects(language *languages.Language) bool {
	return language != nil && len(language.Manifests) > 0
}
