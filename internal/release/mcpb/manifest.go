package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"text/template"

	"chainguard/internal/base/version"
	"chainguard/internal/tools/desktop"
)

// The setting has an empty default because, with none, its placeholder would reach the server as text.
// The program starts through a shell because Claude Desktop may drop its executable bit as it unpacks the bundle.
//
//go:embed manifest.json
var manifestTemplate string

// manifestFor returns a platform's manifest, and where it expects the program.
func manifestFor(goos, goarch string) (manifest []byte, entryPoint string, err error) {
	platform := map[string]string{"linux": "linux", "darwin": "darwin", "windows": "win32"}[goos]
	if platform == "" || (goarch != "amd64" && goarch != "arm64") {
		return nil, "", fmt.Errorf("no bundle for %s/%s: -os is linux, darwin or windows, and -arch is amd64 or arm64", goos, goarch)
	}
	if entryPoint = "server/chainguard"; goos == "windows" {
		entryPoint += ".exe"
	}
	var text bytes.Buffer
	err = template.Must(template.New("manifest").Option("missingkey=error").Parse(manifestTemplate)).Execute(&text, map[string]string{
		"Version": version.Number, "OS": goos, "Arch": goarch, "Platform": platform, "EntryPoint": entryPoint,
		"ProjectVariable": desktop.ProjectVariable})
	return text.Bytes(), entryPoint, err
}
