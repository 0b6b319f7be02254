// Package platform holds what Windows and macOS do differently from Linux.
package platform

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Windows is set on Windows.
const Windows = runtime.GOOS == "windows"

// Path converts a path from a tool call or a command line to the system's own form. A path without a drive gets
// the drive of dir, which may be empty. A relative path stays relative. The result is "" if the location is unknown.
func Path(dir, path string) string {
	if !Windows {
		return path
	}
	return windowsPath(filepath.VolumeName(dir), os.TempDir(), path)
}

func windowsPath(volume, temp, path string) string {
	fromGitBash := strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//")
	path = strings.ReplaceAll(path, "/", `\`)
	if strings.HasPrefix(path, `\\?\`) || strings.HasPrefix(path, `\\.\`) {
		if path = path[4:]; len(path) > 4 && strings.EqualFold(path[:4], `UNC\`) {
			path = `\` + path[3:]
		} else if !hasDrive(path) {
			return "" // a device or a pipe
		}
	}
	switch {
	case fromGitBash:
		return gitBashPath(temp, path)
	case hasDrive(path) && !strings.HasPrefix(path[2:], `\`):
		return "" // C:file is relative to that drive's own current folder
	case hasDrive(path):
		return strings.ToUpper(path[:2]) + plainName(path[2:])
	case strings.HasPrefix(path, `\`) && !strings.HasPrefix(path, `\\`):
		if volume == "" {
			return ""
		}
		return volume + plainName(path)
	}
	return plainName(path)
}

// gitBashPath knows the mounts that every Git Bash has: the drives and /tmp.
func gitBashPath(temp, path string) string {
	mount, rest, _ := strings.Cut(strings.TrimPrefix(path[1:], `cygdrive\`), `\`)
	switch {
	case mount == "tmp":
		return temp + `\` + plainName(rest)
	case len(mount) == 1 && hasDrive(mount+":"):
		return strings.ToUpper(mount) + `:\` + plainName(rest)
	}
	return ""
}

func hasDrive(path string) bool {
	return len(path) >= 2 && path[1] == ':' && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z'
}

// plainName drops what Windows ignores in the last name, a final dot or space,
// and the stream of "file:stream".
func plainName(path string) string {
	start := strings.LastIndexByte(path, '\\') + 1
	name, _, _ := strings.Cut(path[start:], ":")
	if trimmed := strings.TrimRight(name, ". "); trimmed != "" {
		name = trimmed
	}
	return path[:start] + name
}

// IsNull reports whether a path names Windows' null device, as NUL does in every folder.
func IsNull(path string) bool {
	return Windows && strings.EqualFold(path[strings.LastIndexAny(path, `/\`)+1:], "nul")
}

// SQLiteURI names a database file, ready for "?" and options.
func SQLiteURI(path string) string {
	location := url.URL{Path: filepath.ToSlash(path)}
	if strings.HasPrefix(location.Path, "//") {
		return "file://" + location.EscapedPath() // else the server of a network share reads as a host
	}
	return "file:" + location.EscapedPath()
}
