package claudecode

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"
)

// outputLimit is how many characters of a command's output the client passes on by default. It drops the rest without a mark.
const outputLimit = 30_000

// reachesLimit reports whether the client may have dropped the end of an output. Of a failed
// command it also drops the middle, and says how much.
func reachesLimit(output string) bool {
	const slack = 100
	length := len(utf16.Encode([]rune(output)))
	if before, _, marked := strings.Cut(output, " characters truncated] ..."); marked {
		dropped, _ := strconv.Atoi(before[strings.LastIndexByte(before, '[')+1:])
		length += dropped
	}
	return length > outputLimit-slack && length < outputLimit+slack
}

// jobOutputFile finds the file in which the client collects a background job's output, or returns "".
// A hook is not given its path, which is TMP/claude-UID/PROJECT/SESSION/tasks/JOB.output.
func jobOutputFile(session, job string) string {
	if strings.ContainsAny(session+job, `*?[\/`) {
		return ""
	}
	// After /clear the folder may still be that of the earlier session.
	for _, folder := range []string{session, "*"} {
		for _, temp := range []string{os.Getenv("CLAUDE_CODE_TMPDIR"), os.TempDir(), "/tmp"} {
			found, _ := fs.Glob(os.DirFS(temp), clientFolder()+"/*/"+folder+"/tasks/"+job+".output")
			if len(found) > 0 {
				return filepath.Join(temp, found[0])
			}
		}
	}
	return ""
}

// clientFolder is a pattern for the user's own folder. Another user could plant a result in theirs.
func clientFolder() string {
	if uid := os.Getuid(); uid >= 0 {
		return "claude-" + strconv.Itoa(uid)
	}
	return "claude*"
}
