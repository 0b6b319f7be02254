// Gentables writes the embedded tables of .NET's names from the reference packs of
// the SDK at DOTNET_ROOT, which must have one version of each. Run it through go generate.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/csharp/assembly"
)

// A slice is the namespaces of a pack from one name up to another. Packs are cut
// up to keep each file under a megabyte.
type slice struct{ output, pack, from, to string }

func main() {
	const core, web, end = "Microsoft.NETCore.App.Ref", "Microsoft.AspNetCore.App.Ref", "\xff"
	for _, s := range []slice{
		{"core1", core, "", "System.Net.Sockets"},
		{"core2", core, "System.Net.Sockets", "System.Runtime.Intrinsics.X"},
		{"core3", core, "System.Runtime.Intrinsics.X", end},
		{"web", web, "", end},
	} {
		if err := write(s); err != nil {
			fmt.Fprintln(os.Stderr, "gentables:", err)
			os.Exit(1)
		}
	}
}

func write(s slice) error {
	folders, _ := filepath.Glob(filepath.Join(os.Getenv("DOTNET_ROOT"), "packs", s.pack, "*", "ref", "net*"))
	if len(folders) != 1 {
		return errors.New("DOTNET_ROOT must name an SDK with exactly one version of " + s.pack)
	}
	paths, _ := filepath.Glob(filepath.Join(folders[0], "*.dll"))
	table := assembly.Table{Keep: func(namespace string) bool { return s.from <= namespace && namespace < s.to }}
	for _, path := range paths {
		if err := table.Add(path); err != nil {
			return err
		}
	}
	return textfile.Write(filepath.Join("tables", s.output+".table"), []byte(table.String()), 0o644)
}
