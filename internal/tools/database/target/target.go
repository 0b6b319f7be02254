// Package target says which database is meant, and whether a user must approve
// it. It links no driver, because the hook that asks the user needs it too.
package target

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project"
	"chainguard/internal/task/approval"
)

// A Target is a database and how to connect to it.
type Target struct {
	Engine dbschema.Engine `json:"engine"`

	// Host is a name, an address or the path of a Unix socket.
	Host string `json:"host,omitempty"`
	Port int    `json:"port,omitempty"`
	User string `json:"user,omitempty"`

	// Database is a name or, for SQLite, an absolute path.
	Database string `json:"database"`

	// TLS is one of PostgreSQL's sslmode words; the others are paths.
	TLS  string `json:"tls,omitempty"`
	CA   string `json:"tls_ca,omitempty"`
	Cert string `json:"tls_cert,omitempty"`
	Key  string `json:"tls_key,omitempty"`

	Password string `json:"-"`
}

// IsSocket reports whether Host is a path.
func (t Target) IsSocket() bool { return strings.HasPrefix(t.Host, "/") }

// Address is the host with its port, or the socket.
func (t Target) Address() string {
	if t.IsSocket() && t.Engine == dbschema.MySQL {
		return t.Host
	}
	return net.JoinHostPort(t.Host, strconv.Itoa(t.Port))
}

// String never holds the password.
func (t Target) String() string {
	if t.Engine == dbschema.SQLite {
		return "sqlite " + t.Database
	}
	return fmt.Sprintf("%s %s at %s as %s", t.Engine, t.Database, t.Address(), t.User)
}

// Account is all that must stay the same for a known password to be sent.
func (t Target) Account() string {
	return fmt.Sprintf("%q", []string{string(t.Engine), t.Address(), t.User, t.TLS, t.CA})
}

func (t Target) isLocal() bool {
	address, _ := netip.ParseAddr(t.Host)
	return t.Engine == dbschema.SQLite || t.IsSocket() || t.Host == "localhost" || address.IsLoopback()
}

// Secured returns the target as it may be connected to. Another host needs TLS, whatever the agent or a saved
// connection says, unless the user's config names the host or their .env disables TLS for that very account.
func (t Target) Secured(p *project.Project) Target {
	if t.isLocal() || (t.TLS != "prefer" && t.TLS != "disable") {
		return t
	}
	named := func(entry string) bool {
		return strings.EqualFold(entry, t.Host) || strings.EqualFold(entry, t.Address())
	}
	if slices.ContainsFunc(p.Config.Trust.UnencryptedDatabases, named) {
		return t
	}
	if env, err := FromEnv(p.Tree.Root); err == nil && env.TLS == "disable" && env.Account() == t.Account() {
		return t
	}
	t.TLS = "require"
	return t
}

// Requests is what the user must approve before a connection is made.
func (t Target) Requests() []approval.Request {
	if t.isLocal() {
		return nil
	}
	return []approval.Request{{Kind: "database", Subject: t.Address(), Content: string(t.Engine), Lasting: true,
		Question: fmt.Sprintf("Let Chainguard connect to the %s server at %s? The agent can then read its schema and sample rows.",
			t.Engine, t.Address())}}
}

func engineNamed(name string) (dbschema.Engine, error) {
	name, _, _ = strings.Cut(strings.ToLower(name), "+") // SQLAlchemy adds the driver
	switch name {
	case "mysql", "mysql2", "mariadb":
		return dbschema.MySQL, nil
	case "postgres", "postgresql", "pgsql", "postgis":
		return dbschema.Postgres, nil
	case "sqlite", "sqlite3", "file":
		return dbschema.SQLite, nil
	}
	return "", errors.New("the kind of database must be mysql, postgres or sqlite")
}

// completed fills in the defaults, and makes paths absolute against dir.
func (t Target) completed(dir string) (Target, error) {
	if t.Database == "" {
		return t, errors.New("name the database or, for SQLite, its file")
	}
	if t.Engine == dbschema.SQLite {
		return Target{Engine: t.Engine, Database: project.Absolute(dir, t.Database)}, nil
	}
	if t.Host = strings.Trim(cmp.Or(t.Host, "localhost"), "[]"); !t.IsSocket() {
		t.Host = strings.ToLower(t.Host)
	}
	if folder, port, found := strings.Cut(t.Host, "/.s.PGSQL."); found {
		t.Host = folder
		t.Port, _ = strconv.Atoi(port)
	}
	_, notAddress := netip.ParseAddr(t.Host)
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	}
	if strings.Contains(t.Host, ",") || (!t.IsSocket() && notAddress != nil && strings.ContainsFunc(t.Host, odd)) {
		return t, errors.New("the host must be one name, address or socket path, without a port or user")
	}
	if t.Port < 0 || t.Port > 65535 {
		return t, errors.New("the port must be between 1 and 65535")
	}
	if t.Engine == dbschema.Postgres {
		t.Port = cmp.Or(t.Port, 5432)
		t.User = cmp.Or(t.User, "postgres")
	}
	t.Port = cmp.Or(t.Port, 3306)
	t.User = cmp.Or(t.User, "root")
	for _, file := range []*string{&t.CA, &t.Cert, &t.Key} {
		if *file != "" {
			*file = project.Absolute(dir, *file)
		}
	}
	var err error
	t.TLS, err = tlsMode(t.TLS, t.CA != "")
	return t, err
}

