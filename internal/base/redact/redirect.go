package redact

import "strings"

// SecretRedirect returns only the file's name for a command that redirects into a secret
// file, because the rest may be that file's content. Other commands are returned as they are.
func SecretRedirect(command string) string {
	redirected := false
	for word := range strings.FieldsSeq(strings.ReplaceAll(command, ">", " > ")) {
		if file := strings.Trim(word, `"';`); redirected && SecretFile(file) {
			return "… > " + file
		}
		redirected = word == ">" || word == "tee" || (redirected && word == "-a")
	}
	return command
}
