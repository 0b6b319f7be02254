package redact

import (
	"path"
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
		if isCredentialStem(strings.TrimSuffix(name, ext), ext) {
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
	return ext == ".json" && (strings.HasSuffix(stem, "credentials") || strings.HasSuffix(stem, ".tfvars") ||
		strings.Contains(stem, "firebase-adminsdk") ||
		words.HasAnyPrefix(stem, "client_secret", "service-account", "service_account", "serviceaccount"))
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
