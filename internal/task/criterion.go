package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/redact"
	"chainguard/internal/store"
	"chainguard/internal/words"
)

const (
	maxCriteria      = 100
	maxCriterionText = 300
	maxCommandLength = 2000
)

// A Criterion is an acceptance criterion or a checklist item. With a Check,
// only a passing run of that command on the present code proves it.
type Criterion struct {
	Text  string `json:"item" need:"true"`
	Check string `json:"check,omitempty" doc:"Command whose exit 0 proves it"`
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
	c.Text, c.Check = given.Item+given.Criterion+given.Text, given.Check+given.Command
	return nil
}

// CleanCommand returns a command fit to be stored and shown, or says why it is not.
func CleanCommand(command string) (string, error) {
	command = strings.TrimSpace(command)
	switch {
	case len(command) > maxCommandLength:
		return "", fmt.Errorf("the command is longer than %d bytes; put it in a script", maxCommandLength)
	case strings.ContainsFunc(command, func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsGraphic(r) }):
		return "", errors.New("the command holds control characters, which a person could not review")
	case redact.Text(command) != command:
		return "", errors.New("the command seems to hold a secret, which is never stored; have it read the secret from the environment")
	}
	return command, nil
}

func cleanCriteria(given []Criterion) ([]Criterion, error) {
	if len(given) > maxCriteria {
		return nil, fmt.Errorf("%d criteria are more than the limit of %d; split the task", len(given), maxCriteria)
	}
	var criteria []Criterion
	for _, criterion := range given {
		command, err := CleanCommand(criterion.Check)
		if err != nil {
			return nil, err
		}
		text := words.Line(redact.Text(criterion.Text), maxCriterionText)
		if twin := indexOf(criteria, text); twin >= 0 && command != "" {
			criteria[twin].Check = command
		} else if twin < 0 && text != "" {
			criteria = append(criteria, Criterion{text, command})
		}
	}
	return criteria, nil
}

func indexOf(criteria []Criterion, text string) int {
	return slices.IndexFunc(criteria, func(c Criterion) bool { return strings.EqualFold(c.Text, text) })
}

// FindCriterion returns the index of the criterion with this text or number.
func (t *Task) FindCriterion(name string) (int, error) {
	name = words.Line(redact.Text(name), maxCriterionText)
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

// Tick records or withdraws the agent's claim that a criterion is met.
func (t *Task) Tick(index int, fulfilled bool) store.Op {
	if fulfilled {
		return t.Ref().Set(Claim, t.Criteria[index].Text, "claimed")
	}
	return t.Ref().Clear(Claim, t.Criteria[index].Text)
}

// Bind ties a criterion to a command.
func (t *Task) Bind(index int, command string) ([]store.Op, error) {
	command, err := CleanCommand(command)
	if err != nil {
		return nil, err
	}
	before := slices.Clone(t.Criteria)
	t.Criteria[index].Check = command
	ops := []store.Op{t.Ref().SetScope(t.Scope)}
	for _, amendment := range criteriaAmendments(before, t.Criteria) {
		ops = append(ops, t.Ref().Add(Amendment, amendment))
	}
	return ops, nil
}

// criteriaAmendments names what makes the criteria easier to meet.
func criteriaAmendments(before, after []Criterion) []string {
	var amendments []string
	for _, old := range before {
		switch index := indexOf(after, old.Text); {
		case index < 0:
			amendments = append(amendments, "criterion dropped: "+old.Text)
		case old.Check != "" && after[index].Check == "":
			amendments = append(amendments, fmt.Sprintf("check `%s` dropped from criterion: %s", old.Check, old.Text))
		case old.Check != "" && after[index].Check != old.Check:
			amendments = append(amendments, fmt.Sprintf("check `%s` replaced by `%s` for criterion: %s", old.Check, after[index].Check, old.Text))
		}
	}
	return amendments
}
