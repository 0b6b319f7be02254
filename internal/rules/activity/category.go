package activity

import (
	"path"
	"strings"
)

// fileCategory names the tool that a file belongs to, or "".
func fileCategory(file string) string {
	file = strings.ToLower(file)
	name := path.Base(file)
	extension := path.Ext(file)
	isYAML := extension == ".yml" || extension == ".yaml"
	switch {
	case extension == ".tf", extension == ".tfvars", extension == ".tofu", strings.HasSuffix(name, ".tf.json"), name == "terragrunt.hcl":
		return "terraform"
	case extension == ".sql":
		return "sql"
	case extension == ".bicep", extension == ".bicepparam", strings.HasPrefix(name, "azuredeploy."):
		return "azure"
	case extension == ".dokuwiki", extension == ".txt" && strings.Contains("/"+file, "/data/pages/"):
		return "dokuwiki"
	case isYAML && strings.HasPrefix(name, "mkdocs."):
		return "mkdocs"
	case name == "dockerfile", name == "containerfile", extension == ".dockerfile", extension == ".dockerignore",
		strings.HasPrefix(name, "dockerfile.") && !isProse(name),
		isYAML && (strings.HasPrefix(name, "docker-compose") || strings.HasPrefix(name, "compose.")):
		return "docker"
	}
	return ""
}

// programCategory names the tool that a program belongs to.
func programCategory(program string) string {
	switch program {
	case "az", "azd", "bicep":
		return "azure"
	case "tofu", "terragrunt":
		return "terraform"
	case "podman", "docker-compose":
		return "docker"
	case "psql", "mysql", "mariadb", "sqlite3", "sqlcmd":
		return "sql"
	}
	return program
}
