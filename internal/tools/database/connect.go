// Package database reads the schema and sample rows of live databases, and
// keeps their passwords. It runs only its own queries. No hook links it.
package database

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/tools/database/target"
)

// errRejected is wrapped by the error for a password that the server rejected.
var errRejected = errors.New("the server rejected the user or password")

// errNoTLS is wrapped by the error for a server that cannot encrypt a connection that requires it.
var errNoTLS = errors.New("the server does not offer TLS")

// A reader is a transaction that the engine keeps read-only.
type reader struct {
	ctx context.Context
	tx  *sql.Tx
}

// read connects for as long as use takes, and at most for limit.
func read(ctx context.Context, t target.Target, limit time.Duration, use func(*reader) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer func() { err = explain(ctx, t, limit, err) }()
	db, err := open(t)
	if err != nil {
		return err
	}
	defer db.Close()
	options := &sql.TxOptions{ReadOnly: true}
	if t.Engine == dbschema.Postgres {
		options.Isolation = sql.LevelRepeatableRead // the catalogue queries see one moment
	}
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it changed nothing
	// The server must time out too. MySQL and MariaDB each reject the other's setting, so those errors are ignored.
	switch t.Engine {
	case dbschema.Postgres:
		_, _ = tx.ExecContext(ctx, fmt.Sprintf("SET LOCAL statement_timeout = %d", limit.Milliseconds()))
	case dbschema.MySQL:
		var version string
		if err := tx.QueryRowContext(ctx, "SELECT VERSION()").Scan(&version); err != nil {
			return err
		}
		if err := requireVersion(version); err != nil {
			return err
		}
		// A DDL statement would end the transaction and then run, so the whole session is made read-only.
		if _, err := tx.ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY"); err != nil {
			return err
		}
		_, _ = tx.ExecContext(ctx, fmt.Sprintf("SET SESSION max_statement_time = %f", limit.Seconds()))
		_, _ = tx.ExecContext(ctx, fmt.Sprintf("SET SESSION max_execution_time = %d", limit.Milliseconds()))
	}
	return use(&reader{ctx, tx})
}

// each calls row with the text of every row's values. NULL is "".
func (r *reader) each(query string, row func(values []string), args ...any) error {
	return r.eachNullable(query, func(cells []sql.NullString) {
		values := make([]string, len(cells))
		for i, cell := range cells {
			values[i] = cell.String
		}
		row(values)
	}, args...)
}

func (r *reader) eachNullable(query string, row func([]sql.NullString), args ...any) error {
	rows, err := r.tx.QueryContext(r.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	cells := make([]sql.NullString, len(names))
	into := make([]any, len(names))
	for i := range cells {
		into[i] = &cells[i]
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(into...); err == nil {
			row(cells)
		}
	}
	return errors.Join(err, rows.Err())
}

// explain names the cause, and drops the driver's error, which may hold the password.
func explain(ctx context.Context, t target.Target, limit time.Duration, err error) error {
	var fromMySQL *mysql.MySQLError
	var fromPostgres *pgconn.PgError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &fromMySQL) && fromMySQL.Number == 1045, errors.As(err, &fromPostgres) && fromPostgres.Code == "28P01":
		return fmt.Errorf("%s: %w", t, errRejected)
	// pgx has no error value for this. Where TLS is only preferred, it reports the refusal beside the real cause.
	case errors.Is(err, mysql.ErrNoTLS), t.TLS != "prefer" && strings.Contains(err.Error(), "server refused TLS connection"):
		return fmt.Errorf("%s: %w", t, errNoTLS)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s: no answer within %s; db.timeout_seconds sets the limit", t, limit)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, mysql.ErrInvalidConn), errors.Is(err, driver.ErrBadConn):
		return fmt.Errorf("%s: the connection was lost; the server may have stopped", t)
	}
	text := strings.Join(strings.Fields(err.Error()), " ")
	if t.Password != "" {
		text = strings.ReplaceAll(text, t.Password, "[redacted]")
	}
	return fmt.Errorf("%s: %s", t, text)
}

func open(t target.Target) (*sql.DB, error) {
	if t.Engine == dbschema.SQLite {
		return openSQLite(t.Database)
	}
	encryption, err := tlsConfig(t)
	if err != nil {
		return nil, err
	}
	if t.Engine == dbschema.Postgres {
		return openPostgres(t, encryption)
	}
	config := mysql.NewConfig()
	config.Net = "tcp"
	config.Addr = t.Address()
	config.User = t.User
	config.Passwd = t.Password
	config.DBName = t.Database
	config.TLS = encryption
	config.AllowFallbackToPlaintext = t.TLS == "prefer"
	config.Logger = &mysql.NopLogger{}
	if t.IsSocket() {
		config.Net = "unix"
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func openPostgres(t target.Target, encryption *tls.Config) (*sql.DB, error) {
	config, err := pgx.ParseConfig("sslmode=disable port=" + strconv.Itoa(t.Port))
	if err != nil {
		return nil, err
	}
	// Nothing that PG* variables or .pgpass gave may choose the host or reach it.
	config.Host = t.Host
	config.User = t.User
	config.Password = t.Password
	config.Database = t.Database
	config.TLSConfig = encryption
	config.Fallbacks = nil
	config.ValidateConnect = nil
	config.RuntimeParams = map[string]string{"application_name": "chainguard", "client_encoding": "UTF8"}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // poolers keep no prepared statements
	if encryption != nil && t.TLS == "prefer" {
		config.Fallbacks = []*pgconn.FallbackConfig{{Host: t.Host, Port: config.Port}}
	}
	return stdlib.OpenDB(*config), nil
}

func openSQLite(path string) (*sql.DB, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("there is no such file")
	}
	return sql.Open("sqlite", platform.SQLiteURI(path)+"?mode=ro&_pragma=query_only(1)&_pragma=busy_timeout(2000)")
}

// tlsConfig gives both engines the meaning that libpq gives to each mode.
func tlsConfig(t target.Target) (*tls.Config, error) {
	if t.TLS == "disable" || t.IsSocket() {
		return nil, nil
	}
	config := &tls.Config{ServerName: t.Host, InsecureSkipVerify: t.TLS != "verify-full"}
	if t.CA != "" {
		authorities, err := textfile.Read(t.CA, 8<<20)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.Join(fmt.Errorf("no certificate could be read from %s", t.CA), err)
		}
	}
	if t.Cert != "" {
		pair, err := tls.LoadX509KeyPair(t.Cert, t.Key)
		if err != nil {
			return nil, fmt.Errorf("the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if t.TLS == "verify-ca" {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	return config, nil
}
