//go:build unix

package project

import "testing"

func TestWhatCanBeNobodysProject(t *testing.T) {
	const system = "a system folder"
	getenv := func(name string) string { return map[string]string{"SystemRoot": "/c/Windows"}[name] }
	for _, c := range []struct {
		root         string
		isRepository bool
		want         string
	}{
		{"/", false, "the top of a drive"},
		{"/people/ada", true, "a home folder"},
		{"/people", false, system},
		{"/people", true, ""},
		{"/usr", false, system},
		{"/c/Windows/System32", false, system},
		{"/usr/src/app", false, ""},
		{"/people/ada/shop", false, ""},
		{"/people/adam", false, ""},
	} {
		if got := unfitKind(c.root, "/people/ada", c.isRepository, getenv); got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}
