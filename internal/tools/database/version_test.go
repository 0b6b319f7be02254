package database

import (
	"fmt"
	"testing"
)

func TestOldServersAreRefusedByName(t *testing.T) {
	for version, want := range map[string]string{
		"5.7.44-log":                "the server is MySQL 5.7, and Chainguard needs MySQL 8.0 or later",
		"5.5.5-10.1.48-MariaDB":     "the server is MariaDB 10.1, and Chainguard needs MariaDB 10.2 or later",
		"8.0.11":                    "<nil>",
		"9.1.0":                     "<nil>",
		"10.11.6-MariaDB-0+deb12u1": "<nil>",
		"11.0.2-MariaDB":            "<nil>",
		"a proxy":                   "<nil>",
	} {
		if got := fmt.Sprint(requireVersion(version)); got != want {
			t.Errorf("%s: got %s, want %s", version, got, want)
		}
	}
}
