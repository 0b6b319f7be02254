package shell

import (
	"os"
	"slices"
	"strings"
)

func git(args []word, dir string) verdict {
	opts, ok := leadingOptions(args, "-C= -c= -P --no-pager --no-optional-locks --literal-pathspecs")
	if !ok || len(opts.operands) == 0 || !opts.operands[0].known {
		return verdict{}
	}
	for _, setting := range opts.values("-c") {
		key := strings.ToLower(setting.text)
		harmless := hasPrefix(key, "color.", "user.", "advice.", "log.", "core.quotepath=", "safe.directory=") ||
			among(key, "core.pager=cat core.pager=")
		if !setting.known || !harmless {
			return verdict{}
		}
	}
	for _, folder := range opts.values("-C") {
		dir = resolve(dir, folder.text)
		if !folder.known {
			dir = ""
		}
	}
	command := opts.operands[0].text
	args = opts.operands[1:]
	if gitReads(command, args) {
		return reads()
	}
	return gitWrites(command, args, dir)
}

// gitReads reports whether a subcommand leaves the files of the worktree alone.
func gitReads(command string, args []word) bool {
	switch command {
	case "status", "ls-files", "ls-tree", "rev-parse", "cat-file", "merge-base", "describe",
		"name-rev", "show-ref", "show-branch", "for-each-ref",
		"check-ignore", "check-attr", "count-objects", "cherry", "version", "var", "branch", "tag":
		return true
	case "log", "diff", "show", "blame", "annotate", "shortlog", "rev-list", "reflog", "whatchanged",
		"diff-tree", "diff-index", "diff-files", "range-diff":
		return lacks(args, "", "--output", "--ext-diff")
	case "grep":
		return lacks(args, "O", "--open-files-in-pager")
	case "add":
		return lacks(args, "e", "--edit")
	case "push", "fetch", "ls-remote":
		return lacks(args, "", "--upload-pack", "--receive-pack", "--exec")
	case "remote":
		return len(args) == 0 || startsWith(args, "-v --verbose show get-url")
	case "stash":
		return startsWith(args, "list show") && lacks(args, "", "--output", "--ext-diff")
	case "worktree":
		return startsWith(args, "list")
	case "submodule":
		return len(args) == 0 || startsWith(args, "status")
	case "config":
		opts, ok := parseOptions(args, `-l --list --get --get-all --get-regexp --global --local --system --show-origin
			--show-scope --bool`)
		return ok && (opts.has("-l --list --get --get-all --get-regexp") || startsWith(opts.operands, "get list") ||
			(len(opts.operands) == 1 && opts.operands[0].known && strings.Contains(opts.operands[0].text, ".")))
	case "checkout", "switch":
		// With a starting point, the files of that commit are checked out.
		opts, ok := parseOptions(args, "-q -b= -B= -c= -C= --create=")
		return ok && allKnown(args) && len(opts.operands) == 0 && opts.has("-b -B -c -C --create")
	case "clean":
		opts, ok := parseOptions(args, "-n -d -x -X -f --dry-run")
		return ok && opts.has("-n --dry-run")
	}
	return false
}

func gitWrites(command string, args []word, dir string) verdict {
	switch command {
	case "rm":
		opts, ok := parseOptions(args, "-r -f -q -n --force --quiet --cached --dry-run --ignore-unmatch")
		if !ok || opts.has("--cached -n --dry-run") {
			return readsIf(ok)
		}
		return pathspecs(opts.operands, dir, true)
	case "mv":
		if opts, ok := parseOptions(args, "-f -v --force --verbose"); ok {
			return new(walker).moveOrCopy("mv", opts, dir)
		}
	case "restore":
		opts, ok := parseOptions(args, "-S -W -q -s= --staged --worktree --quiet --source= --ours --theirs")
		if !ok || (opts.has("-S --staged") && !opts.has("-W --worktree")) {
			return readsIf(ok)
		}
		return pathspecs(opts.operands, dir, false)
	case "checkout":
		if i := slices.Index(args, literal("--")); i >= 0 && lacks(args[:i], "p", "--patch") {
			return verdict{writes: pathspecs(args[i+1:], dir, false).writes} // post-checkout hooks run too
		}
	}
	return verdict{}
}

// pathspecs lists plain files. For a folder or a pattern, only git knows which files change.
func pathspecs(specs []word, dir string, remove bool) verdict {
	if slices.ContainsFunc(specs, func(spec word) bool { return hasPrefix(spec.text, ":") }) {
		return verdict{} // may exclude the others
	}
	v := reads()
	for _, spec := range specs {
		info, err := os.Lstat(resolve(dir, spec.text))
		folder := err == nil && info.IsDir()
		spec.known = spec.known && !strings.ContainsAny(spec.text, `*?[\`) && (remove || !folder)
		v.incompleteIf(err != nil) // a deleted folder, perhaps
		v.write(dir, spec, Write{Remove: remove, Tree: folder})
	}
	return v
}
