package rules

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// A Sharing moves one of the user's rules into the repository. Each rule gets a file of its
// own that holds only its terms and examples, so that branches which share rules merge cleanly.
type Sharing struct {
	ID string

	// approve also asks the user to approve the rule.
	approve bool
}

// SharedPath is the file, from the project's root, that [Sharing] writes for a rule.
func SharedPath(id string) string { return sharedFolder + "/instincts/" + id + instinctSuffix }

func (h Sharing) apply(s *session.Session, book *instinct.Book) (*Result, error) {
	own := book.Find(h.ID)
	existing, exists := findShared(s, h.ID)
	switch {
	case own == nil && exists:
		return nil, fmt.Errorf("%s is already shared, in %s", h.ID, existing.SharedIn)
	case own == nil:
		return nil, notInStore(s, h.ID)
	case !(Rule{Instinct: own}).belongs(s):
		return nil, fmt.Errorf("%s belongs to %s; share it from there", h.ID, own.Project)
	case own.Confidence < own.MinConfidence || (!own.Active && !h.approve && own.ApprovedBy == instinct.Human):
		return nil, fmt.Errorf("%s is inactive or below its threshold; approve or tune it first", h.ID)
	}
	shared, text, err := sharedForm(s, own)
	if err != nil {
		return nil, err
	}
	target := s.Project.Tree.Abs(shared.SharedIn)
	switch {
	case exists && existing.Terms() != shared.Terms():
		return nil, fmt.Errorf("%s already has a different rule %s; edit it there, or store yours under another id", existing.SharedIn, h.ID)
	case exists:
		shared = existing
	case textfile.Exists(target):
		return nil, fmt.Errorf("%s already exists; move it away, or store the rule under another id", shared.SharedIn)
	case !project.IsWithin(s.Project.Tree.Root, project.Resolve(target)):
		return nil, fmt.Errorf("%s leads out of the project, through a symbolic link", shared.SharedIn)
	}
	result := &Result{Rule: &shared,
		Message: "Shared " + h.ID + " in " + shared.SharedIn + ". Commit that file to give the rule to your team."}
	approved := isInEffect(own)
	if h.approve {
		request := shared.sharedRequest()
		request.Lasting = false // an approval that is remembered would not be asked for, and the file would be written unasked
		request.Question = "Approve this rule, and add it to the repository as " + shared.SharedIn + "?\n" + shared.Describe()
		result.requests, approved = []approval.Request{request}, true
	} else if !approved {
		result.Message += " You have not approved it yet: `chainguard instinct approve " + h.ID + "` does."
	}
	if own.Project == "" && isInEffect(own) {
		result.Message += " Your own copy stays for your other projects; here the two count as one."
	} else {
		result.moved = own
		book.Remove(h.ID)
	}
	result.beforeWrite = func() (err error) {
		if !exists {
			err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), textfile.Write(target, text, 0o644))
		}
		if err == nil && approved {
			err = shared.grant(s)
		}
		return err
	}
	return result, nil
}

func namesPrivateFolder(s *session.Session, text string) bool {
	home, _ := os.UserHomeDir() // without one, nothing can name it
	// A pattern may escape the dots and slashes of a path.
	plain := strings.NewReplacer(`\\`, "/", `\/`, "/", `\.`, ".", `\-`, "-", `\`, "/").Replace(text)
	return slices.ContainsFunc([]string{s.Project.Tree.Root, s.Project.Identity(), s.Project.Home, home}, func(folder string) bool {
		// A folder such as /app may be a path in the project too.
		isTelling := strings.Count(filepath.ToSlash(folder), "/") > 1
		return (isTelling && strings.Contains(plain, filepath.ToSlash(folder))) ||
			(folder == home && len(home) > 1 && strings.Contains(" "+plain, " "+home+"/"))
	})
}

// sharedForm returns a rule as its file in the repository will give it, and the text of that file.
func sharedForm(s *session.Session, own *instinct.Instinct) (Rule, []byte, error) {
	path := SharedPath(own.ID)
	isPrivate := func(text string) bool { return namesPrivateFolder(s, text) }
	public := *own
	public.Rule = strings.ReplaceAll(own.Rule, s.Project.Tree.Root+string(filepath.Separator), "")
	public.Examples.Match = slices.DeleteFunc(slices.Clone(own.Examples.Match), isPrivate)
	public.Examples.NoMatch = slices.DeleteFunc(slices.Clone(own.Examples.NoMatch), isPrivate)
	if n := slices.IndexFunc(public.Texts(), isPrivate); n >= 0 {
		return Rule{}, nil, fmt.Errorf("%s is not shared, because %q names a folder of this machine; "+
			"write the path from the project's root, in %s",
			own.ID, words.Line(public.Texts()[n], 200), Store(s).File)
	}
	if err := public.Check(s.Project.Redactor()); err != nil {
		return Rule{}, nil, fmt.Errorf("%s is not shared: %w", own.ID, err)
	}
	text, err := public.SharedFile()
	if err != nil {
		return Rule{}, nil, err
	}
	rules, problems := parseShared(path, text)
	if len(rules) != 1 {
		return Rule{}, nil, fmt.Errorf("%s is not shared: %s", own.ID, strings.Join(problems, "; "))
	}
	return rules[0], text, nil
}
