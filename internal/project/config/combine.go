package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// The values of the project tag, which every key must have. It says what a
// project's file may do to the user's setting without the user's approval.
const (
	mayChange = "any"      // a preference that guards nothing
	mayAdd    = "add"      // a list of protections: the project's entries are added to the user's
	mayRaise  = "raise"    // a higher number, or true. Values named after the word rank above all others, lowest first
	mayLower  = "lower"    // a lower number, false, or fewer entries of a list
	mayNarrow = "narrow"   // like lower, for a list in which no entry means all
	mayAsk    = "approved" // every change needs approval
	mayNot    = "never"    // only the user's own file may set the key
)

// A Change is a key that the project's file sets to another value than the user has.
type Change struct {
	Key string

	// From and To are the user's and the project's value, as JSON.
	From, To string

	// Loosens is set if the change needs the user's approval.
	Loosens bool
}

// Combined is the result of laying a project's settings over the user's.
type Combined struct {
	// Strict has only the changes that need no approval, and Approved has them all.
	Strict, Approved Config

	Changes []Change
}

// Combine merges the two layers key by key. project is a copy of user to which the project's file was applied.
func Combine(user, project Config) Combined {
	c := Combined{Strict: user, Approved: project}
	c.section(reflect.ValueOf(&c.Strict).Elem(), reflect.ValueOf(&c.Approved).Elem(), "")
	return c
}

func (c *Combined) section(strict, approved reflect.Value, prefix string) {
	for i := range strict.NumField() {
		own := strict.Field(i)
		wanted := approved.Field(i)
		if reflect.DeepEqual(own.Interface(), wanted.Interface()) || (own.Kind() == reflect.Slice && own.Len()+wanted.Len() == 0) {
			continue
		}
		tag := strict.Type().Field(i).Tag
		key := prefix + tag.Get("yaml")
		if own.Kind() == reflect.Struct {
			c.section(own, wanted, key+".")
			continue
		}
		rule, ranking, _ := strings.Cut(tag.Get("project"), " ")
		if rule == mayAdd {
			wanted.Set(reflect.AppendSlice(own.Slice3(0, own.Len(), own.Len()), wanted))
		}
		change := Change{Key: key, From: encode(own), To: encode(wanted), Loosens: !allows(rule, strings.Fields(ranking), own, wanted)}
		c.Changes = append(c.Changes, change)
		if !change.Loosens {
			own.Set(wanted)
		}
	}
}

// Loosened lists the keys with which the later of two configs guards less than the earlier one.
func Loosened(before, after Config) []Change {
	return loosened(reflect.ValueOf(before), reflect.ValueOf(after), "")
}

func loosened(before, after reflect.Value, prefix string) (changes []Change) {
	for i := range before.NumField() {
		from := before.Field(i)
		to := after.Field(i)
		tag := before.Type().Field(i).Tag
		key := prefix + tag.Get("yaml")
		if from.Kind() == reflect.Struct {
			changes = append(changes, loosened(from, to, key+".")...)
			continue
		}
		rule, ranking, _ := strings.Cut(tag.Get("project"), " ")
		if rule == mayAdd {
			rule = mayRaise
		}
		// A key that always needs approval has no direction.
		if rule != mayAsk && encode(from) != encode(to) && !allows(rule, strings.Fields(ranking), from, to) {
			changes = append(changes, Change{Key: key, From: encode(from), To: encode(to), Loosens: true})
		}
	}
	return changes
}

// allows reports whether a rule lets the project replace own with wanted, which differs from it.
func allows(rule string, ranking []string, own, wanted reflect.Value) bool {
	switch rule {
	case mayChange, mayAdd:
		return true
	case mayRaise:
		return exceeds(wanted, own, ranking)
	case mayLower:
		return exceeds(own, wanted, ranking)
	case mayNarrow:
		return own.Len() == 0 || (wanted.Len() > 0 && exceeds(own, wanted, nil))
	}
	return false
}

// exceeds reports whether a ranks above b. Of two lists, a does if it has every entry of b.
func exceeds(a, b reflect.Value, ranking []string) bool {
	if order := cmp.Compare(slices.Index(ranking, fmt.Sprint(a)), slices.Index(ranking, fmt.Sprint(b))); order != 0 {
		return order > 0
	}
	switch value := a.Interface().(type) {
	case bool:
		return value
	case int:
		return a.Int() > b.Int()
	case float64:
		return value > b.Float()
	case []string:
		entries, _ := b.Interface().([]string)
		return !slices.ContainsFunc(entries, func(entry string) bool { return !slices.Contains(value, entry) })
	case []CheckCommand:
		commands, _ := b.Interface().([]CheckCommand)
		return !slices.ContainsFunc(commands, func(command CheckCommand) bool {
			return !slices.ContainsFunc(value, func(kept CheckCommand) bool { return reflect.DeepEqual(kept, command) })
		})
	}
	return false
}

func encode(value reflect.Value) string {
	if value.Kind() == reflect.Slice && value.Len() == 0 {
		return "[]"
	}
	encoded, _ := json.Marshal(value.Interface()) // what was decoded from YAML and validated always marshals
	return string(encoded)
}
