package mcp

import (
	"reflect"
	"testing"

	"chainguard/internal/tools/permissions"
)

// The hook cannot link the server, so it reads our tools' arguments by the table in package permissions.
func TestTheHookDecodesArgumentsAsTheServerDoes(t *testing.T) {
	parameters := map[string]reflect.Type{}
	for _, set := range toolsets() {
		for _, defined := range set.tools() {
			parameters[defined.name] = defined.parameters
		}
	}
	for _, entry := range permissions.Tools() {
		switch actual := parameters[entry.Name]; {
		case actual == nil:
			t.Errorf("there is no tool %s", entry.Name)
		case entry.Parameters.NumField() > 0 && entry.Parameters != actual:
			t.Errorf("%s: the hook decodes %v, but the server decodes %v", entry.Name, entry.Parameters, actual)
		}
	}
}
