package packages

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/manifest"
)

// An installer is a package manager's command line.
type installer struct {
	ecosystem manifest.Ecosystem

	// adds are the subcommands that take packages, and runs those whose first
	// operand alone is one. Each is a list with "|" between; "." is no subcommand.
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
	case "composer", "composer.phar":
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

// programName reduces /usr/bin/pip3.12 and npm.cmd to pip and npm.
func programName(word string) string {
	word = word[strings.LastIndexAny(word, `/\`)+1:]
	if extension := filepath.Ext(word); extension == ".exe" || extension == ".cmd" || extension == ".bat" {
		word = strings.TrimSuffix(word, extension)
	}
	return strings.TrimRight(word, "0123456789.")
}

// delegates reports whether a program runs a command given in its arguments.
func delegates(program string) bool {
	switch program {
	case "python", "py", "pypy", "php", "corepack", "uv", "poetry", "pdm", "pipenv", "npx", "conda",
		"docker", "docker-compose", "podman", "sail", "ddev", "lando", "symfony", "herd":
		return true
	}
	return false
}

// requestedBy returns the registry packages that a command would fetch.
func requestedBy(args []string) (manifest.Ecosystem, []string) {
	if len(args) < 2 {
		return "", nil
	}
	program := programName(args[0])
	tool, known := installerFor(program)
	if delegates(program) {
		for i, arg := range args[1:] {
			if _, inner := installerFor(programName(arg)); inner && (program != "uv" || i > 0) {
				if ecosystem, names := requestedBy(args[i+1:]); names != nil {
					return ecosystem, names
				}
			}
		}
	}
	if !known {
		return "", nil
	}
	if at := slices.Index(args, "-w"); program == "npm" && at > 0 && at+1 < len(args) {
		// It takes a workspace's name here, but not in pnpm.
		args = slices.Concat(args[:at], args[at+2:])
	}
	operands, specs := tool.split(args[1:])
	if rest, ok := afterSubcommand(operands, tool.adds); ok {
		specs = append(specs, rest...)
	} else if rest, ok := afterSubcommand(operands, tool.runs); ok && specs == nil {
		specs = rest[:min(1, len(rest))]
	} else if !ok && program != "uv" {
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

// split separates operands from options. Named holds the packages that options give.
func (i installer) split(args []string) (operands, named []string) {
	for at := 0; at < len(args); at++ {
		option, value, joined := strings.Cut(args[at], "=")
		switch {
		case strings.HasPrefix(option, "+"): // cargo's toolchain
		case !strings.HasPrefix(option, "-"):
			operands = append(operands, args[at])
		case i.ecosystem == manifest.Cargo && (option == "--path" || option == "--git"):
			return nil, nil
		case i.namesPackage(option), i.takesValue(option):
			if !joined && at+1 < len(args) {
				at++
				value = args[at]
			}
			if i.namesPackage(option) {
				named = append(named, value)
			}
		}
	}
	return operands, named
}

func (i installer) namesPackage(option string) bool {
	return i.ecosystem == manifest.Npm && option == "--package" ||
		i.ecosystem == manifest.PyPI && (option == "--with" || option == "--from" || option == "--spec")
}

func (i installer) takesValue(option string) bool {
	var options string
	switch i.ecosystem {
	case manifest.Npm:
		options = "--prefix --registry --workspace --filter -F -C --dir --cwd --tag --omit --include --cache --loglevel --reporter"
	case manifest.PyPI:
		options = "-r --requirement --requirements -c --constraint -e -t --target -i --index --index-url --extra-index-url " +
			"-f --find-links -p --python --prefix --root --group -G --optional --extra -E --extras --source --package --project " +
			"--directory -C --only-binary --no-binary --cache-dir --trusted-host --proxy --timeout --retries --categories --script --dest"
	case manifest.Composer:
		options = "-d --working-dir"
	case manifest.Cargo:
		options = "-F --features -p --package --rename --manifest-path --registry --target --version --bin --root --config -Z -C"
	case manifest.Go:
		options = "-C -tags -ldflags -modfile"
	case manifest.NuGet:
		options = "-v --version -f --framework -s --source --package-directory --project --tool-path"
	}
	return slices.Contains(strings.Fields(options), option)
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
		if name := manifest.WithoutVersion(spec); !strings.Contains(spec, ":") && (name[0] == '@' || !strings.Contains(spec, "/")) {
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
