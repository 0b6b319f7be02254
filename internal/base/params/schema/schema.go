// Package schema describes a tool's parameter struct as JSON Schema, with the tags that package params lists.
// It is separate from params so that the hooks, which decode arguments too, do not link jsonschema-go.
package schema

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"chainguard/internal/base/params"
)

// anyValue marks a schema that allows everything. The library would write it as true, but MCP requires an object.
const anyValue = "any value"

// For returns the schema of a struct, with further string parameters that the struct does not declare.
// It panics on a type that JSON cannot represent.
func For(t reflect.Type, extra ...string) json.RawMessage {
	schema, err := jsonschema.ForType(t, nil)
	if err != nil {
		panic(err)
	}
	applyTags(schema, t)
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for _, name := range extra {
		schema.Properties[name] = &jsonschema.Schema{Type: "string"}
	}
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return bytes.ReplaceAll(encoded, []byte(`{"$comment":"`+anyValue+`"}`), []byte("{}"))
}

// applyTags adds what the tags say, and drops "null" types and additionalProperties:
// they would cost the model tokens in every session, and params.Decode checks both anyway.
func applyTags(schema *jsonschema.Schema, t reflect.Type) {
	if len(schema.Types) > 0 {
		schema.Type = schema.Types[len(schema.Types)-1]
		schema.Types = nil
	}
	schema.AdditionalProperties = nil
	schema.Required = nil
	switch t.Kind() {
	case reflect.Interface:
		schema.Comment = anyValue
	case reflect.Slice:
		applyTags(schema.Items, t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			applyFieldTags(schema.Properties[params.Name(field)], field)
			if field.Tag.Get("need") != "" {
				schema.Required = append(schema.Required, params.Name(field))
			}
		}
	}
}

func applyFieldTags(schema *jsonschema.Schema, field reflect.StructField) {
	applyTags(schema, field.Type)
	schema.Description = field.Tag.Get("doc")
	for _, word := range strings.Fields(field.Tag.Get("oneof")) {
		schema.Enum = append(schema.Enum, word)
	}
	if items := field.Tag.Get("items"); items != "" {
		schema.Items = &jsonschema.Schema{Type: items}
	}
	if value := field.Tag.Get("default"); value != "" {
		schema.Default = json.RawMessage(value)
		if schema.Type == "string" {
			schema.Default, _ = json.Marshal(value) // a string always marshals
		}
	}
}
