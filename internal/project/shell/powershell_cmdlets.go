package shell

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/shell/pwsh"
)

const aliases = `cd=set-location chdir=set-location sl=set-location pushd=push-location popd=pop-location pwd=get-location
	gl=get-location echo=write-output write=write-output gc=get-content type=get-content dir=get-childitem gci=get-childitem
	gi=get-item gcm=get-command ni=new-item md=mkdir ri=remove-item del=remove-item erase=remove-item rd=remove-item
	copy=copy-item cpi=copy-item move=move-item mi=move-item ren=rename-item rni=rename-item clc=clear-content
	select=select-object sls=select-string where=where-object ?=where-object foreach=foreach-object %=foreach-object
	measure=measure-object group=group-object ft=format-table fl=format-list oh=out-host iex=invoke-expression
	iwr=invoke-webrequest irm=invoke-restmethod saps=start-process sal=set-alias nal=new-alias sv=set-variable`

// windowsAliases are the names that other systems leave to their own programs.
const windowsAliases = `ls=get-childitem cat=get-content rm=remove-item rmdir=remove-item cp=copy-item mv=move-item
	ac=add-content tee=tee-object sort=sort-object diff=compare-object sleep=start-sleep ps=get-process start=start-process
	curl=invoke-webrequest wget=invoke-webrequest`

// cmdletName returns a command's name in lower case, with an alias resolved.
func (w *psWalker) cmdletName(name string) string {
	name = strings.ToLower(name)
	known := aliases
	if w.windows {
		known += " " + windowsAliases
	}
	for pair := range strings.FieldsSeq(known) {
		if cmdlet, ok := strings.CutPrefix(pair, name+"="); ok {
			name = cmdlet
			break
		}
	}
	if name == "mkdir" && w.windows {
		return "new-folder" // a function there, which calls New-Item
	}
	return name
}

