package schema

import (
	"reflect"
	"testing"
)

func TestTagsBecomeACompactSchema(t *testing.T) {
	type parameters struct {
		Mode  string   `json:"mode" need:"true" oneof:"a b" default:"a" doc:"How"`
		Limit *int     `json:"limit" default:"5"`
		Files []string `json:"files"`
		Data  any      `json:"data"`
	}
	const want = `{"type":"object","properties":{"mode":{"type":"string","description":"How","default":"a","enum":["a","b"]},` +
		`"limit":{"type":"integer","default":5},"files":{"type":"array","items":{"type":"string"}},"data":{},` +
		`"dir":{"type":"string"}},"required":["mode"]}`
	if got := string(For(reflect.TypeFor[parameters](), "dir")); got != want {
		t.Errorf("got %s", got)
	}
}
