package embed

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"chainguard/internal/memory/embed/download"
)

// This release of Microsoft's npm package is used because it supports Intel Macs, which
// later ones dropped, and lacks the telemetry uploader of later ones.
const (
	runtimeVersion = "1.23.2"
	runtimeSize    = 97134627
	runtimeSHA512  = "3814ec1b45bc75d05539e555572721a55052f3b03d615e6c6b6849ea5734db94" +
		"fdecb7be278bfef8fc120b85c5b350bad925b235da1fd0c8782af9d982db786b"
)

func libraryName(goos string) string {
	switch goos {
	case "windows":
		return "onnxruntime.dll"
	case "darwin":
		return "libonnxruntime." + runtimeVersion + ".dylib"
	default:
		return "libonnxruntime.so.1"
	}
}

// libraryInPackage returns where the npm package keeps a platform's library.
func libraryInPackage(goos, goarch string) (string, error) {
	system := map[string]string{"linux": "linux", "darwin": "darwin", "windows": "win32"}[goos]
	arch := map[string]string{"amd64": "x64", "arm64": "arm64"}[goarch]
	if system == "" || arch == "" {
		return "", fmt.Errorf("there is no download for %s/%s: name a folder that holds the library", goos, goarch)
	}
	return path.Join("package/bin/napi-v6", system, arch, libraryName(goos)), nil
}

func (s *setup) downloadRuntime(ctx context.Context, to string) error {
	member, err := libraryInPackage(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return err
	}
	registry, err := npmRegistry()
	if err != nil {
		return err
	}
	name := "onnxruntime-node-" + runtimeVersion + ".tgz"
	archive, err := s.fetch(ctx, name, download.File{
		URL: registry + "/onnxruntime-node/-/" + name, Size: runtimeSize, NewHash: sha512.New, Sum: runtimeSHA512,
	})
	if err != nil {
		return err
	}
	s.progress(Progress{Step: "unpacking " + name})
	return create(to, func(w io.Writer) error { return extract(w, archive, member) })
}

func extract(to io.Writer, archive, member string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if err != nil {
			return fmt.Errorf("looking for %s in the package: %w", member, err)
		}
		if header.Name == member {
			_, err := io.Copy(to, entries)
			return err
		}
	}
}

// copyRuntime copies the library from a folder, whatever version is in its file name.
func copyRuntime(from, to string) error {
	if _, err := os.Stat(from); err != nil {
		return err
	}
	for _, dir := range []string{from, filepath.Join(from, "lib")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if file := filepath.Join(dir, entry.Name()); isLibraryName(entry.Name()) && isFile(file) {
				return copyFile(file, to)
			}
		}
	}
	return fmt.Errorf("%s contains no library such as %s", from, libraryName(runtime.GOOS))
}

func isLibraryName(name string) bool {
	return name == "onnxruntime.dll" || strings.HasPrefix(name, "libonnxruntime.so") ||
		(strings.HasPrefix(name, "libonnxruntime.") && strings.HasSuffix(name, ".dylib"))
}
