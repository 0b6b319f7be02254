//go:build unix

package database

import (
	"database/sql"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/tools/database/target"
)

// A server is an engine that the test started, with a database named shop.
type server struct {
	// owner may do anything, and app may read and write shop.
	owner, app target.Target
	db         *sql.DB
	stop       func()
}

const appPassword = "p@ss/w#rd-41x"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *server) run(t *testing.T, script string) {
	t.Helper()
	for statement := range strings.SplitSeq(strings.TrimSpace(script), ";\n") {
		if _, err := s.db.Exec(statement); err != nil {
			t.Fatalf("%.200s: %v", statement, err)
		}
	}
}

// serverProgram also looks where Debian keeps servers, which is off the PATH.
func serverProgram(t *testing.T, name string) string {
	testenv.Slow(t, "starts a database server")
	for _, folder := range []string{"/usr/lib/postgresql/*/bin", "/usr/sbin"} {
		if found, _ := filepath.Glob(filepath.Join(folder, name)); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	return testenv.Need(t, name)
}

// A sandbox is a folder, and the user who runs a server in it. Neither engine runs as root.
type sandbox struct {
	dir  string
	user *syscall.Credential
}

func newSandbox(t *testing.T) sandbox {
	box := sandbox{dir: must(os.MkdirTemp("/tmp", "db"))} //nolint:usetesting // a socket's path must be short, and another user must reach it
	t.Cleanup(func() { _ = os.RemoveAll(box.dir) })
	if os.Getuid() == 0 {
		nobody := must(user.Lookup("nobody"))
		uid := must(strconv.Atoi(nobody.Uid))
		gid := must(strconv.Atoi(nobody.Gid))
		box.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(box.dir, uid, gid); err != nil {
			t.Fatal(err)
		}
	}
	return box
}

func (b sandbox) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = b.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "TMPDIR=" + b.dir}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: b.user}
	return command
}

func freePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func start(t *testing.T, engine dbschema.Engine) *server {
	if engine == dbschema.SQLite {
		file := target.Target{Engine: engine, Database: filepath.Join(t.TempDir(), "my shöp?.db")}
		s := &server{owner: file, app: file, db: must(sql.Open("sqlite", "file:"+strings.ReplaceAll(file.Database, "?", "%3F")+"?_pragma=synchronous(0)"))}
		t.Cleanup(func() { _ = s.db.Close() })
		return s
	}
	box := newSandbox(t)
	port := freePort()
	data := filepath.Join(box.dir, "data")
	s := &server{app: target.Target{Engine: engine, Host: "127.0.0.1", Port: port, User: "app", Password: appPassword, Database: "shop", TLS: "prefer"}}
	if engine == dbschema.Postgres {
		s.owner = target.Target{Engine: engine, Host: box.dir, Port: port, User: "postgres", Database: "postgres"}
		s.launch(t, syscall.SIGQUIT,
			box.command(serverProgram(t, "initdb"), "-D", data, "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync", "--auth-local=trust", "--auth-host=scram-sha-256"),
			box.command(serverProgram(t, "postgres"), "-D", data, "-F", "-k", box.dir, "-h", "127.0.0.1", "-p", strconv.Itoa(port)))
		s.run(t, "CREATE USER app PASSWORD '"+appPassword+"' IN ROLE pg_read_all_data, pg_write_all_data")
	} else {
		s.owner = target.Target{Engine: engine, Host: filepath.Join(box.dir, "socket"), User: "root", Database: "mysql"}
		options := []string{"--no-defaults", "--datadir=" + data, "--skip-name-resolve", "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--debug-no-sync"}
		s.launch(t, syscall.SIGKILL,
			box.command(serverProgram(t, "mariadb-install-db"), append(options, "--auth-root-authentication-method=normal", "--skip-test-db")...),
			box.command(serverProgram(t, "mariadbd"), append(options, "--socket="+s.owner.Host, "--bind-address=127.0.0.1", "--port="+strconv.Itoa(port), "--character-set-server=utf8mb4")...))
		s.run(t, "GRANT ALL ON shop.* TO app IDENTIFIED BY '"+appPassword+"'")
	}
	s.run(t, "CREATE DATABASE shop")
	_ = s.db.Close()
	s.owner.Database = "shop"
	s.db = must(open(s.owner))
	return s
}

// launch waits on the server's own socket, so that a port lost to another program is never used.
func (s *server) launch(t *testing.T, quit syscall.Signal, install, serve *exec.Cmd) {
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", install, err, out)
	}
	var log strings.Builder
	serve.Stderr = &log
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	s.db = must(open(s.owner))
	s.stop = func() {
		_ = serve.Process.Signal(quit)
		_ = serve.Wait()
		_ = s.db.Close()
	}
	t.Cleanup(s.stop)
	for deadline := time.Now().Add(time.Minute); s.db.Ping() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.stop()
			t.Fatalf("the server did not start:\n%s", &log)
		}
	}
}
