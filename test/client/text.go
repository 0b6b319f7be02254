package client

import (
	"strings"
	"testing"
)

// Text is something that the model was sent, the user was shown or a command printed.
type Text struct {
	t     testing.TB
	label string
	text  string
}

func (x Text) String() string { return x.text }

// Has fails the test unless every part is in the text.
func (x Text) Has(parts ...string) Text {
	x.t.Helper()
	for _, part := range parts {
		if !strings.Contains(x.text, part) {
			x.t.Errorf("%q is missing from %s:\n%s", part, x.label, x.text)
		}
	}
	return x
}

// Lacks fails the test if any part is in the text.
func (x Text) Lacks(parts ...string) Text {
	x.t.Helper()
	for _, part := range parts {
		if strings.Contains(x.text, part) {
			x.t.Errorf("%q should not be in %s:\n%s", part, x.label, x.text)
		}
	}
	return x
}

// IsEmpty fails the test if there is any text.
func (x Text) IsEmpty() {
	x.t.Helper()
	if x.text != "" {
		x.t.Errorf("%s should be empty:\n%s", x.label, x.text)
	}
}
