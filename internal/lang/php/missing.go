package php

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/workspace"
)

// A doubt says how likely it is that a name exists although it was not found.
type doubt int

const (
	noDoubt doubt = iota
	someDoubt
	unseen
)

// check resolves a class or a function that the file being checked uses, and decides how certain its absence is.
func (r *rules) check(s symbol) resolve.Answer {
	answer, known := r.checked[s]
	if known {
		return answer
	}
	if answer = r.locate(s); answer.Verdict == resolve.Missing {
		answer = resolve.Answer{}
		if level := r.doubtAbout(s); level != unseen {
			answer = resolve.Answer{Verdict: resolve.Missing, Uncertain: level == someDoubt, Searched: r.suggestions(s)}
		}
	}
	r.checked[s] = answer
	return answer
}

func (r *rules) doubtAbout(s symbol) (level doubt) {
	if r.composer.unreadable || !r.file.Root.Closed() {
		return unseen
	}
	for _, source := range []func(symbol) doubt{r.fromPackages, r.fromExtensions, r.fromHost, r.fromUnreadFiles} {
		if level = max(level, source(s)); level == unseen {
			break
		}
	}
	return level
}

func (r *rules) fromPackages(s symbol) doubt {
	if !s.isGlobal() {
		return r.fromNamespace(s)
	}
	// Laravel makes global aliases for its facades at run time.
	if s.mark == markClass &&
		(r.locate(symbol{markClass, `Illuminate\Foundation`, "AliasLoader"}).Verdict == resolve.Found || len(r.inClassMaps(s, true)) > 0) {
		return unseen
	}
	if len(r.composer.absent()) == 0 || (s.mark != markClass && r.composer.noFilesAbsent()) {
		return noDoubt
	}
	// Packages name their global helper functions in lower case, except for test frameworks.
	path, _ := r.Rel(r.file.Path)
	looksGlobal := s.mark == markClass || s.name[1:] == strings.ToLower(s.name[1:]) || filekind.IsTest(path)
	mayDefine := func(pkg string) bool { return mayDefineGlobal(pkg, s.name) }
	if (looksGlobal && slices.ContainsFunc(r.composer.absent(), mayDefine)) || r.UsedOutside(r.file.Path, s.name) {
		return unseen
	}
	return someDoubt
}

// mayDefineGlobal reports whether a package is likely to define a global function or class, or to bring one that does.
// Most packages define none, and a few frameworks define many.
func mayDefineGlobal(pkg, name string) bool {
	const common = " dump dd trigger_deprecation getallheaders mock spy env collect data_get tap value "
	first, _, _ := strings.Cut(strings.ToLower(name), "_")
	return strings.Contains(common, " "+name+" ") || (len(first) > 2 && strings.Contains(pkg, first)) ||
		words.ContainsAny(pkg, "laravel", "illuminate", "livewire", "filament", "orchestra", "pestphp", "cakephp", "codeigniter", "topthink",
			"hyperf", "hamcrest", "codeception", "kahlan", "drupal", "wordpress", "wp-", "helper", "function")
}

