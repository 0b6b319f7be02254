// Package languagestest checks a package's support for languages against the table.
package languagestest

import (
	"testing"

	"chainguard/internal/project/languages"
)

// CheckSlot fails the test for each language that neither fills the slot nor lists it in Lacks,
// or that does both. name is the slot's name, and remedy says how to fill it.
func CheckSlot(t *testing.T, slot languages.Slot, name, remedy string, filled func(*languages.Language) bool) {
	t.Helper()
	for _, language := range languages.All {
		switch isFilled := filled(language); {
		case !isFilled && language.Has(slot):
			t.Errorf("%s has no %s: %s, or add %s to its Lacks", language.Name, name, remedy, name)
		case isFilled && !language.Has(slot):
			t.Errorf("%s has %s: remove it from its Lacks", language.Name, name)
		}
	}
}
