// Command mcpb packs the server for one platform as a Claude Desktop extension.
// Run it from the root of the checkout.
package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"time"

	"chainguard/internal/base/textfile"
)

// An order says what to pack, and where to write the bundle.
type order struct{ os, arch, program, license, notices, output string }

func main() {
	var o order
	flag.StringVar(&o.os, "os", "", "the program's GOOS")
	flag.StringVar(&o.arch, "arch", "", "the program's GOARCH")
	flag.StringVar(&o.program, "program", "", "the chainguard executable")
	flag.StringVar(&o.license, "license", "LICENSE", "Chainguard's licence")
	flag.StringVar(&o.notices, "notices", "", "the third-party notices")
	flag.StringVar(&o.output, "o", "", "the .mcpb file to write")
	flag.Parse()
	if err := o.pack(); err != nil {
		fmt.Fprintln(os.Stderr, "mcpb:", err)
		os.Exit(1)
	}
}

func (o order) pack() error {
	if o.os == "" || o.arch == "" || o.program == "" || o.notices == "" || o.output == "" {
		return errors.New("-os, -arch, -program, -notices and -o are all required")
	}
	manifest, entryPoint, err := manifestFor(o.os, o.arch)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	err = errors.Join(
		add(archive, "manifest.json", 0o644, manifest),
		addFile(archive, "LICENSE", 0o644, o.license),
		addFile(archive, "THIRD-PARTY-NOTICES.txt", 0o644, o.notices),
		addFile(archive, entryPoint, 0o755, o.program),
		archive.Close(),
	)
	if err != nil {
		return err
	}
	return textfile.Write(o.output, packed.Bytes(), 0o644)
}

func addFile(archive *zip.Writer, name string, mode fs.FileMode, source string) error {
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return add(archive, name, mode, content)
}

// add takes neither time nor mode from the disk, so that equal input gives an equal bundle.
func add(archive *zip.Writer, name string, mode fs.FileMode, content []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(mode)
	entry, err := archive.CreateHeader(header)
	if err == nil {
		_, err = entry.Write(content)
	}
	return err
}
