package redact

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

// SecretFile reports whether a file, given by a slash-separated path, is of a
// kind that exists to hold secrets. Such a file should not be copied or indexed at all.
func SecretFile(file string) bool {
	file = "/" + strings.ToLower(file)
	for _, backup := range [...]string{"~", ".bak", ".backup", ".old", ".orig"} {
		file = strings.TrimSuffix(file, backup)
	}
	dir, name := path.Split(file)
	if isTemplate(name) {
		return false
	}
	switch name {
	case ".env", ".envrc", ".flaskenv", ".dev.vars", ".npmrc", ".netrc", "_netrc", ".pypirc", ".pgpass", "pgpass.conf", ".my.cnf",
		".mylogin.cnf", ".htpasswd", ".git-credentials", ".dockercfg", ".s3cfg", ".boto", ".vault-token", ".vault_pass",
		".terraformrc", "credentials.tfrc.json", "kubeconfig", "auth.json", ".secrets", "wp-config.php":
		return true
	}
	ext := path.Ext(name)
	switch ext {
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".keytab", ".kdbx", ".ovpn", ".tfvars",
		".tfstate", ".kubeconfig", ".secret":
		return true
	case ".pub", ".md", ".go", ".js", ".mjs", ".cjs", ".ts", ".py", ".rs", ".cs":
		return false
	case "", ".json", ".yaml", ".yml", ".toml", ".ini", ".xml", ".csv", ".txt", ".properties":
		if isCredentialStem(strings.TrimSuffix(name, ext), ext) || inSecretsFolder(dir, ext) {
			return true
		}
	}
	if words.HasAnyPrefix(name, ".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519") {
		return true
	}
	for _, place := range [...]string{"/.docker/config.json", "/.kube/config", "/gh/hosts.yml"} {
		if strings.HasSuffix(file, place) {
			return true
		}
	}
	return strings.Contains(dir, "/.gnupg/") || (strings.HasSuffix(dir, "/.ssh/") && name != "config" && name != "known_hosts")
}

func isCredentialStem(stem, ext string) bool {
	stem = strings.TrimPrefix(stem, ".")
	if stem == "credentials" || stem == "secrets" || stem == "secret" || strings.HasPrefix(stem, "secrets.") {
		return true
	}
	if parts := nameParts(stem); (ext == ".txt" || ext == ".csv") && len(parts) > 0 && namesSecret(parts[len(parts)-1]) {
		return !strings.HasPrefix(stem, "requirements")
	}
	return ext == ".json" && (stem == "token" || strings.HasSuffix(stem, "credentials") || strings.HasSuffix(stem, ".tfvars") ||
		strings.Contains(stem, "firebase-adminsdk") ||
		words.HasAnyPrefix(stem, "client_secret", "service-account", "service_account", "serviceaccount"))
}

// inSecretsFolder leaves out structured files. A package named secrets has those too, so their content decides.
func inSecretsFolder(dir, ext string) bool {
	folder := strings.TrimPrefix(path.Base(dir), ".")
	return (ext == "" || ext == ".txt") && (folder == "secrets" || folder == "secret" || folder == "credentials")
}

// SecretContent reports whether a file exists to hold secrets, judging by its name and its text.
// Source code never does: a secret in it is redacted, and the rest is used.
func SecretContent(file, text string) bool {
	if SecretFile(file) {
		return true
	}
	if !MayHoldSecrets(file) || strings.HasPrefix(text, "#!") {
		return false
	}
	if isKeyStore(text) {
		return true
	}
	if word := strings.TrimSpace(text); len(word) >= 16 && all(word, isToken) && isGenerated(word) {
		return true // a file with nothing but a token
	}
	folder, name := path.Split(strings.ToLower(file))
	if !slices.ContainsFunc(nameParts(name), namesSecret) && !words.ContainsAny(path.Base(folder), "secret", "credential") {
		return false
	}
	fields := strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !isToken(byte(r)) })
	if path.Ext(name) == ".md" && len(fields) > 200 {
		return false // a manual about passwords, not a list of them
	}
	return slices.ContainsFunc(fields, isGenerated) || len(In(text)) > 0
}

// MayHoldSecrets reports whether a file is data or notes, for which [SecretContent] looks at the text.
func MayHoldSecrets(file string) bool {
	name := strings.ToLower(path.Base(file))
	switch strings.TrimPrefix(path.Ext(name), name) { // a name such as .token has no extension
	case "", ".txt", ".md", ".csv", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".xml", ".properties", ".asc":
		return !isTemplate(name)
	}
	return false
}

// isKeyStore recognises a private key, a Kubernetes Secret and a kubeconfig.
func isKeyStore(text string) bool {
	if strings.Contains(text, "PRIVATE KEY") && Text(text) != text {
		return true
	}
	if !strings.Contains(text, "apiVersion") {
		return false
	}
	settings := map[string]bool{}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n,{}", r) }) {
		line, _, _ = strings.Cut(line, "#")
		name, value, _ := strings.Cut(line, ":")
		const around = " \t\r-\"'"
		settings[strings.Trim(name, around)+":"+strings.Trim(value, around)] = true
	}
	return (settings["kind:Secret"] && (settings["data:"] || settings["stringData:"])) || (settings["kind:Config"] && settings["users:"])
}

func isTemplate(name string) bool {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		switch part {
		case "example", "sample", "template", "tmpl", "tpl", "dist":
			// example.com.key is a real key.
			ext := path.Ext(name)
			return ext != ".key" && ext != ".pem"
		}
	}
	return false
}
