package target

import (
	"net/url"
	"strings"
	"testing"

	"chainguard/internal/base/dotenv"
	"chainguard/internal/base/testenv"
)

// Any text is read as a file and as a URL without harm, and as a password it arrives whole and is never shown.
func FuzzTarget(f *testing.F) {
	testenv.Seed(f, "export A='x\ny'\nDB_DATABASE=\"${A:-b}\\\"\" # c\nDB_PORT=5432\n", "jdbc:mysql://u:p#?@[::1]:3306/db?ssl-mode=required", "sqlite:///./a.db?x", "p@ss/w?rd%")
	f.Fuzz(func(t *testing.T, text string) {
		values := map[string]string{"DB_CONNECTION": "pgsql"}
		dotenv.Parse(text, values)
		for _, read := range []func() (Target, error){func() (Target, error) { return fromValues(values) }, func() (Target, error) { return parseURL(text) }} {
			got, err := read()
			if err == nil {
				got, err = got.completed("/project")
			}
			if err == nil && (got.Engine == "" || got.Database == "" || got.Port < 0 || got.Port > 65535) {
				t.Errorf("read as %#v", got)
			}
		}
		password := "hunter2" + text
		got, err := parseURL("postgres://" + url.UserPassword("app", password).String() + "@localhost:5432/shop")
		if err != nil || got.Password != password || got.Host != "localhost" || got.Database != "shop" {
			t.Errorf("escaped, it reads as %#v, %v", got, err)
		}
		got, err = parseURL("postgres://app:" + password + "@localhost:5432/shop")
		if (err != nil && strings.Contains(err.Error(), "hunter2")) || (err == nil && strings.Contains(got.String(), "hunter2")) {
			t.Errorf("the password shows: %v, %v", got, err)
		}
		if dotenv.Parse("P='"+password+"'\nQ=1", values); !strings.Contains(text, "'") && (values["P"] != password || values["Q"] != "1") {
			t.Errorf("quoted, it reads as %q", values)
		}
	})
}
