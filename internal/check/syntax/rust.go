package syntax

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/workspace"
)

func rustFeatures() []syntaxFeature {
	return []syntaxFeature{
		{version{1, 77}, `\bcr?#*"`},
		{version{1, 82}, `&raw (const|mut)\b|\bunsafe extern\b|\bsafe (fn|static)\b|\buse<|#\[unsafe\(`},
		{version{1, 85}, `\basync (move )?\|`},
	}
}

func parseRust(src *source) (*problem, error) {
	channel := rustChannel(src)
	rustfmt := findRustfmt(src.Workspace, channel)
	if rustfmt == "" {
		return hint(src, src.text, rustFeatures())
	}
	editions, minVersion := crateOf(src)
	var found *problem
	for _, edition := range editions {
		rejection, answered, err := rustfmtProblem(src, rustfmt, edition, src.text)
		switch {
		case err != nil || (answered && rejection == nil):
			return nil, err
		case found == nil:
			found = rejection
		}
	}
	if found == nil {
		return hint(src, src.text, rustFeatures())
	}
	// A file for include! holds an expression, not items.
	if strings.HasPrefix(found.message, "expected item") || strings.HasPrefix(found.message, "expected one of `!` or `::`") {
		wrapped := slices.Concat([]byte("const _: () = (\n"), src.text, []byte("\n);"))
		if rejection, answered, err := rustfmtProblem(src, rustfmt, editions[0], wrapped); err != nil || (answered && rejection == nil) {
			return nil, err
		}
	}
	return found, allowForRustVersion(src, found, rustfmt, channel, minVersion)
}

func allowForRustVersion(src *source, found *problem, rustfmt, channel string, minVersion version) error {
	// rustfmt's version does not give the language version, so ask the compiler next to it.
	var banner programResult
	if rustc := programIn(src.Workspace, filepath.Dir(rustfmt), "rustc"); rustc != "" {
		var err error
		if banner, err = runProgram(src.Workspace, nil, rustc, "-V"); err != nil {
			return err
		}
	}
	if pin := versionIn(channel); pin.major == 1 && minVersion.before(pin) {
		minVersion = pin
	}
	switch used := versionIn(string(banner.stdout)); {
	case !used.known() && minVersion.known():
		found.markUncertain("the version of rustfmt is unknown")
	case used.before(minVersion):
		found.markUncertain(mismatch("Rust", used, minVersion))
	case !bytes.Contains(banner.stdout, []byte("nightly")) &&
		(strings.HasPrefix(channel, "nightly") || bytes.Contains(src.text, []byte("#![feature("))):
		found.markUncertain("checked as stable Rust, but the project uses nightly")
	}
	if strings.Contains("/"+src.Path, "/tests/ui/") {
		found.markUncertain("compiler tests may be broken on purpose")
	}
	return nil
}

// rustfmtProblem gives rustfmt standard input, from which it follows no "mod" and writes no file.
func rustfmtProblem(src *source, rustfmt, edition string, text []byte) (found *problem, answered bool, err error) {
	// With this first line it parses and does not format, which takes far longer. A "#!" line would no longer be the first.
	if bytes.HasPrefix(text, []byte("#!/")) {
		text = slices.Concat([]byte("//"), text)
	}
	text = slices.Concat([]byte("#![rustfmt::skip]\n"), text)
	answer, err := runProgram(src.Workspace, text, rustfmt, "--edition", edition, "--color", "never")
	if err != nil || answer.ok {
		return nil, answer.ok, err
	}
	parts := regexp.MustCompile(`(?m)^error(?:\[E\d+\])?: (.*)\n *--> <?stdin>?:(\d+):(\d+)`).FindSubmatch(answer.stderr)
	if parts == nil {
		// An internal error comes from formatting, so the file did parse.
		return nil, bytes.Contains(answer.stderr, []byte("error[internal]")), nil
	}
	found = &problem{message: string(parts[1])}
	found.line, _ = strconv.Atoi(string(parts[2]))
	found.line--
	found.column, _ = strconv.Atoi(string(parts[3]))
	return found, true, nil
}

// crateOf returns the editions that the file may be written in, and the crate's rust-version.
func crateOf(src *source) (editions []string, minVersion version) {
	type settings struct {
		Edition     any // a string, or {ws = true}
		RustVersion any `toml:"rust-version"`
	}
	var crate *settings
	for text := range src.manifests("Cargo.toml") {
		var cargo struct {
			Package   *settings
			Workspace struct{ Package settings }
		}
		if manifest.DecodeTOML(text, &cargo) != nil {
			break
		}
		if crate == nil {
			if crate = cargo.Package; crate == nil {
				break
			}
			if crate.Edition == nil {
				crate.Edition = "2015"
			}
			if bytes.Count(text, []byte("\nedition")) > 1 {
				crate.Edition = nil // a target has an edition of its own
			}
		}
		inherit(&crate.Edition, cargo.Workspace.Package.Edition)
		inherit(&crate.RustVersion, cargo.Workspace.Package.RustVersion)
	}
	editions = []string{"2021", "2024", "2015"}
	if crate == nil {
		return editions, minVersion
	}
	if edition, ok := crate.Edition.(string); ok {
		editions = []string{edition}
	}
	minimum, _ := crate.RustVersion.(string)
	return editions, versionIn(minimum)
}

func inherit(own *any, shared any) {
	if _, asks := (*own).(map[string]any); asks && shared != nil {
		*own = shared
	}
}

// rustChannel returns the toolchain that the project names. It only ever selects among installed ones.
func rustChannel(src *source) string {
	return cmp.Or(manifest.RustChannel(src.nearest("rust-toolchain.toml")), manifest.RustChannel(src.nearest("rust-toolchain")))
}

// findRustfmt bypasses rustup's proxy, which would download toolchains and obey the project's files.
func findRustfmt(w *workspace.Workspace, channel string) string {
	for _, folder := range searchPath(w) {
		rustfmt := programIn(w, folder, "rustfmt")
		if rustfmt == "" {
			continue
		}
		if !strings.HasPrefix(filepath.Base(rustfmt), "rustup") && programIn(w, filepath.Dir(rustfmt), "rustup") == "" {
			return rustfmt
		}
		home, _ := os.UserHomeDir() // without one, the other places remain
		for _, rustup := range []string{os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"),
			filepath.Join(folder, "..", "..", ".rustup")} {
			if rustfmt := toolchainRustfmt(w, rustup, channel); rustfmt != "" {
				return rustfmt
			}
		}
	}
	return ""
}

// toolchainRustfmt prefers the project's channel, then the user's default, then any toolchain.
func toolchainRustfmt(w *workspace.Workspace, rustup, channel string) string {
	if !filepath.IsAbs(rustup) {
		return ""
	}
	toolchains := children(filepath.Join(rustup, "toolchains"))
	preferred := []string{channel, setting(readManifest(rustup, "settings.toml"), "default_toolchain")}
	for _, prefix := range append(slices.DeleteFunc(preferred, func(name string) bool { return name == "" }), "") {
		for _, toolchain := range slices.Backward(toolchains) {
			if !strings.HasPrefix(filepath.Base(toolchain), prefix) {
				continue
			}
			if rustfmt := programIn(w, filepath.Join(toolchain, "bin"), "rustfmt"); rustfmt != "" {
				return rustfmt
			}
		}
	}
	return ""
}
