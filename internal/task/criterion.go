package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/task/session"
)

const (
	maxCriteria      = 100
	maxCriterionText = 300
	maxCommandLength = 2000
)

// A Criterion is an acceptance criterion or a checklist item. With a Check,
// only a passing run of that command on the current code proves it.
type Criterion struct {
	Text  string `json:"item" need:"true"`
	Check string `json:"check,omitempty" doc:"Command whose exit 0 proves it, or GET /path -> 200"`
}

// UnmarshalJSON takes a plain text as well as an object.
func (c *Criterion) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.Text) == nil {
		return nil
	}
	var given struct{ Item, Criterion, Text, Check, Command string }
	if json.Unmarshal(data, &given) != nil || given.Item+given.Criterion+given.Text == "" {
		return errors.New(`each one is a text or {"item": text, "check": command}`)
	}
	c.Text = given.Item + given.Criterion + given.Text
	c.Check = given.Check + given.Command
	return nil
}

// CleanCommand returns a command that is safe to store and show, or an error that says why it is not.
func CleanCommand(s *session.Session, command string) (string, error) {
	command = strings.TrimSpace(command)
	switch {
	case len(command) > maxCommandLength:
		return "", fmt.Errorf("the command is longer than %d bytes; put it in a script", maxCommandLength)
	case strings.ContainsFunc(command, func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsGraphic(r) }):
		return "", errors.New("the command contains control characters, which a user could not review")
	case s.Project.Redact(command) != command:
		return "", errors.New("the command seems to contain a secret, which is never stored; have it read the secret from the environment")
	}
	return command, nil
}

func cleanCriteria(s *session.Session, given []Criterion) ([]Criterion, error) {
	if len(given) > maxCriteria {
		return nil, fmt.Errorf("%d criteria are more than the limit of %d; split the task", len(given), maxCriteria)
	}
	var criteria []Criterion
	for _, criterion := range given {
		command, err := CleanCommand(s, criterion.Check)
		if err != nil {
			return nil, err
		}
		text := words.Line(s.Project.Redact(criterion.Text), maxCriterionText)
		if same := indexOf(criteria, text); same >= 0 && command != "" {
			criteria[same].Check = command
		} else if same < 0 && text != "" {
			criteria = append(criteria, Criterion{text, command})
		}
	}
	return criteria, nil
}

func indexOf(criteria []Criterion, text string) int {
	return slices.IndexFunc(criteria, func(c Criterion) bool { return strings.EqualFold(c.Text, text) })
}

// findCriterion returns the index of the criterion with this text or number.
func (t *Task) findCriterion(name string) (int, error) {
	name = words.Line(name, maxCriterionText)
	if index := indexOf(t.Criteria, name); index >= 0 {
		return index, nil
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(t.Criteria) {
		return number - 1, nil
	}
	if len(t.Criteria) == 0 {
		return 0, errors.New("this task has no criteria; chainguard_set_scope takes acceptance_criteria")
	}
	var list strings.Builder
	for i, criterion := range t.Criteria {
		fmt.Fprintf(&list, "\n%d. %s", i+1, criterion.Text)
	}
	return 0, fmt.Errorf("no criterion %q. Give the text or number of one of:%s", name, &list)
}

// Answer binds a criterion to a command, or records or withdraws the agent's
// claim that it is met. If neither is given, it records the claim.
func (t *Task) Answer(s *session.Session, name string, fulfilled *bool, command string) error {
	index, err := t.findCriterion(s.Project.Redact(name))
	if err != nil {
		return err
	}
	if command, err = CleanCommand(s, command); err != nil {
		return err
	}
	criterion := &t.Criteria[index]
	ref := t.Ref()
	switch {
	case command != "":
		before := slices.Clone(t.Criteria)
		criterion.Check = command
		ops := []session.Op{ref.SetScope(t.Scope)}
		for _, amendment := range criteriaAmendments(before, t.Criteria) {
			ops = append(ops, ref.Add(Amendment, amendment))
		}
		return s.Write(ops...)
	case fulfilled != nil && !*fulfilled:
		return s.Write(ref.Clear(Claim, criterion.Text))
	case criterion.Check != "":
		return fmt.Errorf("%q cannot be ticked: only a passing run of `%s` proves it. Run that, or call chainguard_run_checklist",
			criterion.Text, criterion.Check)
	}
	return s.Write(ref.Set(Claim, criterion.Text, "claimed"))
}

// criteriaAmendments lists the changes that make the criteria easier to meet.
func criteriaAmendments(before, after []Criterion) []string {
	var amendments []string
	for _, old := range before {
		switch index := indexOf(after, old.Text); {
		case index < 0:
			amendments = append(amendments, "criterion dropped: "+old.Text)
		case old.Check != "" && after[index].Check == "":
			amendments = append(amendments, fmt.Sprintf("check `%s` dropped from criterion: %s", old.Check, old.Text))
		case old.Check != "" && after[index].Check != old.Check:
			amendments = append(amendments,
				fmt.Sprintf("check `%s` replaced by `%s` for criterion: %s", old.Check, after[index].Check, old.Text))
		}
	}
	return amendments
}
