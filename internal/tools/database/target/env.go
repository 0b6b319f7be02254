package target

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/dotenv"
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
		dotenv.Parse(string(text), values)
	}
	t, err := fromValues(values)
	if errors.Is(err, ErrUnknown) {
		return t, err
	}
	if err == nil && strings.ContainsRune(t.User+t.Password+t.Database, utf8.RuneError) {
		err = errors.New("the database settings are not valid UTF-8; convert the file to UTF-8")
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
	defaultEngine := "mysql"
	if values["DB_PORT"] == "5432" {
		defaultEngine = "postgres"
	}
	engine, err := engineNamed(cmp.Or(values["DB_CONNECTION"], defaultEngine))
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
