package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"chainguard/internal/base/version"
)

const (
	releaseList    = "hooks/release.txt"
	catalogue      = ".claude-plugin/marketplace.json"
	windowsEntry   = "chainguard-windows"
	windowsArchive = "chainguard_windows_amd64.zip"
)

var checksumLine = regexp.MustCompile(`(?m)^([0-9a-f]{64})  (chainguard_(\w+)\.(?:tar\.gz|zip))$`)

// list writes the addresses and checksums by which a git install finds the release.
func list(checkout, base string) error {
	if address, err := url.Parse(base); err != nil || address.Host == "" || strings.ContainsAny(base, " \t\n") {
		return fmt.Errorf("%q is not the address of a folder of downloads", base)
	}
	checksums, err := os.ReadFile(filepath.Join(checkout, "dist", "checksums.txt"))
	if err != nil {
		return err
	}
	var lines []byte
	var windows error
	for _, match := range checksumLine.FindAllStringSubmatch(string(checksums), -1) {
		sum := match[1]
		name := match[2]
		platform := match[3]
		address := strings.TrimSuffix(base, "/") + "/" + name
		if name == windowsArchive {
			windows = listWindows(checkout, address, sum)
		} else if strings.HasSuffix(name, ".tar.gz") {
			lines = fmt.Appendf(lines, "%s %s %s %s\n", version.Number, platform, sum, address)
		}
	}
	if len(lines) == 0 {
		return errors.New("dist/checksums.txt names no archive")
	}
	header := []byte("# VERSION PLATFORM SHA-256 ADDRESS, written by the release workflow.\n")
	return errors.Join(windows, write(filepath.Join(checkout, releaseList), append(header, lines...), 0o644))
}

// A manifest cannot vary by platform, so Windows has a catalogue entry of its
// own. Tools and skills keep their names, which come from the manifest.
func listWindows(checkout, address, sum string) error {
	text, err := os.ReadFile(filepath.Join(checkout, catalogue))
	if err != nil {
		return err
	}
	if text, err = withoutWindowsEntry(text); err != nil {
		return err
	}
	text, err = sjson.SetBytes(text, "plugins.-1", map[string]any{
		"name":        windowsEntry,
		"version":     version.Number,
		"description": "Chainguard for Windows. Install it instead of chainguard.",
		"category":    gjson.GetBytes(text, "plugins.0.category").Str,
		"source":      map[string]string{"source": "archive", "url": address, "sha256": sum},
	})
	if err != nil {
		return err
	}
	text = pretty.Pretty(text)
	return errors.Join(write(filepath.Join(checkout, catalogue), text, 0o644),
		write(filepath.Join(checkout, "marketplace.json"), text, 0o644))
}

func withoutWindowsEntry(text []byte) ([]byte, error) {
	for i, entry := range gjson.GetBytes(text, "plugins").Array() {
		if entry.Get("name").Str == windowsEntry {
			return sjson.DeleteBytes(text, fmt.Sprintf("plugins.%d", i))
		}
	}
	return text, nil
}
