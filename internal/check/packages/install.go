package packages

import (
	"slices"
	"strings"

	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/shell"
)

// An installer describes the subcommands of a package manager that fetch packages.
type installer struct {
	ecosystem manifest.Ecosystem

	// adds are the subcommands whose operands are all packages. For those in runs, only
	// the first operand is. Each is a list separated by "|", in which "." means no subcommand.
	adds, runs string
}

func installerFor(program string) (installer, bool) {
	switch program {
	case "npm", "cnpm":
		return installer{manifest.Npm, "install|i|in|add|isntall|install-test|it", "exec|x"}, true
	case "pnpm":
		return installer{manifest.Npm, "add|install|i", "dlx"}, true
	case "yarn", "yarnpkg":
		return installer{manifest.Npm, "add|global add|workspace * add", "dlx"}, true
	case "bun":
		return installer{manifest.Npm, "add|a|install|i", "x"}, true
	case "deno":
		return installer{manifest.Npm, "add|install", ""}, true
	case "npx", "bunx", "pnpx":
		return installer{manifest.Npm, "expo install", "."}, true
	case "pip":
		return installer{manifest.PyPI, "install|download|wheel", ""}, true
	case "uv":
		return installer{manifest.PyPI, "add|pip install|tool install", "tool run"}, true
	case "uvx":
		return installer{manifest.PyPI, "", "."}, true
	case "pipx":
		return installer{manifest.PyPI, "install|inject", "run"}, true
	case "poetry", "pdm", "rye":
		return installer{manifest.PyPI, "add|self add", ""}, true
	case "pipenv":
		return installer{manifest.PyPI, "install", ""}, true
	case "composer":
		return installer{manifest.Composer, "require|req|r|global require", "create-project"}, true
	case "cargo":
		return installer{manifest.Cargo, "add|install|binstall", ""}, true
	case "go":
		return installer{manifest.Go, "get|install", "run"}, true
	case "dotnet":
		return installer{manifest.NuGet, "add package|add * package|package add|tool install", ""}, true
	case "nuget", "paket":
		return installer{manifest.NuGet, "install|add", ""}, true
	}
	return installer{}, false
}

// installs reports whether a command, or one that it launches, would fetch the package.
func installs(command []string, name string) bool {
	for layer := range (shell.Step{Args: command}).Layers(true) {
		if _, names := requestedBy(layer); slices.Contains(names, name) {
			return true
		}
	}
	return false
}

// requestedBy returns the registry packages that a step itself would fetch, not counting a command that it launches.
func requestedBy(step shell.Step) (manifest.Ecosystem, []string) {
	tool, known := installerFor(step.Program())
	if !known {
		return "", nil
	}
	args := shell.SyntaxOf(step.Program()).WithValues(tool.valueOptions(), tool.packageOptions()).Parse(step.Args[1:])
	var specs []string
	for _, arg := range args {
		if tool.ecosystem == manifest.Cargo && arg.Is("--path --git") {
			return "", nil
		}
		if arg.Is(tool.packageOptions()) {
			specs = append(specs, arg.Value)
		}
	}
	operands := shell.Operands(args)
	if rest, ok := afterSubcommand(operands, tool.adds); ok {
		specs = append(specs, rest...)
	} else if rest, ok := afterSubcommand(operands, tool.runs); ok && specs == nil {
		specs = rest[:min(1, len(rest))]
	} else if !ok && step.Program() != "uv" { // uv run fetches the packages of --with
		return "", nil
	}
	var names []string
	for _, spec := range specs {
		if name := packageIn(tool.ecosystem, spec); name != "" {
			names = append(names, name)
		}
	}
	return tool.ecosystem, names
}

// packageOptions lists the options whose value is a package to fetch.
func (i installer) packageOptions() string {
	switch i.ecosystem {
	case manifest.Npm:
		return "--package"
	case manifest.PyPI:
		return "--with --from --spec"
	}
	return ""
}

// valueOptions lists the options of the install subcommands that take a value.
func (i installer) valueOptions() string {
	switch i.ecosystem {
	case manifest.Npm:
		return "--prefix --registry --workspace --filter -F -C --dir --cwd --tag --omit --include --cache --loglevel --reporter"
	case manifest.PyPI:
		return `-r --requirement --requirements -c --constraint -e -t --target -i --index --index-url --extra-index-url -f
			--find-links -p --python --prefix --root --group -G --optional --extra -E --extras --source --package --project` +
			"--directory -C --only-binary --no-binary --cache-dir --trusted-host --proxy --timeout --retries --categories --script --dest"
	case manifest.Composer:
		return "-d --working-dir"
	case manifest.Cargo:
		return "-F --features -p --package --rename --manifest-path --registry --target --version --bin --root --config -Z -C"
	case manifest.Go:
		return "-C -tags -ldflags -modfile"
	case manifest.NuGet:
		return "-v --version -f --framework -s --source --package-directory --project --tool-path"
	}
	return ""
}

func afterSubcommand(operands []string, subcommands string) ([]string, bool) {
	for subcommand := range strings.SplitSeq(subcommands, "|") {
		if subcommand == "." {
			return operands, true
		}
		wanted := strings.Fields(subcommand)
		matches := func(want, got string) bool { return want == "*" || want == got }
		if len(wanted) > 0 && len(operands) >= len(wanted) && slices.EqualFunc(wanted, operands[:len(wanted)], matches) {
			return operands[len(wanted):], true
		}
	}
	return nil, false
}

// packageIn returns the registry name in an operand, or "" for a path, an address or a version.
func packageIn(ecosystem manifest.Ecosystem, spec string) string {
	if spec == "" || strings.ContainsAny(spec, "$`") || strings.ContainsAny(spec[:1], "./~") {
		return ""
	}
	switch ecosystem {
	case manifest.PyPI:
		if name, direct := manifest.RequirementName(spec); !direct {
			return name
		}
	case manifest.Npm:
		if _, target, aliased := strings.Cut(spec, "npm:"); aliased {
			spec = target
		}
		name := manifest.WithoutVersion(spec)
		if !strings.Contains(spec, ":") && (strings.HasPrefix(name, "@") || !strings.Contains(spec, "/")) {
			return name
		}
	case manifest.Composer:
		if name := spec[:strings.IndexAny(spec+" ", ":= ")]; strings.Contains(name, "/") {
			return name
		}
	case manifest.Go:
		if name := manifest.WithoutVersion(spec); strings.Contains(name, "/") && !strings.HasSuffix(name, ".go") {
			return name
		}
	default:
		return manifest.WithoutVersion(spec)
	}
	return ""
}
