package target

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/dbschema"
)

// ErrUnknown is the error for a project in which no database is known.
var ErrUnknown = errors.New("no database is known: none is saved, and .env has neither DATABASE_URL nor DB_CONNECTION. " +
	"Name one to chainguard_db_connect or, to keep the password from the model, run `chainguard db connect URL` in a terminal")

// FromEnv returns the database of the project's .env, overlaid by .env.local.
func FromEnv(root string) (Target, error) {
	values := map[string]string{}
	for _, name := range []string{".env", ".env.local"} {
		text, err := textfile.Read(filepath.Join(root, name), 1<<20)
		// A Python environment is often a folder named .env.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, textfile.ErrNotRegular) {
			return Target{}, err
		}
		parseEnv(string(text), values)
	}
	t, err := fromValues(values)
	if errors.Is(err, ErrUnknown) {
		return t, err
	}
	if err == nil {
		t, err = t.completed(baseFolder(root, t))
	}
	if err != nil {
		return Target{}, fmt.Errorf(".env: %w", err)
	}
	return t, nil
}

// baseFolder is what a SQLite path is relative to: Prisma and Laravel have their own.
func baseFolder(root string, t Target) string {
	for _, folder := range []string{"", "prisma", "database"} {
		if t.Engine == dbschema.SQLite && textfile.IsFile(filepath.Join(root, folder, t.Database)) {
			return filepath.Join(root, folder)
		}
	}
	return root
}

func fromValues(values map[string]string) (Target, error) {
	if address := cmp.Or(values["DATABASE_URL"], values["DB_URL"]); address != "" {
		return parseURL(address)
	}
	name := cmp.Or(values["DB_DATABASE"], values["DB_NAME"])
	if values["DB_CONNECTION"] == "" && name == "" {
		return Target{}, ErrUnknown
	}
	usual := "mysql"
	if values["DB_PORT"] == "5432" {
		usual = "postgres"
	}
	engine, err := engineNamed(cmp.Or(values["DB_CONNECTION"], usual))
	if engine == dbschema.SQLite {
		name = cmp.Or(name, "database/database.sqlite")
	}
	port, portErr := parsePort(values["DB_PORT"])
	t := Target{Engine: engine, Host: cmp.Or(values["DB_SOCKET"], values["DB_HOST"]), Port: port, Database: name,
		User: cmp.Or(values["DB_USERNAME"], values["DB_USER"]), Password: values["DB_PASSWORD"],
		TLS: values["DB_SSLMODE"], CA: values["MYSQL_ATTR_SSL_CA"]}
	if t.Password == "null" { // Laravel's word for none
		t.Password = ""
	}
	return t, errors.Join(err, portErr)
}

// parseEnv adds a file's variables to values. The libraries for this compile
// patterns at start-up, which a hook cannot afford. The process's own
// environment is never expanded, so a file cannot send it anywhere.
func parseEnv(text string, values map[string]string) {
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		name, value, assigns := strings.Cut(line, "=")
		name, value = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "export ")), strings.TrimLeft(value, " \t")
		switch {
		case !assigns || strings.HasPrefix(name, "#"):
		case strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'"):
			if inside, after, closed := unquote(text[len(line)-len(value):]); closed {
				if values[name] = inside; value[0] == '"' {
					values[name] = expand(inside, values)
				}
				_, rest, _ = strings.Cut(after, "\n")
			}
		default:
			value, _, _ = strings.Cut(strings.ReplaceAll(line[strings.IndexByte(line, '=')+1:], "\t#", " #"), " #")
			values[name] = expand(strings.TrimSpace(value), values)
		}
		text = rest
	}
}

func unquote(text string) (inside, after string, closed bool) {
	var value strings.Builder
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return value.String(), text[i+1:], true
		}
		if text[0] == '"' && text[i] == '\\' && i+1 < len(text) && strings.IndexByte(`"\$`, text[i+1]) >= 0 {
			i++
		}
		value.WriteByte(text[i])
	}
	return "", "", false
}

// expand replaces ${NAME} and ${NAME:-default}. A bare $ is common in passwords, and stays.
func expand(text string, values map[string]string) string {
	var result strings.Builder
	for result.Len() < 1<<16 {
		before, rest, _ := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			break
		}
		name, fallback, _ := strings.Cut(inside, ":-")
		result.WriteString(before + cmp.Or(values[name], fallback))
		text = after
	}
	return result.String() + text
}
