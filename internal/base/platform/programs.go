package platform

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// IsStub reports whether a program only offers to install the real one. macOS has
// such stubs until the developer tools are there, and each run opens a dialog.
func IsStub(program string) bool {
	return runtime.GOOS == "darwin" && isAppleStub("/", program)
}

func isAppleStub(root, program string) bool {
	name, inSystem := strings.CutPrefix(program, "/usr/bin/")
	if !inSystem || !slices.Contains([]string{"git", "python3", "pip3", "cc", "gcc", "clang", "make"}, name) {
		return false
	}
	tools := []string{"/var/db/xcode_select_link", "/Library/Developer/CommandLineTools", "/Applications/Xcode.app/Contents/Developer"}
	if chosen := os.Getenv("DEVELOPER_DIR"); chosen != "" {
		tools = append(tools, chosen)
	}
	return !slices.ContainsFunc(tools, func(folder string) bool {
		_, err := os.Stat(filepath.Join(root, folder, "usr", "bin", "git"))
		return err == nil
	})
}

// IsBatch reports whether Windows runs a program through cmd.exe, which cuts its
// arguments at the first line break and interprets the rest.
func IsBatch(program string) bool {
	extension := strings.ToLower(filepath.Ext(program))
	return Windows && (extension == ".cmd" || extension == ".bat")
}

// WindowsCommand quotes a program's path so that PowerShell, cmd and Git Bash all
// run it. The quotes go around single names: PowerShell takes a line that starts
// with one for a string. It returns false if no quoting works in all three.
func WindowsCommand(program string) (string, bool) {
	names := strings.Split(strings.ReplaceAll(program, `\`, "/"), "/")
	for i, name := range names {
		if strings.ContainsAny(name, " &'(),;=@#^[]{}‘’") {
			names[i] = `"` + name + `"`
		}
	}
	return strings.Join(names, "/"), !strings.ContainsAny(program, "$`%!“”")
}