// isCmdlet distinguishes Get-Item from docker-compose by the verb.
func isCmdlet(name string) bool {
	verb, noun, _ := strings.Cut(name, "-")
	return noun != "" && !strings.ContainsAny(noun, `-./\`) && among(verb, `add clear compare compress convert convertfrom
		convertto copy expand export foreach format get group import install invoke join measure move new out pop push read
		receive remove rename resolve restart select set sort split start stop tee test update wait where write`)
}

func cmdletReads(name string) bool {
	return among(name, `get-childitem get-item get-itemproperty get-location get-command get-date get-process get-service
		get-filehash get-member get-unique test-path resolve-path split-path join-path where-object foreach-object
		sort-object measure-object group-object compare-object format-table format-list format-wide format-hex convertto-json
		convertfrom-json convertfrom-csv out-null start-sleep write-warning write-error write-verbose get-content
		select-object select-string out-string out-host write-output write-host`)
}

// cmdlet follows one of PowerShell's own commands, which leave $LASTEXITCODE alone.
func (w *psWalker) cmdlet(name string, words []pwsh.Word, files verdict, in outcome, sc scope) flow {
	at := in.either()
	args := w.arguments(words, at)
	step := Step{Args: append([]string{name}, texts(args)...), Dynamic: !allKnown(args)}
	given := w.bind(name, words, at)
	if equivalent := shEquivalent(name, given, step.Args[1:]); equivalent != nil {
		step.Args = equivalent
	}
	v := reads()
	known := true
	switch {
	case strings.HasSuffix(name, "-location") && name != "get-location":
		w.add(step, files, at, sc)
		return w.changeLocation(name, given, in)
	case among(name, "set-alias new-alias set-variable invoke-expression"):
		w.gaveUp = true // any later word may mean something else
	case name == "foreach-object" && (len(words) != 1 || !words[0].Is(pwsh.Block)): // `% Delete` calls a method
		v = verdict{}
		known = false
	case !cmdletReads(name):
		v, known = w.fileCmdlet(name, given, at)
	}
	w.add(step, files.and(v), at, sc)
	if !known {
		in = w.afterUnknown(in)
	}
	for _, word := range words {
		for _, part := range word.Parts {
			if part.Form == pwsh.Block && known {
				in = w.repeated(part.Body, in, scope{redirected: true})
			} else if part.Form == pwsh.Block {
				w.statusHidden = true
			}
		}
	}
	if isTrivial(step.Args[0]) || among(name, "out-null start-sleep") {
		return regardless(in)
	}
	return w.mayRaise(in, slices.ContainsFunc(args, func(arg word) bool { return strings.HasSuffix(strings.ToLower(arg.text), "stop") }))
}

// mayRaise adds a cmdlet's own failure, which is the line's if no program has run or if it stops the line.
func (w *psWalker) mayRaise(in outcome, stops bool) flow {
	if stops || w.stops {
		w.early = w.early.or(mayFail(in.either()).failed())
	}
	if in.ok.passed != (stepSet{}) {
		return regardless(in)
	}
	return flow{yes: in, no: in.or(mayFail(in.ok))}
}

// shEquivalent returns the sh command that treats text as the cmdlet does, if there is one.
func shEquivalent(name string, given binding, args []string) []string {
	switch {
	case among(name, "set-location push-location pop-location"):
		return append([]string{"cd"}, texts(given.files())...)
	case among(name, "write-output write-host"):
		return append([]string{"echo"}, args...)
	case among(name, "out-string out-host") && len(args) == 0:
		return []string{"cat"}
	case name == "tee-object":
		return append([]string{"tee"}, texts(given.files())...)
	case name == "get-content" && given.has("tail"):
		return slices.Concat([]string{"tail", "-n"}, texts(given["tail"]), texts(given.files()))
	case name == "get-content" && given != nil:
		return append([]string{"cat"}, texts(given.files())...)
	case name == "select-object" && len(given) == 1 && given.has("last"):
		return append([]string{"tail", "-n"}, texts(given["last"])...)
	case name == "select-object" && len(given) == 1 && given.has("first"):
		return append([]string{"head", "-n"}, texts(given["first"])...)
	case name == "select-string" && given.has("pattern"):
		grep := []string{"grep", "-iP"}
		for _, pattern := range given["pattern"] {
			grep = append(grep, "-e", pattern.text)
		}
		return append(grep, texts(given.files())...)
	}
	return nil
}

func (w *psWalker) changeLocation(name string, given binding, in outcome) flow {
	at := in.either()
	target := w.targets(given, at)
	command := map[string]string{"set-location": "cd", "push-location": "pushd", "pop-location": "popd"}[name]
	if given == nil || (len(target) == 0 && command != "popd") || (len(target) == 1 && among(target[0].text, "- +")) {
		target = []word{{}}
	}
	moved := w.changeDir(command, target, at)
	to := func(place state) outcome {
		return in.each(func(s state) state {
			s.dir = place.dir
			s.pushed = place.pushed
			return s
		})
	}
	if w.isFolder(moved.ok.dir) {
		return flow{yes: to(moved.ok), no: exited(at)}
	}
	return flow{yes: to(moved.ok), no: w.mayRaise(to(moved.bad), given.has("erroraction")).no}
}

// targets returns the files of -Path, which takes wildcards, and of -LiteralPath.
func (w *psWalker) targets(given binding, in state) []word {
	return slices.Concat(w.paths(slices.Concat(given["path"], given["filepath"]), true, in), w.paths(given["literalpath"], false, in))
}

// fileCmdlet covers the cmdlets that change the files they are given. It is false for any other.
func (w *psWalker) fileCmdlet(name string, given binding, in state) (verdict, bool) {
	targets := w.targets(given, in)
	switch {
	case parametersOf(name) == "":
		return verdict{}, false
	case name == "new-item" || name == "new-folder":
		return w.newItem(name == "new-folder", given, in), true
	case len(targets) == 0: // the pipeline names them, or a parameter is not understood
		return verdict{}, given != nil
	case name == "remove-item":
		v := writesAll(in.dir, targets, Write{Remove: true, Tree: given.has("recurse")})
		clearTreeOnFiles(v.writes)
		return v, true
	case name == "rename-item":
		return w.renameItem(targets, given["newname"], in), true
	case name == "copy-item" || name == "move-item":
		return w.transferItem(name, targets, given, in), true
	}
	appends := name == "add-content" || given.has("append") || given.has("noclobber")
	return writesAll(in.dir, targets, Write{Replace: !appends}), true
}

func (w *psWalker) newItem(folder bool, given binding, in state) verdict {
	targets := w.paths(given["path"], false, in)
	if names := w.paths(given["name"], false, in); len(names) == 1 && len(targets) == 0 {
		targets = names
	} else if len(names) == 1 {
		for i, target := range targets {
			targets[i] = word{text: target.text + "/" + names[0].text, known: target.known && names[0].known}
		}
	}
	kind := slices.Concat(given["itemtype"], given["type"])
	switch {
	case len(targets) == 0 || !allKnown(kind) ||
		slices.ContainsFunc(targets, func(target word) bool { return strings.ContainsAny(target.text, "*?") }):
		return verdict{}
	case folder || (len(kind) == 1 && strings.HasPrefix("directory", strings.ToLower(kind[0].text))):
		return w.mkdir(append([]word{literal("--")}, targets...), in.dir)
	}
	return writesAll(in.dir, targets, Write{Replace: given.has("force")})
}

func (w *psWalker) renameItem(sources, names []word, in state) verdict {
	if len(sources) != 1 || len(names) != 1 || strings.ContainsAny(names[0].text, `/\`) {
		return verdict{}
	}
	to := word{text: path.Join(path.Dir(strings.TrimSuffix(sources[0].text, "/")), names[0].text),
		known: sources[0].known && names[0].known}
	return w.moveOrCopy("mv", options{flags: []option{{name: "-T"}}, operands: []word{sources[0], to}}, in.dir)
}

func (w *psWalker) transferItem(name string, sources []word, given binding, in state) verdict {
	to := w.paths(given["destination"], false, in)
	if len(to) == 0 {
		to = []word{literal(".")}
	}
	// Unlike cp, it copies several files onto one, and a folder without its files.
	if len(to) > 1 || (len(sources) > 1 && !w.isFolder(resolve(in.dir, to[0].text))) {
		return verdict{}
	}
	opts := options{operands: append(sources, to[0])}
	if name == "move-item" {
		return w.moveOrCopy("mv", opts, in.dir)
	}
	if given.has("recurse") {
		opts.flags = []option{{name: "-r"}}
	} else if slices.ContainsFunc(sources, func(source word) bool { return w.isFolder(resolve(in.dir, source.text)) }) {
		return verdict{}
	}
	return w.moveOrCopy("cp", opts, in.dir)
}
