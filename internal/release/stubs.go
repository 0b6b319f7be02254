package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The libraries that Go's standard library asks for on macOS and zig does not bring.
var stubs = map[string]string{
	"/usr/lib/libresolv.9.dylib": "libresolv.tbd",
	"/System/Library/Frameworks/CoreFoundation.framework/Versions/A/CoreFoundation": "CoreFoundation.framework/CoreFoundation.tbd",
	"/System/Library/Frameworks/Security.framework/Versions/A/Security":             "Security.framework/Security.tbd",
}

const stubFormat = `--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '%s'
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ %s ]
...
`

var dynamicImport = regexp.MustCompile(`(?m)^//go:cgo_import_dynamic \S+ (\S+) "(.+)"`)

// writeStubs lets zig link for macOS without Apple's SDK. The symbols are read
// from Go's source, so that they follow its version.
func writeStubs(goroot, into string) error {
	symbols := map[string][]string{}
	for _, folder := range []string{"crypto/x509", "internal/syscall/unix"} {
		err := filepath.WalkDir(filepath.Join(goroot, "src", folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" {
				return err
			}
			source, err := os.ReadFile(path)
			for _, match := range dynamicImport.FindAllStringSubmatch(string(source), -1) {
				symbols[match[2]] = append(symbols[match[2]], "_"+match[1])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	for library, name := range stubs {
		if len(symbols[library]) == 0 {
			return fmt.Errorf("the Go in %s imports nothing from %s; internal/release/stubs.go needs an update", goroot, library)
		}
		slices.Sort(symbols[library])
		text := fmt.Appendf(nil, stubFormat, library, strings.Join(slices.Compact(symbols[library]), ", "))
		if err := write(filepath.Join(into, name), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
