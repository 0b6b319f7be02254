package redact

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/dotenv"
	"chainguard/internal/base/words"
)

// EnvFile reports whether a file of this name holds real environment variables, and not examples of them.
func EnvFile(name string) bool {
	name = strings.ToLower(name)
	return (strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || name == ".flaskenv" || name == ".dev.vars") &&
		SecretFile(name)
}

// InEnv returns the secrets in a .env file, each also as it is spelled in a URL and in a quoted string.
func InEnv(text string) Known {
	known := In(text)
	for entry := range dotenv.Entries(text) {
		if !isPlaceholder(entry.Value) {
			known = append(known, secretParts(entry.Name, entry.Value)...)
		}
	}
	known = slices.DeleteFunc(known, isOrdinary)
	for _, value := range known {
		if !all(value, isDotted) {
			unescaped, _ := url.PathUnescape(value)
			quoted := jsonString(value)
			known = append(known, unescaped, url.QueryEscape(value), quoted[1:len(quoted)-1])
		}
	}
	slices.Sort(known)
	return slices.DeleteFunc(slices.Compact(known), isOrdinary)
}

// secretParts returns what must be hidden of a variable's value.
func secretParts(name, value string) []string {
	parts := nameParts(name)
	if len(parts) == 0 {
		return nil
	}
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		return inAddress(address, strings.Contains(strings.ToLower(name), "hook"))
	}
	const describing = " file path dir folder name host hostname domain user username email address region bucket model image tag " +
		"version type driver provider algorithm alg header prefix format locale tz timezone class module ttl timeout length " +
		"expiry expires lifetime port mode method scope scopes url uri endpoint "
	if strings.Contains(describing, " "+parts[len(parts)-1]+" ") || words.HasAnyPrefix(value, "./", "../", "~/") {
		return nil
	}
	if strings.Contains(value, "\n") || strings.Contains(value, `\n`) {
		// Line by line, so that hiding it keeps a file's line numbers.
		lines := strings.FieldsFunc(strings.ReplaceAll(value, `\n`, "\n"), func(r rune) bool { return r >= 0x80 || !isToken(byte(r)) })
		return slices.DeleteFunc(lines, func(line string) bool { return len(line) < distinctLength || !isGenerated(line) })
	}
	if slices.ContainsFunc(parts, namesSecret) && !isCommonWord(value) && !isNameOrPath(value) {
		return []string{value}
	}
	fields := strings.FieldsFunc(value, func(r rune) bool { return r == ' ' || r == ',' })
	return slices.DeleteFunc(fields, func(field string) bool {
		return !isGenerated(field) || strings.Contains(field, "://") || (field[0] == '/' && path.Dir(field) != "/")
	})
}

// inAddress returns the secrets in a URL. Its host and plain path are no secret, unless the whole is a webhook's address.
func inAddress(address *url.URL, isWebhook bool) []string {
	password, _ := address.User.Password()
	found := append(InPath(address.EscapedPath()), password)
	if user := address.User.Username(); isGenerated(user) {
		found = append(found, user)
	}
	for _, values := range address.Query() {
		found = append(found, slices.DeleteFunc(values, func(value string) bool { return !isGenerated(value) })...)
	}
	isLocal := !strings.Contains(address.Hostname(), ".") || strings.HasPrefix(address.Host, "127.")
	if isWebhook && !isLocal && len(address.RequestURI()) > minKnownLength {
		found = append(found, address.Host+address.RequestURI())
	}
	return found
}

// nameParts splits a name into lower-case words.
func nameParts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r >= 0x80 || !isLetter(byte(r)) })
}

// namesSecret reports whether a word of a variable's or file's name means a secret.
func namesSecret(word string) bool {
	const short = " pass pw pwd pin key keys salt pepper seed mnemonic auth cred creds pat psk otp "
	return strings.Contains(short, " "+word+" ") ||
		words.ContainsAny(word, "passw", "passphrase", "secret", "token", "credential", "apikey", "privatekey", "accesskey")
}

// isGenerated accepts a word that nobody would choose as a name.
func isGenerated(word string) bool {
	return looksRandom(word) || (len(word) >= distinctLength && some(word, isDigit) && some(word, isUpper) && some(word, isLower))
}
