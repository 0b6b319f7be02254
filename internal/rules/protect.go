package rules

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/rules/toolcontext"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// storeRequest asks the user to approve a direct write to the store. The user's own files take
// effect without further approval, so the agent must not change them unasked. A project's files
// need no such protection, because they are approved by their hash.

func storeRequest(s *session.Session, detail string) []approval.Request {
	file := Store(s).File
	return []approval.Request{{Kind: "write", Subject: file,
		Question: "Let the agent change your rules in " + words.Line(file, 500) +
			"? What it writes there counts as approved by you." + detail}}
}

// ForEdit returns the approvals needed to edit a file. edited maps the file's current text to its new text.
func ForEdit(s *session.Session, path string, edited func(string) string) []approval.Request {
	if project.Resolve(path) != project.Resolve(Store(s).File) {
		return forContextFile(s, path)
	}
	text, _ := textfile.Read(path, instinct.MaxFileSize) // a missing store counts as empty
	after, err := instinct.Parse(path, edited(string(text)))
	if err != nil {
		return storeRequest(s, "\nThe file would be unreadable, and no rule in it would apply.")
	}
	before, err := instinct.Parse(path, string(text))
	if err != nil {
		before = &instinct.Book{}
	}
	return storeRequest(s, strings.TrimSuffix("\n"+approval.Questions(requestsBetween(before.Rules, after.Rules)), "\n"))
}

func forContextFile(s *session.Session, path string) []approval.Request {
	if !strings.HasSuffix(path, toolcontext.Suffix) || !slices.ContainsFunc(contextFolders(s), func(folder string) bool {
		return project.Resolve(folder) == project.Resolve(filepath.Dir(path))
	}) {
		return nil
	}
	return []approval.Request{{Kind: "write", Subject: path,
		Question: "Let the agent change " + words.Line(path, 500) + "? It is given to the model in every project."}}
}

// ForScript returns the approvals needed to run a command line. It needs one if it writes the store or a
// user context, or if it mentions the store and runs a program whose writes are unknown.
func ForScript(s *session.Session, script shell.Script, call activity.Activity) (requests []approval.Request) {
	if script.ReadOnly() {
		return nil
	}
	store := Store(s).File
	resolved := project.Resolve(store)
	for _, write := range script.Writes() {
		target := project.Resolve(write.Path)
		_, holds := project.Within(target, resolved)
		_, holdsLink := project.Within(write.Path, store)
		isStoreFolder := target == filepath.Dir(resolved) && target != s.Project.Tree.Root
		if target == resolved || ((holds || holdsLink) && (write.Remove || isStoreFolder)) {
			return storeRequest(s, "")
		}
		requests = append(requests, forContextFile(s, write.Path)...)
	}
	opaque := slices.DeleteFunc(slices.Clone(script.Steps), func(step shell.Step) bool {
		return step.Effect != shell.Unknown || (len(step.Args) > 0 && activity.Program(step.Args[0]) == "chainguard")
	})
	if len(opaque) > 0 && (namesStore(s, call) || pointsAtStore(s, opaque)) {
		return storeRequest(s, "")
	}
	return requests
}

// pointsAtStore reports whether a step runs in the store's folder, or has that folder or the store file as an argument.
func pointsAtStore(s *session.Session, steps []shell.Step) bool {
	const maxArguments = 50
	place := Store(s)
	folder, err := os.Stat(place.Path)
	if err != nil {
		return false
	}
	file, _ := os.Stat(place.File) // if it is missing, os.SameFile is false for every file
	_, holdsProject := project.Within(place.Path, s.Project.Tree.Root)
	for _, step := range steps {
		for _, arg := range append([]string{"."}, step.Args[:min(len(step.Args), maxArguments)]...) {
			info, err := os.Stat(project.Absolute(cmp.Or(step.Dir, s.Project.Start), arg))
			if err == nil && (os.SameFile(info, file) || (!holdsProject && os.SameFile(info, folder))) {
				return true
			}
		}
	}
	return false
}

// ForOtherServer returns the approvals needed to call a tool of another MCP server, since that tool may edit files.
func ForOtherServer(s *session.Session, call activity.Activity) []approval.Request {
	name := strings.ToLower(call.Tool[strings.LastIndex(call.Tool, "__")+2:])
	readVerbs := []string{"read", "get", "list", "search", "find", "view"}
	reads := slices.ContainsFunc(readVerbs, func(verb string) bool { return strings.HasPrefix(name, verb) })
	if reads || !namesStore(s, call) {
		return nil
	}
	return storeRequest(s, "")
}

func namesStore(s *session.Session, call activity.Activity) bool {
	names := []string{strings.TrimSuffix(storeName, ".yaml"), "INSTINCTS_PATH"}
	folder := Store(s).Path
	if _, holdsProject := project.Within(folder, s.Project.Tree.Root); !holdsProject {
		names = append(names, folder)
	}
	for _, text := range call.View().Texts {
		for _, name := range names {
			for _, at := range []int{strings.Index(text.Body, name), strings.LastIndex(text.Body, name)} {
				if at >= 0 && !text.Mentioned(at, at+len(name)) {
					return true
				}
			}
		}
	}
	return false
}
