// Release does the steps of a release that goreleaser cannot. It runs in the checkout.
//
//	release prepare [TAG]   stages what goes into the bundles beside the programs
//	release narrow          prints .goreleaser.yaml cut down to this machine and its own C compiler
//	release list URL        records where the archives in dist/ are published
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"chainguard/internal/base/version"
)

// staging is outside dist/, which goreleaser wants empty.
const staging = ".tools/release"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch command := strings.Join(args[:min(1, len(args))], ""); {
	case command == "prepare" && len(args) <= 2:
		if len(args) == 2 && args[1] != "v"+version.Number {
			return fmt.Errorf("the tag is %s, but internal/base/version says %s", args[1], version.Number)
		}
		return prepare()
	case command == "narrow" && len(args) == 1:
		return narrow(os.Stdout, ".goreleaser.yaml", runtime.GOOS+"_"+runtime.GOARCH)
	case command == "list" && len(args) == 2:
		return list(".", args[1])
	}
	return errors.New("usage: release prepare [TAG] | narrow | list URL")
}

func prepare() error {
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	goroot, err := output(exec.Command("go", "env", "GOROOT"))
	if err != nil {
		return err
	}
	for _, system := range []string{"linux", "darwin", "windows"} {
		bundle := filepath.Join(staging, system)
		if err := stage(".", bundle, system); err != nil {
			return err
		}
		text, err := notices(goroot, system)
		if err != nil {
			return err
		}
		if err := write(filepath.Join(bundle, "THIRD-PARTY-NOTICES"), text, 0o644); err != nil {
			return err
		}
	}
	return writeStubs(goroot, filepath.Join(staging, "stubs"))
}

func output(command *exec.Cmd) (string, error) {
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", command, err)
	}
	return strings.TrimSpace(string(out)), nil
}

func write(path string, content []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, mode)
}
