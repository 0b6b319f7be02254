package platform

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
)

func TestWindowsPaths(t *testing.T) {
	for path, want := range map[string]string{
		`C:\shop\a.js`:            `C:\shop\a.js`,
		`c:/shop/a.js`:            `C:\shop\a.js`,
		`\\?\c:\shop\a.js`:        `C:\shop\a.js`,
		`//./C:/shop`:             `C:\shop`,
		`\\?\UNC\files\team\a.js`: `\\files\team\a.js`,
		`//files/team/a.js`:       `\\files\team\a.js`,
		`/c/shop/a.js`:            `C:\shop\a.js`,
		`/c`:                      `C:\`,
		`/cygdrive/e/shop`:        `E:\shop`,
		`/tmp/out.log`:            `T:\Temp\out.log`,
		`\shop\a.js`:              `D:\shop\a.js`,
		`src/a.js`:                `src\a.js`,
		`..`:                      `..`,
		`src\.`:                   `src\.`,
		`C:\shop\.env. `:          `C:\shop\.env`,
		`C:\shop\.env::$DATA`:     `C:\shop\.env`,
		`/usr/bin/env`:            ``,
		`/`:                       ``,
		`C:a.js`:                  ``,
		`\\.\pipe\a`:              ``,
		``:                        ``,
	} {
		if got := windowsPath("D:", `T:\Temp`, path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestSQLiteURIs(t *testing.T) {
	for path, want := range map[string]string{
		"/home/a b/#1?.db":  "file:/home/a%20b/%231%3F.db",
		"C:/Users/100%.db":  "file:C:/Users/100%25.db",
		"//files/team/a.db": "file:////files/team/a.db",
	} {
		if got := SQLiteURI(path); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAppleStubsAreKnownByTheMissingTools(t *testing.T) {
	t.Setenv("DEVELOPER_DIR", "")
	root := testenv.Tree(t, nil)
	if !isAppleStub(root, "/usr/bin/python3") || isAppleStub(root, "/opt/homebrew/bin/python3") || isAppleStub(root, "/usr/bin/ruby") {
		t.Error("without the tools, only Apple's own python3 is a stub")
	}
	testenv.Write(t, root, "Library/Developer/CommandLineTools/usr/bin/git", "")
	if isAppleStub(root, "/usr/bin/python3") {
		t.Error("with the tools it is none")
	}
}

func TestWindowsCommands(t *testing.T) {
	for program, want := range map[string]string{
		`C:\Users\zoe\bin\chainguard.exe`:     `C:/Users/zoe/bin/chainguard.exe`,
		`C:\Users\Zoë O'Doe\chainguard.exe`:   `C:/Users/"Zoë O'Doe"/chainguard.exe`,
		`C:\Users\R&D (old)\x\chainguard.exe`: `C:/Users/"R&D (old)"/x/chainguard.exe`,
	} {
		if got, ok := WindowsCommand(program); got != want || !ok {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if _, ok := WindowsCommand(`C:\Users\a$b\chainguard.exe`); ok {
		t.Error("two of the shells expand $b")
	}
}

func TestRenameWaitsForAReader(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"old": "old", "new": "new"})
	reader, err := Open(filepath.Join(root, "old"))
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(5*time.Millisecond, func() { reader.Close() })
	if err := Rename(filepath.Join(root, "new"), reader.Name()); err != nil {
		t.Fatal(err)
	}
	if content, _ := os.ReadFile(reader.Name()); string(content) != "new" {
		t.Errorf("got %q", content)
	}
}
