package params

import (
	"encoding/json"
	"reflect"
	"strings"
)

// A Schema is the part of JSON Schema that tools use.
type Schema struct {
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Default     any                `json:"default,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
}

// SchemaOf describes a type.
func SchemaOf(t reflect.Type) *Schema {
	schema := &Schema{Type: typeName(t)}
	switch t.Kind() {
	case reflect.Slice:
		schema.Items = SchemaOf(t.Elem())
	case reflect.Struct:
		schema.Properties = map[string]*Schema{}
		for field := range t.Fields() {
			schema.Properties[nameOf(field)] = fieldSchema(field)
			if field.Tag.Get("need") != "" {
				schema.Required = append(schema.Required, nameOf(field))
			}
		}
	}
	return schema
}

func fieldSchema(field reflect.StructField) *Schema {
	schema := SchemaOf(field.Type)
	schema.Description, schema.Enum = field.Tag.Get("doc"), strings.Fields(field.Tag.Get("oneof"))
	if items := field.Tag.Get("items"); items != "" {
		schema.Items = &Schema{Type: items}
	}
	if value := field.Tag.Get("default"); value != "" && schema.Type == "string" {
		schema.Default = value
	} else if value != "" {
		schema.Default = json.RawMessage(value)
	}
	return schema
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Int:
		return "integer"
	case reflect.Float64:
		return "number"
	case reflect.Slice:
		return "array"
	case reflect.Struct, reflect.Map:
		return "object"
	}
	return ""
}
