package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// fileCommand covers the programs that change the files they are given.
func fileCommand(name string, args []word, dir string) (verdict, bool) {
	var spec string
	switch name {
	case "tee":
		spec = "-a -i -p --append --ignore-interrupts"
	case "touch":
		spec = "-a -m -c -h -d= -t= -r= --date= --reference= --no-create"
	case "truncate":
		spec = "-c -s= -r= --size= --no-create"
	case "rm", "unlink":
		spec = "-f -r -R -v -d --force --recursive --verbose --dir"
	case "rmdir":
		return reads(), true // an empty folder holds no file
	default:
		return verdict{}, false
	}
	opts, ok := parseOptions(args, spec)
	if !ok && !opts.cut {
		return verdict{}, true
	}
	remove := name == "rm" || name == "unlink"
	replace := name == "truncate" || (name == "tee" && !opts.has("-a --append"))
	v := writesAll(dir, opts.operands, Write{Remove: remove, Replace: replace, Tree: remove && opts.has("-r -R --recursive")})
	v.incompleteIf(opts.cut)
	clearTreeOnFiles(v.writes)
	return v, true
}

// clearTreeOnFiles clears Tree on the removals whose target is a regular file.
func clearTreeOnFiles(writes []Write) {
	for i, write := range writes {
		if info, err := os.Lstat(write.Path); err == nil && info.Mode().IsRegular() {
			writes[i].Tree = false
		}
	}
}

// outputCommand covers the programs that write only where an option says.
func outputCommand(name string, args []word, dir string) (verdict, bool) {
	var spec, outputs string
	switch name {
	case "dd":
		v := readsIf(allKnown(args))
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg.text, "of="); ok {
				v.write(dir, word{text: file, known: arg.known}, Write{Replace: true})
			}
		}
		return v, true
	case "sort":
		outputs = "-o --output"
		spec = `-b -d -f -g -h -i -M -n -R -r -V -c -C -m -s -u -z -k= -t= -S= -o= --output= --key= --field-separator= --reverse --unique
			--numeric-sort --human-numeric-sort --version-sort --ignore-case --stable`
	case "curl":
		outputs = "-o --output -D --dump-header -c --cookie-jar"
		spec = `-s -S -f -L -i -I -k -v -G -N -g -4 -6 -# -X= -H= -d= -F= -u= -A= -b= -m= -w= -o= -D= -c= --output=
			--dump-header= --cookie-jar= --silent --show-error --fail --fail-with-body --location --include --head --insecure
			--verbose --compressed --create-dirs --request= --header= --data= --data-raw= --data-binary= --data-urlencode=
			--json= --user= --max-time= --connect-timeout= --retry= --write-out= --url=`
	case "wget":
		outputs = "-O --output-document"
		spec = "-q -c -O= -T= -t= --quiet --output-document= --timeout= --header="
	default:
		return verdict{}, false
	}
	opts, ok := parseOptions(args, spec)
	if !ok || (name == "wget" && !opts.has(outputs)) {
		return verdict{}, true
	}
	v := reads()
	for _, format := range opts.values("-w --write-out") {
		v.incompleteIf(!format.known || strings.Contains(format.text, "%output") || hasPrefix(format.text, "@"))
	}
	for _, target := range opts.values(outputs) {
		if target.text != "-" || name == "sort" {
			target.known = target.known && !strings.Contains(target.text, "#") // curl numbers its outputs
			v.write(dir, target, Write{Replace: name != "sort"})
		}
	}
	return v, true
}

// mkdir writes no file, but later steps need to know the folders.
func (w *walker) mkdir(args []word, dir string) verdict {
	opts, _ := parseOptions(args, "-p -v -m= --parents --verbose --mode=")
	for _, operand := range opts.operands {
		for path := resolve(dir, operand.text); operand.known && path != "" && !w.madeDirs[path] && w.spend(1); path = filepath.Dir(path) {
			if _, err := os.Lstat(path); err == nil {
				break
			}
			w.madeDirs[path] = true
		}
	}
	return reads()
}

// transfer covers cp, mv, ln and install.
func (w *walker) transfer(name string, args []word, dir string) verdict {
	spec := "-f -v -T -t= --force --verbose --no-target-directory --target-directory="
	switch name {
	case "cp":
		spec += " -r -R -a -p -L -P -d --recursive --archive --preserve?"
	case "ln":
		spec += " -s -n -r --symbolic --relative"
	case "install":
		spec += " -D -c -p -m= -o= -g= --mode="
	}
	opts, ok := parseOptions(args, spec)
	if !ok {
		return verdict{}
	}
	return w.moveOrCopy(name, opts, dir)
}

