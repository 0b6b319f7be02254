package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
)

// test/desktop has the official tool judge the bundle.

func orderIn(t *testing.T) order {
	t.Helper()
	dir := testenv.Tree(t, map[string]string{"program": "p", "license": "l", "notices": "n"})
	in := func(name string) string { return filepath.Join(dir, name) }
	return order{"darwin", "arm64", in("program"), in("license"), in("notices"), in("out/chainguard.mcpb")}
}

func TestEqualInputGivesAnEqualBundle(t *testing.T) {
	first, second := orderIn(t), orderIn(t)
	if err := errors.Join(os.Chmod(second.program, 0o700), os.Chtimes(second.program, time.Time{}, time.Unix(1e9, 0)), first.pack(), second.pack()); err != nil {
		t.Fatal(err)
	}
	one, _ := os.ReadFile(first.output)
	if other, _ := os.ReadFile(second.output); len(one) == 0 || !bytes.Equal(one, other) {
		t.Errorf("the bundles differ; they have %d and %d bytes", len(one), len(other))
	}
}

func TestABadOrderLeavesNoBundle(t *testing.T) {
	for want, spoil := range map[string]func(*order){
		"no bundle for plan9/arm64": func(o *order) { o.os = "plan9" },
		"are all required":          func(o *order) { o.notices = "" },
		"program-absent":            func(o *order) { o.program += "-absent" },
	} {
		o := orderIn(t)
		spoil(&o)
		err := o.pack()
		if _, absent := os.Stat(o.output); err == nil || !strings.Contains(err.Error(), want) || absent == nil {
			t.Errorf("got %v and %v, want %q and no file", err, absent, want)
		}
	}
}
