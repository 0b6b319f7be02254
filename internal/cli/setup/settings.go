package setup

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/jsonfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/task/approval"
	"chainguard/templates"
)

// settings are Claude Code's three files. A later one overrides an earlier one.
type settings struct{ user, shared, local *jsonfile.File }

func (s settings) all() []*jsonfile.File { return []*jsonfile.File{s.user, s.shared, s.local} }

func (p *Plan) clientSettings() error {
	asked := p.options.Permissions || p.options.StatusLine
	if p.Template == templates.NoHooks && !asked {
		return nil
	}
	user, userErr := jsonfile.Read(filepath.Join(project.ClientHome(), "settings.json"))
	shared, sharedErr := jsonfile.Read(p.session.Project.Tree.Abs(".claude/settings.json"))
	local, localErr := jsonfile.Read(p.session.Project.Tree.Abs(".claude/settings.local.json"))
	err := errors.Join(userErr, sharedErr, localErr)
	files := settings{user, shared, local}
	switch {
	case err != nil:
	case p.options.Removing:
		err = errors.Join(p.removeRules(shared), p.removeStatusLine(user))
	default:
		err = p.addRules(files)
		p.addStatusLine(files)
	}
	if err == nil || asked {
		return err
	}
	p.Notes = append(p.Notes, "Claude Code's settings are left as they are: "+err.Error())
	return nil
}

func allowed(file *jsonfile.File) (rules []string) {
	for _, rule := range file.Get("permissions", "allow").Array() {
		rules = append(rules, rule.Str)
	}
	return rules
}

func offered(wanted bool) Action {
	if wanted {
		return Add
	}
	return Offer
}

func (p *Plan) addRules(files settings) error {
	missing := harmlessRules()
	for _, file := range files.all() {
		rules := allowed(file)
		all := slices.Contains(rules, serverRule) || slices.Contains(rules, serverRule+"__*")
		missing = slices.DeleteFunc(missing, func(rule string) bool { return all || slices.Contains(rules, rule) })
		if len(missing) == 0 {
			p.add(file.Path, Step{Part: Permissions, Action: Keep, What: "the permission rules"})
			return nil
		}
	}
	for _, rule := range missing {
		if err := files.shared.Append(rule, "permissions", "allow"); err != nil {
			return err
		}
	}
	p.add(files.shared.Path, Step{Part: Permissions, Action: offered(p.options.Permissions),
		What:  words.Count(len(missing), "permission rule"),
		Rules: missing, Request: new(approval.AllowTools(p.session)), write: func() error { return files.shared.Save(0o644) }})
	return nil
}

func (p *Plan) removeRules(file *jsonfile.File) error {
	var removed []string
	for index, rule := range slices.Backward(allowed(file)) {
		if slices.Contains(harmlessRules(), rule) {
			if err := file.Delete("permissions", "allow", strconv.Itoa(index)); err != nil {
				return err
			}
			removed = slices.Insert(removed, 0, rule)
		}
	}
	if len(removed) == 0 {
		return nil
	}
	for _, keys := range [][]string{{"permissions", "allow"}, {"permissions"}} {
		if left := file.Get(keys...).Raw; left == "[]" || left == "{}" {
			if err := file.Delete(keys...); err != nil {
				return err
			}
		}
	}
	p.add(file.Path, Step{Part: Permissions, Action: Remove, What: words.Count(len(removed), "permission rule"), Rules: removed,
		write: func() error { return file.Save(0o644) }})
	return nil
}

func (p *Plan) addStatusLine(files settings) {
	for _, file := range slices.Backward(files.all()) {
		if file.Get("statusLine").IsObject() {
			if p.options.StatusLine {
				p.add(file.Path, Step{Part: StatusLine, Action: Keep, What: "your status line"})
			}
			return
		}
	}
	p.add(files.user.Path, Step{Part: StatusLine, Action: offered(p.options.StatusLine), What: "the status line",
		Request: new(approval.ShowStatusLine(p.session)), write: func() error {
			if _, err := project.LinkCommand(p.session.Project.Home); err != nil {
				return err
			}
			setting := struct {
				Type    string `json:"type"`
				Command string `json:"command"`
			}{"command", p.session.Project.Command() + " statusline"}
			if err := files.user.Set(setting, "statusLine"); err != nil {
				return err
			}
			return files.user.Save(0o600)
		}})
}

// removeStatusLine acts only on an explicit flag, since that line serves every project.
func (p *Plan) removeStatusLine(file *jsonfile.File) error {
	program, ours := strings.CutSuffix(file.Get("statusLine", "command").Str, " statusline")
	if !p.options.StatusLine || !ours || !strings.HasPrefix(filepath.Base(program), "chainguard") {
		return nil
	}
	p.add(file.Path, Step{Part: StatusLine, Action: Remove, What: "the status line", write: func() error { return file.Save(0o600) }})
	return file.Delete("statusLine")
}