// tlsMode also reads MySQL's words, and those of its drivers.
func tlsMode(word string, hasCA bool) (string, error) {
	switch word = strings.ReplaceAll(strings.ToLower(word), "_", "-"); word {
	case "":
		if hasCA {
			return "verify-full", nil
		}
		return "prefer", nil
	case "disable", "disabled", "false":
		return "disable", nil
	case "prefer", "preferred", "allow":
		return "prefer", nil
	case "require", "required", "skip-verify", "no-verify", "accept-invalid-certs":
		if hasCA {
			return "verify-ca", nil
		}
		return "require", nil
	case "verify-ca":
		return word, nil
	case "verify-full", "verify-identity", "true", "strict":
		return "verify-full", nil
	}
	return "", errors.New("the TLS mode must be disable, prefer, require, verify-ca or verify-full")
}

// parseURL's errors never quote the URL, which holds the password.
func parseURL(text string) (Target, error) {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(text, "jdbc:"), ":")
	engine, err := engineNamed(scheme)
	if err != nil {
		return Target{}, err
	}
	if engine == dbschema.SQLite {
		return Target{Engine: engine, Database: sqlitePath(rest)}, nil
	}
	// Users leave # and other special characters in passwords unescaped.
	rest = strings.TrimPrefix(rest, "//")
	credentials := ""
	beforeQuery := rest
	if mark := strings.LastIndex(rest, "?"); mark >= 0 && endsInDatabase(rest[:mark]) && strings.Contains(rest[mark:], "=") {
		beforeQuery = rest[:mark]
	}
	if at := strings.LastIndex(beforeQuery, "@"); at >= 0 {
		credentials = rest[:at]
		rest = rest[at+1:]
	}
	location, err := url.Parse("db://" + rest)
	if err != nil {
		return Target{}, errors.New("the URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	query := location.Query()
	option := func(names ...string) (value string) {
		for _, name := range names {
			value = cmp.Or(value, query.Get(name))
		}
		return value
	}
	user, password, _ := strings.Cut(credentials, ":")
	t := Target{Engine: engine, Host: cmp.Or(option("host", "socket", "unix_socket"), location.Hostname()),
		User: cmp.Or(unescaped(user), option("user")), Password: cmp.Or(unescaped(password), option("password")),
		Database: strings.TrimPrefix(location.Path, "/"), TLS: option("sslmode", "ssl-mode", "ssl_mode", "tls", "sslaccept", "ssl"),
		CA: option("sslrootcert", "ssl-ca", "ssl_ca"), Cert: option("sslcert", "ssl-cert", "ssl_cert"),
		Key: option("sslkey", "ssl-key", "ssl_key")}
	t.Port, err = parsePort(cmp.Or(location.Port(), option("port")))
	return t, err
}

// endsInDatabase distinguishes HOST:PORT/DATABASE from USER:PASS/WORD, which must not be shown as a host.
func endsInDatabase(text string) bool {
	address, _, found := strings.Cut(text[strings.LastIndex(text, "@")+1:], "/")
	if strings.HasPrefix(address, "[") {
		_, address, _ = strings.Cut(address, "]")
	}
	_, port, _ := strings.Cut(address, ":")
	return found && strings.Trim(port, "0123456789") == ""
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func parsePort(text string) (int, error) {
	port, err := strconv.Atoi(cmp.Or(text, "0"))
	if err != nil {
		return 0, errors.New("the port must be a number")
	}
	return port, nil
}

// sqlitePath reads what follows the scheme. Tools disagree on whether three
// slashes start an absolute path, so the path is taken as absolute only if that file exists.
func sqlitePath(rest string) string {
	rest, _, _ = strings.Cut(rest, "?")
	rest = unescaped(strings.ReplaceAll(rest, "%kernel.project_dir%", "."))
	if relative, found := strings.CutPrefix(rest, "///"); found && !textfile.IsFile("/"+relative) {
		return filepath.FromSlash(relative)
	}
	return filepath.FromSlash(strings.TrimPrefix(rest, "//"))
}