func (w *walker) moveOrCopy(name string, opts options, dir string) verdict {
	sources := opts.operands
	targets := opts.values("-t --target-directory")
	intoFolder := len(targets) > 0
	if !intoFolder && len(sources) > 1 {
		sources, targets = sources[:len(sources)-1], sources[len(sources)-1:]
	}
	if len(targets) != 1 {
		return verdict{}
	}
	target := targets[0]
	targetPath := resolve(dir, target.text)
	info, err := os.Lstat(targetPath)
	slash := strings.HasSuffix(target.text, "/")
	if !intoFolder && !opts.has("-T --no-target-directory") {
		replacesLink := opts.has("-n") && err == nil && info.Mode()&os.ModeSymlink != 0
		fileIntoNewFolder := slash && !textfile.IsDir(resolve(dir, sources[0].text))
		intoFolder = len(sources) > 1 || (w.isFolder(targetPath) && !replacesLink) || fileIntoNewFolder
	}
	// An earlier step may have made or removed a folder of that name.
	ambiguous := (intoFolder && !slash) || (!intoFolder && filepath.Ext(targetPath) == "")
	unsure := len(sources) == 1 && !opts.has("-t -T") && ambiguous && w.mayHaveChanged(targetPath)
	v := reads()
	for _, source := range sources {
		from := resolve(dir, source.text)
		tree := (name == "mv" || (name == "cp" && opts.has("-r -R -a --recursive --archive"))) && w.isFolder(from)
		if name == "mv" {
			v.write(dir, source, Write{Remove: true, Moved: true, Tree: tree})
		}
		to := target
		to.known = to.known && !unsure && !source.unmatched
		if intoFolder {
			to.text += "/" + filepath.Base(source.text)
			to.known = to.known && source.known
			to.stale = to.stale || source.stale
		}
		v.incompleteIf(!source.known || w.mayHaveChanged(from))
		v.write(dir, to, Write{Tree: tree, Replace: name != "ln" || opts.has("-f --force"), Source: from})
	}
	return v
}

// mayHaveChanged reports whether an earlier step may have created or removed path.
func (w *walker) mayHaveChanged(path string) bool {
	return slices.ContainsFunc(w.steps, func(step Step) bool {
		return (step.Effect == Unknown && !w.isFolder(path)) || slices.ContainsFunc(step.Writes, func(write Write) bool {
			return write.Tree && (write.Path == path || strings.HasPrefix(path, write.Path+string(filepath.Separator)))
		})
	})
}

// formatter covers the formatters that rewrite the files they are given.
// Those with caches, plugins or ignore files may do more, or less, and are Unknown.
func formatter(name string, args []word, dir string) (verdict, bool) {
	var spec string
	switch name {
	case "gofmt", "goimports", "gofumpt":
		spec = "-w -l -d -s -e -r= -local= -extra"
	case "shfmt":
		spec = "-w -l -d -s -i= -ci -bn -sr"
	case "clang-format":
		spec = "-i -style= --style="
	case "prettier":
		spec = "-w --write --log-level="
	case "black", "isort", "rustfmt":
		spec = "-q --quiet -l= --line-length= --edition="
	case "ruff":
		if !startsWith(args, "format") {
			return verdict{}, false
		}
		args = args[1:]
		spec = "-q --quiet --line-length="
	default:
		return verdict{}, false
	}
	opts, ok := parseOptions(args, spec)
	simple := !among(name, "prettier black isort rustfmt ruff")
	rewritesByDefault := !simple && name != "prettier"
	rewrites := rewritesByDefault || opts.has("-w --write") || (name == "clang-format" && opts.has("-i"))
	if !ok || !rewrites {
		return readsIf(ok && simple), true
	}
	v := readsIf(simple)
	for _, file := range opts.operands {
		pattern := strings.ContainsAny(file.text, "*{!") || strings.HasSuffix(file.text, "...")
		file.known = file.known && !pattern && filepath.Ext(file.text) != "" && !textfile.IsDir(resolve(dir, file.text))
		v.write(dir, file, Write{Reformat: true})
	}
	return v, true
}
