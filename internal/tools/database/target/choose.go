package target

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project"
	"chainguard/internal/task/approval"
)

// A Choice is the parameters of the connect tool. The zero value means the
// saved connection, or else that of .env.
type Choice struct {
	Host     string `json:"host" doc:"Or a socket path"`
	Port     int    `json:"port"`
	User     string `json:"user"`
	Password string `json:"password"`
	Database string `json:"database" doc:"Name, SQLite file or URL"`
	Type     string `json:"db_type" oneof:"mysql postgres sqlite"`
	Remember bool   `json:"remember" default:"true"`
	FromEnv  bool   `json:"from_env"`
	TLS      string `json:"tls" doc:"An sslmode"`
	CA       string `json:"tls_ca"`
}

// Resolve returns the chosen database. It has a password only if the choice or
// .env gives one for that very account.
func (c Choice) Resolve(p *project.Project) (Target, error) {
	t, err := c.base(p)
	if err != nil {
		return Target{}, err
	}
	account := t.Account()
	known := t.Password
	t.Host = cmp.Or(c.Host, t.Host)
	t.Port = cmp.Or(c.Port, t.Port)
	t.User = cmp.Or(c.User, t.User)
	t.TLS = cmp.Or(c.TLS, t.TLS)
	t.CA = cmp.Or(c.CA, t.CA)
	if t, err = t.completed(p.Start); err != nil {
		return Target{}, err
	}
	if t.Account() != account && !c.isURL() {
		known = ""
	}
	t.Password = cmp.Or(c.Password, known)
	return t, nil
}

func (c Choice) isURL() bool {
	scheme, _, found := strings.Cut(strings.TrimPrefix(c.Database, "jdbc:"), ":")
	_, err := engineNamed(scheme)
	return !c.FromEnv && ((found && err == nil) || strings.Contains(c.Database, "://"))
}

func (c Choice) base(p *project.Project) (Target, error) {
	switch {
	case c.FromEnv:
		return FromEnv(p.Tree.Root)
	case c.isURL():
		return parseURL(c.Database)
	case c.Database != "":
		usual := "mysql"
		if extension := filepath.Ext(c.Database); extension == ".db" || strings.HasPrefix(extension, ".sqlite") {
			usual = "sqlite"
		}
		engine, err := engineNamed(cmp.Or(c.Type, usual))
		return Target{Engine: engine, Database: c.Database}, err
	}
	saved, err := LoadSaved(p.Tree.StateDir)
	t := saved.Target
	if errors.Is(err, fs.ErrNotExist) {
		t, err = FromEnv(p.Tree.Root)
	}
	if err == nil && c.Type != "" && c.Type != string(t.Engine) {
		err = fmt.Errorf("the known database is %s; name the %s database that you mean", t, c.Type)
	}
	return t, err
}

// Requests is what the user must approve. A choice that will be refused needs nothing.
func (c Choice) Requests(p *project.Project) []approval.Request {
	t, err := c.Resolve(p)
	if err != nil {
		return nil
	}
	return t.Requests()
}

// Saved is a project's remembered connection. Its password is kept elsewhere.
type Saved struct {
	Target

	// PasswordIn is where, or "" if none is kept.
	PasswordIn string `json:"password_in,omitempty"`
}

// LoadSaved returns an error that wraps fs.ErrNotExist if nothing is saved.
func LoadSaved(stateDir string) (Saved, error) {
	var saved Saved
	text, err := textfile.Read(dbschema.ConnectionPath(stateDir), 1<<20)
	if err == nil && json.Unmarshal(text, &saved) != nil {
		err = fmt.Errorf("%s is damaged; `chainguard db forget` removes it", dbschema.ConnectionPath(stateDir))
	}
	return saved, err
}
