// Describe prints Rust's standard library as rows for code.FromTable. It reads
// rustup's rust-docs component, where macros are already expanded. Run it through
// go generate.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"chainguard/internal/lang/code"
)

var (
	release  = regexp.MustCompile(`data-channel="([\d.]+)"`)
	item     = regexp.MustCompile(`<dt[^>]*><a class="(\w+)" href="([^"]+)" title="\w+ [\w:]*::(\w+)"`)
	reexport = regexp.MustCompile(`<dt(?:[^>]* id="reexport\.(\w+))?[^>]*><code>pub use [^<]*(?:<a class="(\w+)" href="([^"]+)")?`)
)

// unlisted are modules whose names depend on the target, or are too many and unstable.
var unlisted = map[string]bool{"arch": true, "intrinsics": true, "simd": true}

type describer struct {
	html    string
	printed map[string]bool
}

func main() {
	sysroot, err := exec.Command("rustc", "--print", "sysroot").Output()
	if err != nil {
		log.Fatalf("asking rustc for its folder: %v", err)
	}
	d := describer{filepath.Join(strings.TrimSpace(string(sysroot)), "share", "doc", "rust", "html"), map[string]bool{}}
	version := release.FindStringSubmatch(d.read("std/index.html"))
	if version == nil {
		log.Fatal("the documentation is not that of a stable release")
	}
	d.print("/", code.Def{Name: "std", Kind: code.Module, Value: code.Name(version[1])})
	for _, crate := range []string{"std", "core", "alloc"} {
		d.module(crate, "/std/")
	}
	// These are stable and in use, but left out of the documentation.
	d.print("/std/collections/", code.Def{Name: "Bound", Kind: code.Import, Value: target("std/ops", "enum.Bound.html")})
	d.print("/std/vec/", code.Def{Name: "from_elem", Kind: code.Function})
}

func (d describer) read(page string) string {
	text, err := os.ReadFile(filepath.Join(d.html, filepath.FromSlash(page)))
	if err != nil {
		log.Fatalf("%v; run: rustup component add rust-docs", err)
	}
	return string(text)
}

// print writes a row unless an earlier crate had the same, and reports whether it did.
func (d describer) print(owner string, def code.Def) bool {
	var bases, flags string
	for _, base := range def.Bases {
		bases += base.String() + " "
	}
	if def.Flags != 0 {
		flags = fmt.Sprint(def.Flags)
	}
	key := fmt.Sprint(owner, def.Name, " ", def.Kind)
	switch def.Kind {
	case code.Method:
		key += def.Type.String() // several impls may have a method of one name
	case code.Import:
		key += def.Value.String()
	}
	if d.printed[key] {
		return false
	}
	d.printed[key] = true
	row := strings.Join([]string{owner, def.Name, string(def.Kind), flags, "", def.Type.String(), bases, def.Value.String()}, "\t")
	fmt.Println(strings.TrimRight(row, "\t?"))
	return true
}

func (d describer) module(dir, owner string) {
	page := d.read(dir + "/index.html")
	for _, match := range item.FindAllStringSubmatch(page, -1) {
		d.item(owner, match[1], match[3], path.Join(dir, match[2]))
	}
	if owner == "/std/primitive/" {
		return
	}
	for _, match := range reexport.FindAllStringSubmatch(page, -1) {
		def := code.Def{Name: match[1], Kind: code.Import}
		switch match[2] {
		case "macro", "derive", "attr":
			def.Name, def.Kind = def.Name+"!", code.Function
		case "fn", "constant":
			def.Kind = code.Constant
		default:
			def.Value = target(dir, match[3])
		}
		if match[1] == "" {
			def.Name = code.Wildcard
		}
		d.print(owner, def)
	}
}

func (d describer) item(owner, class, name, page string) {
	switch class {
	case "mod":
		def := code.Def{Name: name, Kind: code.Module}
		if unlisted[name] || name == "os" || (strings.HasPrefix(owner, "/std/os/") && name != "prelude") {
			def.Flags = code.Open
		}
		if d.print(owner, def); !unlisted[name] {
			d.module(path.Dir(page), owner+name+"/")
		}
	case "struct", "union", "enum", "trait":
		d.typePage(owner, class, name, page)
	case "fn":
		d.print(owner, code.Def{Name: name, Kind: code.Function, Type: result(path.Dir(page), declaration(d.read(page)))})
	case "type":
		_, aliased, _ := strings.Cut(declaration(d.read(page)), " = ")
		d.print(owner, code.Def{Name: name, Kind: code.Alias, Value: typeAt(path.Dir(page), aliased)})
	case "macro", "derive", "attr":
		d.print(owner, code.Def{Name: name + "!", Kind: code.Function})
	case "traitalias":
		d.print(owner, code.Def{Name: name, Kind: code.Trait})
	case "constant", "static":
		d.print(owner, code.Def{Name: name, Kind: code.Constant})
	}
	if class == "mod" && name == "primitive" && path.Dir(page) == "std/primitive" {
		for _, match := range primitive.FindAllStringSubmatch(d.read("std/index.html"), -1) {
			if !nameless[match[1]] {
				d.typePage(owner+name+"/", "struct", match[1], "std/primitive."+match[1]+".html")
			}
		}
	}
}
