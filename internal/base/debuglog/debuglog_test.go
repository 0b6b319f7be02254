package debuglog

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func logTo(t *testing.T) (path string, read func() string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "debug.log")
	t.Setenv(Variable, path)
	return path, func() string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
}

func TestEachEntryIsOneRedactedLine(t *testing.T) {
	_, read := logTo(t)
	token := "ghp_" + strings.Repeat("aB3x", 9)
	Log("event", "command", "echo one\necho "+token, "agent", "", "count", 3)
	Error("saving", errors.New("rejected "+token))
	Error("saving", nil)
	Panic("parsing", []string{token})
	Panic("parsing", nil)
	text := read()
	if strings.Count(text, "\n") != 3 || strings.Contains(text, "aB3x") || strings.Contains(text, "agent=") {
		t.Errorf("got %s", text)
	}
	for _, want := range []string{"msg=event", "count=3", `while=saving error="rejected `, "msg=panic", "debuglog_test.go"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}

func TestAnExistingFileIsKeptAndMadePrivate(t *testing.T) {
	path, read := logTo(t)
	if err := os.WriteFile(path, []byte("earlier\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	Log("later")
	if text := read(); !strings.HasPrefix(text, "earlier\n") || !strings.Contains(text, "msg=later") {
		t.Errorf("got %s", text)
	}
	if info, err := os.Stat(path); err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != 0o600) {
		t.Errorf("%v, %v", info, err)
	}
}

func TestParallelWritersKeepTheirLinesWhole(t *testing.T) {
	_, read := logTo(t)
	value := strings.Repeat("word-", 700)
	var writers sync.WaitGroup
	for range 50 {
		writers.Go(func() { Log("long", "value", value) })
	}
	writers.Wait()
	if whole := strings.Count(read(), "msg=long program="); whole != 50 || strings.Count(read(), "value="+value+"\n") != 50 {
		t.Errorf("%d lines begin as they should", whole)
	}
}

func TestNothingIsWrittenWithoutAnAbsolutePath(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, value := range []string{"", "1", "debug.log"} {
		t.Setenv(Variable, value)
		Log("event")
	}
	if entries, err := os.ReadDir("."); err != nil || len(entries) > 0 {
		t.Errorf("%v, %v", entries, err)
	}
}