// fromNamespace rates a name by its namespace. A namespace that no autoload map covers is left to the package check.
func (r *rules) fromNamespace(s symbol) doubt {
	c := r.composer
	own := r.isOwnNamespace(s.namespace)
	if !own && !slices.ContainsFunc(c.maps(), func(autoload manifest.Autoload) bool { return owns(autoload, s.namespace) }) {
		return unseen
	}
	folders := c.folders(s.namespace)
	// Packages often add classes under the namespace prefix of a related package.
	shared := mayShare(c.absent(), s.namespace)
	mayBeElsewhere := func() bool { return !own || shared || mayShare(c.suggestions(), s.namespace) }
	if len(folders) == 0 && !strings.EqualFold(s.namespace, r.mainNamespace()) && mayBeElsewhere() {
		return unseen
	}
	if shared && !strings.Contains(s.namespace, `\`) {
		return unseen
	}
	inOtherCase := slices.ContainsFunc(folders, func(folder string) bool {
		return !r.isProjectFile(filepath.Join(folder, s.name)) &&
			slices.ContainsFunc(r.List(folder), func(file string) bool { return strings.EqualFold(file, s.name+".php") })
	})
	if inOtherCase || len(r.inClassMaps(s, true)) > 0 || r.isGeneratedByMagento(s) {
		return unseen
	}
	if shared {
		return someDoubt
	}
	return noDoubt
}

func (r *rules) isGeneratedByMagento(s symbol) bool {
	return mayShare(r.composer.requirements(), "Magento") &&
		slices.ContainsFunc([]string{"Factory", "Proxy", "Interceptor", "Extension", "ExtensionInterface"}, func(suffix string) bool {
			return strings.HasSuffix(s.name, suffix)
		})
}

func (r *rules) mainNamespace() string {
	for _, def := range r.file.Root.Members() {
		if def.Kind == code.Namespace {
			return def.Name
		}
	}
	return ""
}

// isOwnNamespace reports whether the namespace belongs to the project rather than to a dependency.
func (r *rules) isOwnNamespace(namespace string) bool {
	if namespace == "" {
		return true
	}
	if slices.ContainsFunc(r.composer.projects, func(project *manifest.ComposerPackage) bool { return owns(project.Autoload, namespace) }) {
		return true
	}
	// Projects sometimes put tests and patches into the namespaces of dependencies.
	vendorOwns := func(v *vendor) bool { return owns(v.autoload, namespace) }
	if mayShare(r.composer.requirements(), namespace) || slices.ContainsFunc(r.composer.vendors, vendorOwns) {
		return false
	}
	return slices.ContainsFunc(r.Definitions(namespace), func(def *code.Def) bool {
		return def.Kind == code.Namespace && r.isProjectFile(def.File.Path)
	})
}

func (r *rules) fromExtensions(s symbol) (level doubt) {
	if !s.isGlobal() {
		return noDoubt
	}
	if isOutsideTable(s.name, s.mark == markClass) {
		return unseen
	}
	for _, requirement := range append(r.composer.requirements(), r.composer.suggestions()...) {
		if extension, ok := strings.CutPrefix(requirement, "ext-"); ok && !r.builtins.knowsExtension(strings.ToLower(requirement)) {
			if words.HasPrefixFold(strings.ReplaceAll(s.name, "_", ""), strings.ReplaceAll(extension, "_", "")) {
				return unseen
			}
			level = someDoubt
		}
	}
	return level
}

// fromHost rates a name in code that runs inside a program that is not in the project,
// such as a plugin, or that includes files that cannot be read.
func (r *rules) fromHost(s symbol) (level doubt) {
	if !s.isGlobal() && len(r.composer.folders(s.namespace)) > 0 {
		return noDoubt
	}
	if slices.ContainsFunc(r.file.Root.Lookup(code.Wildcard), r.loadsUnseen) || (s.isGlobal() && r.usesHost()) {
		return unseen
	}
	if len(r.composer.projects) > 0 {
		return noDoubt
	}
	// Without an autoloader, whatever one file includes may be available to the others.
	for _, path := range r.Users(loaderWord) {
		file := r.Outline(path)
		if file == nil || !slices.ContainsFunc(file.Root.Lookup(code.Wildcard), r.loadsUnseen) {
			continue
		}
		if s.mark == markClass || s.name == strings.ToLower(s.name) || r.UsedOutside(r.file.Path, s.name) {
			return unseen
		}
		return someDoubt
	}
	return noDoubt
}

func (r *rules) loadsUnseen(load *code.Def) bool {
	if load.Value == nil {
		return false
	}
	if load.Value.Tag == tagHost {
		return !slices.ContainsFunc(r.Definitions(load.Value.Name), func(def *code.Def) bool { return def.Kind == code.Constant })
	}
	if len(r.composer.projects) > 0 && strings.HasSuffix(load.Value.Name, "vendor/autoload.php") {
		return false
	}
	path := r.includedPath(load)
	isSource := slices.Contains([]string{".php", ".phtml", ".html"}, filepath.Ext(path))
	return path == "" || (!r.isAutoloader(path) && (!r.isProjectFile(path) || !isSource))
}

// usesHost reports whether the project uses a name that is typical of an extension for
// WordPress, Drupal, Joomla, Magento 1, Moodle, CodeIgniter or MediaWiki.
func (r *rules) usesHost() bool {
	const functions = "add_action add_filter apply_filters do_action register_activation_hook add_shortcode get_header get_option " +
		"esc_html esc_attr wp_enqueue_script drupal_set_message variable_get require_login get_instance wfMessage"
	const classes = "Drupal JFactory Mage CI_Controller"
	for mark, names := range map[string]string{markFunction: functions, markClass: classes} {
		for name := range strings.FieldsSeq(names) {
			if s := (symbol{mark, "", name}); r.isUsedAsGlobal(s) && r.locate(s).Verdict != resolve.Found {
				return true
			}
		}
	}
	return r.hasPluginHeader()
}

func (r *rules) isUsedAsGlobal(s symbol) bool {
	uses := func(ref code.Ref) bool { return ref.Expr.Op == code.OpName && ref.Expr.Name == s.name }
	if slices.ContainsFunc(r.file.Refs, uses) {
		return true
	}
	// The index does not distinguish functions from methods, so one file that uses the name is parsed.
	users := r.Users(s.name)
	return len(users) > 0 && r.locate(s).Verdict != resolve.Found && slices.ContainsFunc(r.Parse(users[0]).Refs, uses)
}

func (r *rules) hasPluginHeader() bool {
	if len(r.file.Refs) == 0 {
		return false
	}
	root := r.file.Refs[0].Node
	for root.Parent().Exists() {
		root = root.Parent()
	}
	return strings.Contains(root.Find("comment").Text(), "Plugin Name:")
}

// fromUnreadFiles rates a name by whether it appears in a file with syntax errors, or may be in a file that is missing.
func (r *rules) fromUnreadFiles(s symbol) doubt {
	paths := r.BrokenFiles(s.name)
	for _, file := range r.loadedFiles() {
		if file.Broken {
			paths = append(paths, file.Path)
		}
	}
	for _, project := range r.composer.projects {
		// An autoloaded file that does not exist yet may be generated later.
		if slices.ContainsFunc(slices.Concat(project.Autoload.Files, project.Autoload.Classmap), func(path string) bool {
			return !strings.Contains(path, "*") && !textfile.Exists(path)
		}) && s.isGlobal() {
			return unseen
		}
	}
	for _, path := range paths {
		text, err := textfile.Read(path, workspace.MaxFileSize)
		if err != nil || strings.Contains(strings.ToLower(string(text)), strings.ToLower(s.name)) {
			return unseen
		}
	}
	return noDoubt
}
