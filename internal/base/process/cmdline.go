package process

import (
	"regexp"
	"strings"
	"sync"
)

var (
	singleQuoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^'"%]*'`) })
	firstWords   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|(^|&&|\|\|)\s*(cd\s+)?[\w.][\w./-]*`) })
)

// forCmd rewrites what cmd.exe would misread in a simple sh line: single quotes,
// and the slashes in a program's path, which it takes for options.
func forCmd(line string) string {
	line = singleQuoted().ReplaceAllStringFunc(line, func(quoted string) string { return `"` + quoted[1:len(quoted)-1] + `"` })
	return firstWords().ReplaceAllStringFunc(line, func(start string) string {
		if start[0] == '"' {
			return start
		}
		return strings.ReplaceAll(start, "/", `\`)
	})
}
