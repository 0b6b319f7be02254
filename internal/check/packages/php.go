package packages

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/manifest"
)

const phpNamespaces = "known/php-namespaces.txt"

// checkPHP checks a fully qualified name. Global names are left to the symbol check.
func checkPHP(s site, imp imported) *problem {
	name := strings.TrimPrefix(imp.name, `\`)
	root, _, qualified := strings.Cut(name, `\`)
	providers := namespaceRow(phpNamespaces, strings.ToLower(name), `\`)
	if !qualified || isStandard("php", strings.ToLower(root)) || slices.Contains(providers, "php") {
		return nil
	}
	projects, err := s.reader.ComposerProjects(s.dir)
	if err != nil || len(projects) == 0 {
		return nil
	}
	var required []string
	for _, project := range projects {
		for pkg := range project.Require {
			required = append(required, pkg)
		}
		suggested := slices.ContainsFunc(project.Suggest, func(pkg string) bool {
			return anyMatches(providers, pkg) || mayContainNamespace(pkg, name)
		})
		if autoloads(project, name) || suggested {
			return nil
		}
	}
	if slices.ContainsFunc(required, func(pkg string) bool { return anyMatches(providers, pkg) || namesNamespace(pkg, name) }) ||
		s.testsForClass(name) {
		return nil
	}
	if slices.ContainsFunc(projects, func(project *manifest.ComposerPackage) bool { return s.reader.ComposerLocksPrefix(project, name) }) {
		return nil
	}
	f := s.checkComposer(projects, required, name)
	if f == nil || s.declaresNamespace(name) {
		return nil
	}
	if len(providers) > 0 && !strings.HasSuffix(providers[0], "*") {
		f.provider = cmp.Or(f.provider, providers[0])
	}
	return f
}

// checkComposer uses the autoload maps of the lock file and of vendor/, and only the
// names of the packages that are in neither.
func (s site) checkComposer(projects []*manifest.ComposerPackage, required []string, name string) *problem {
	var locked, installed []*manifest.ComposerPackage
	for _, project := range projects {
		inLock, err := s.reader.ComposerLocked(project)
		if err != nil || slices.ContainsFunc(inLock, func(pkg *manifest.ComposerPackage) bool { return supplies(pkg, name) }) {
			return nil
		}
		inVendor, err := s.reader.ComposerInstalled(project)
		if err != nil {
			return nil
		}
		locked = append(locked, inLock...)
		installed = append(installed, inVendor...)
	}
	f := &problem{name: name, manifest: filepath.Join(projects[0].Dir, "composer.json"), certain: true}
	if at := slices.IndexFunc(installed, func(pkg *manifest.ComposerPackage) bool { return supplies(pkg, name) }); at >= 0 {
		f.installed = true
		f.provider = installed[at].Name
		if slices.Contains(required, f.provider) {
			return nil
		}
		f.certain = !slices.ContainsFunc(installed, func(pkg *manifest.ComposerPackage) bool { return pkg.Require[f.provider] != "" })
		return f
	}
	if inClassMap(projects[0], name) {
		return nil
	}
	read := slices.Concat(locked, installed)
	for _, pkg := range required {
		if pkg == "php" || slices.ContainsFunc(read, func(other *manifest.ComposerPackage) bool { return other.Name == pkg }) {
			continue
		}
		// Nearly every package depends on some of the PSR interfaces.
		if mayContainNamespace(pkg, name) || (strings.Contains(pkg, "/") && strings.HasPrefix(name, `Psr\`)) || carries(pkg, name) {
			return nil
		}
		f.certain = f.certain && (!strings.Contains(pkg, "/") || slices.Contains(popularNames(manifest.Composer), pkg))
	}
	f.near = nearNamespace(name, slices.Concat(projects, read))
	return f
}

func autoloads(pkg *manifest.ComposerPackage, name string) bool {
	for _, prefixes := range []map[string][]string{pkg.Autoload.PSR4, pkg.Autoload.PSR0} {
		for prefix := range prefixes {
			// An import may also name a namespace above the prefix.
			if prefix != "" && (words.HasPrefixFold(name+`\`, prefix) || words.HasPrefixFold(prefix, name+`\`)) {
				return true
			}
		}
	}
	return slices.ContainsFunc(pkg.Autoload.Candidates(name), textfile.IsFile)
}

// supplies reports whether a package provides a name. It guesses from the package's name where its map does not list namespaces.
func supplies(pkg *manifest.ComposerPackage, name string) bool {
	maps := pkg.Autoload
	unlisted := len(maps.PSR4)+len(maps.PSR0) == 0 || maps.PSR4[""] != nil || maps.PSR0[""] != nil
	if autoloads(pkg, name) {
		return true
	}
	if unlisted {
		return mayContainNamespace(pkg.Name, name) || anyMatches(namespaceRow(phpNamespaces, strings.ToLower(name), `\`), pkg.Name)
	}
	// Functions are often declared a level above the classes.
	namespace := name[:strings.LastIndexByte(name, '\\')]
	return len(maps.Files)+len(maps.Classmap) > 0 && (autoloads(pkg, namespace) || namesNamespace(pkg.Name, name))
}

func inClassMap(project *manifest.ComposerPackage, name string) bool {
	const limit = 64 << 20
	text, _ := textfile.ReadRaw(filepath.Join(project.VendorDir, "composer", "autoload_classmap.php"), limit)
	namespace := name[:strings.LastIndexByte(name, '\\')+1]
	return bytes.Contains(text, []byte("'"+strings.ReplaceAll(namespace, `\`, `\\`)))
}

// namesNamespace reports whether both halves of a package's name are in a
// qualified name, as symfony/http-kernel is in Symfony\Component\HttpKernel\Kernel.
func namesNamespace(pkg, name string) bool {
	vendor, project, _ := strings.Cut(pkg, "/")
	segments := strings.Split(strings.ToLower(name), `\`)
	return segments[0] == squash(vendor) && slices.Contains(segments, squash(project))
}

// mayContainNamespace is the loose test, for a package of which only the name is known.
func mayContainNamespace(pkg, name string) bool {
	root, _, _ := strings.Cut(strings.ToLower(name), `\`)
	vendor, project, _ := strings.Cut(strings.ToLower(pkg), "/")
	return resembles(vendor, root) || resembles(project, root) || slices.Contains(splitWords(pkg), root)
}

// carries reports whether a framework is known to depend on a namespace's package.
func carries(pkg, name string) bool {
	root, _, _ := strings.Cut(strings.ToLower(name), `\`)
	return slices.Contains(tableRow("known/php-carried.txt", pkg), root)
}

// testsForClass reports whether the file asks if the name, or another from its vendor, exists.
func (s site) testsForClass(name string) bool {
	root, _, _ := strings.Cut(name, `\`)
	return hasLine(s.Content, "_exists", func(line string) bool {
		names := identifiers(line, "")
		return follows(names, func(tested string) bool {
			return tested == root || hasLine(s.Content, "use "+root+`\`, func(use string) bool {
				return slices.Contains(identifiers(use, ""), tested)
			})
		}, "class_exists", "interface_exists", "trait_exists", "enum_exists", "function_exists")
	})
}

// declaresNamespace looks in the project for code that no PSR map covers.
func (s site) declaresNamespace(name string) bool {
	root, _, _ := strings.Cut(name, `\`)
	parent := name[:strings.LastIndexByte(name, '\\')]
	return s.mayDefine(root, withExtension(".php", ".inc", ".module", ".stub"), func(line string) bool {
		return follows(identifiers(line, `\`), func(declared string) bool {
			return words.HasPrefixFold(declared+`\`, parent+`\`) || words.HasPrefixFold(parent+`\`, declared+`\`)
		}, "namespace")
	})
}

// nearNamespace fixes the first segment of a name by the known prefixes.
func nearNamespace(name string, packages []*manifest.ComposerPackage) string {
	var roots []string
	for _, pkg := range packages {
		for prefix := range pkg.Autoload.PSR4 {
			root, _, _ := strings.Cut(prefix, `\`)
			roots = append(roots, root)
		}
	}
	root, rest, _ := strings.Cut(name, `\`)
	if near := closest(root, roots, strings.ToLower); near != "" {
		return near + `\` + rest
	}
	return ""
}
