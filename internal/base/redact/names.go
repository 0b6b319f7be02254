package redact

import (
	"strings"

	"chainguard/internal/base/words"
)

// A nameKind says how likely it is that a name's value is a secret.
type nameKind int

const (
	plainName    nameKind = iota
	weakName              // "token", "key": a secret only if the value looks generated
	proseKey              // "API key": likewise, wherever it appears
	keyName               // "api_key", "client_secret"
	passwordName          // also searched for in prose
	authHeader
	cookieHeader
)

// classify judges a name by its ending, so password_file and token_count are plain.
func classify(name string) nameKind {
	switch name[len(name)-1] | 0x20 {
	case 'd':
		if endsIn(name, "password") || endsIn(name, "passwd") || lastPart(name, "pwd") {
			return passwordName
		}
	case 'e':
		switch {
		case endsIn(name, "passphrase") || endsIn(name, "passcode"):
			return passwordName
		case endsIn(name, "cookie"):
			return cookieHeader
		case endsIn(name, "key_base"):
			return keyName
		case strings.HasSuffix(name, "-Signature"):
			return weakName
		}
	case 'n':
		if endsIn(name, "authorization") {
			return authHeader
		}
		if endsIn(name, "token") {
			return qualified(name, "token", "access auth api refresh bearer session secret private bot github gh gitlab npm slack vault")
		}
	case 'y':
		if endsIn(name, "key") {
			return qualified(name, "key", "api secret private access signing encryption master account license auth")
		}
	case 't':
		if endsIn(name, "secret") {
			return keyName
		}
	case 's':
		return classifyPlural(name)
	case 'h':
		if lastPart(name, "auth") {
			return weakName
		}
	case 'g':
		if name == "sig" {
			return weakName
		}
	case 'a':
		if strings.HasSuffix(name, "key-data") {
			return keyName
		}
	}
	return plainName
}

func classifyPlural(name string) nameKind {
	switch {
	case name == "requirepass":
		return passwordName
	case lastPart(name, "pass") || name == "SSHPASS":
		return qualified(name, "pass", "db database user admin root smtp mail ftp ssh mysql pg redis proxy auth store key")
	case endsIn(name, "credentials"):
		return weakName
	}
	return plainName
}

// qualified is keyName if one of the qualifiers comes just before the ending.
func qualified(name, ending, qualifiers string) nameKind {
	stem := strings.TrimRight(name[:len(name)-len(ending)], "_-")
	if stem == "" {
		return weakName
	}
	for qualifier := range strings.SplitSeq(qualifiers, " ") {
		if endsIn(stem, qualifier) {
			return keyName
		}
	}
	if (ending == "key" && !isConstantName(name)) || endsIn(stem, "public") {
		return plainName
	}
	return weakName
}

// afterQualifier judges the word "key" by the text before it.
func afterQualifier(before string) nameKind {
	if endsIn(before, "api") || endsIn(before, "secret") || endsIn(before, "access") {
		return proseKey
	}
	return weakName
}

func endsIn(name, ending string) bool {
	n := len(name) - len(ending)
	return n >= 0 && name[n]|0x20 == ending[0]|0x20 && strings.EqualFold(name[n:], ending)
}

// lastPart is like endsIn, but refuses "bypass" for "pass".
func lastPart(name, ending string) bool {
	n := len(name) - len(ending)
	return endsIn(name, ending) && (!isLetter(at(name, n-1)) || (isUpper(name[n]) && isLower(name[n-1])))
}

func isConstantName(s string) bool { return isUpper(at(s, 0)) && all(s, isIdent) && !some(s, isLower) }

// isPlaceholder accepts a stand-in for a secret, such as ${PASSWORD} or xxxx.
func isPlaceholder(value string) bool {
	if value == "" || strings.HasPrefix(value, mark[:len(mark)-1]) || strings.Trim(value, "*.xX…•?") == "" {
		return true
	}
	for _, opening := range [...]string{"${", "{{", "#{", "<%"} {
		if strings.Contains(value, opening) {
			return true
		}
	}
	if words.HasAnyPrefix(value, "$(", "%(", `\(`) {
		return true
	}
	switch value[0] {
	case '$':
		return len(value) <= 2 || all(value[1:], func(c byte) bool { return isDotted(c) || oneOf(c, ">[]:") })
	case '%':
		return len(value) <= 3 || value[len(value)-1] == '%'
	case '{', '<':
		return true
	}
	return false
}

// isNameOrPath accepts values that point at a secret: "DB_PASSWORD", "x-api-key", "/run/secrets/db".
func isNameOrPath(value string) bool {
	for _, prefix := range [...]string{"./", "../", "~/", "http://", "https://", "file:", "arn:"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	if value[0] == '/' {
		return !looksRandom(value)
	}
	if !all(value, isDotted) || some(value, isDigit) {
		return false
	}
	return classify(value) != plainName || (isConstantName(value) && strings.Contains(value, "_"))
}

// isCommonWord accepts the types, constants and message words that follow "password:".
func isCommonWord(value string) bool {
	const common = " string str text bytes byte char varchar int integer number bool boolean any unknown object void never" +
		" int32 int64 uint8 uint32 uint64 u8 u16 u32 u64 i32 i64 usize base64 utf8 utf-8 sha1 sha256 sha512 md5 argon2 argon2id pbkdf2 bcrypt" +
		" scram-sha-256 oauth2 true false yes no on off null nil none undefined required optional invalid missing empty incorrect wrong" +
		" expired hidden redacted value input include omit same-origin read write inherit pass prompt" +
		" secretstr secretbytes securestring "
	return len(value) < 16 && strings.Contains(common, " "+strings.ToLower(value)+" ")
}
