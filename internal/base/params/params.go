// Package params decodes and validates a tool's arguments into a struct. The client validates nothing.
//
// Tags beside json: doc (the description), need:"true" (required), oneof
// (allowed words), default (shown, and decoded when absent), range (allowed
// numbers) and items (the schema type of a list's elements).
package params

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"chainguard/internal/base/spelling"
)

// MaxSize is the maximum size of one call's arguments, in bytes.
const MaxSize = 4 << 20

// Common is what every tool accepts.
type Common struct {
	WorkingDir string `json:"working_dir"`
	Ctx        any    `json:"ctx"`
}

// Split separates the common arguments from the tool's own.
func Split(raw []byte) (Common, map[string]json.RawMessage, error) {
	var common Common
	if len(raw) > MaxSize {
		return common, nil, fmt.Errorf("the arguments have %d bytes; the limit is %d", len(raw), MaxSize)
	}
	var own map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &own) != nil {
		return common, nil, errors.New("the arguments must be a JSON object")
	}
	if len(raw) > 0 && json.Unmarshal(raw, &common) != nil {
		return common, nil, errors.New("working_dir must be a string")
	}
	delete(own, "working_dir")
	delete(own, "ctx")
	return common, own, nil
}

// Decode fills the struct that into points to.
func Decode(given map[string]json.RawMessage, into any) error {
	target := reflect.ValueOf(into).Elem()
	var names []string
	for field := range target.Type().Fields() {
		names = append(names, Name(field))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if len(names) == 0 {
			return fmt.Errorf("unknown parameter %q; this tool takes none", name)
		}
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown parameter %q; %s", name, spelling.OneOf(name, names))
		}
	}
	for i, name := range names {
		if err := decodeField(given[name], target.Field(i), target.Type().Field(i).Tag); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
	}
	return nil
}

// Name returns the parameter that a field holds.
func Name(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func decodeField(raw json.RawMessage, field reflect.Value, tag reflect.StructTag) error {
	var text string
	isText := json.Unmarshal(raw, &text) == nil
	blank := len(raw) == 0 || string(raw) == "null" || (isText && strings.TrimSpace(text) == "" && field.Kind() != reflect.Pointer)
	switch {
	case blank && tag.Get("need") != "":
		return errors.New("is required")
	case blank && tag.Get("default") == "":
		return nil
	case blank:
		text = tag.Get("default")
		isText = true
		raw, _ = json.Marshal(text)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber() // a large id in free-form data must not be rounded
	if err := decoder.Decode(field.Addr().Interface()); err != nil {
		field.SetZero()
		if !decodeLoosely(raw, text, isText, field) {
			return fmt.Errorf("must be %s", describe(field.Type(), err))
		}
	}
	if tag.Get("need") != "" && field.Kind() == reflect.Slice && field.Len() == 0 {
		return errors.New("must not be empty")
	}
	return validate(reflect.Indirect(field), tag)
}

// decodeLoosely accepts what models send in place of the right type: a number or
// a list as text, one item for a list, a number for an id.
func decodeLoosely(raw json.RawMessage, text string, isText bool, field reflect.Value) bool {
	var candidates [][]byte
	if isText {
		candidates = append(candidates, []byte(text))
	}
	if isText && field.Kind() == reflect.Slice {
		candidates = append(candidates, slices.Concat([]byte("["), raw, []byte("]")))
	}
	if field.Kind() == reflect.String && len(bytes.Trim(raw, "0123456789")) == 0 {
		candidates = append(candidates, slices.Concat([]byte(`"`), raw, []byte(`"`)))
	}
	return slices.ContainsFunc(candidates, func(candidate []byte) bool {
		field.SetZero()
		return json.Unmarshal(candidate, field.Addr().Interface()) == nil
	})
}

func validate(value reflect.Value, tag reflect.StructTag) error {
	if allowed := strings.Fields(tag.Get("oneof")); len(allowed) > 0 {
		index := slices.IndexFunc(allowed, func(word string) bool { return strings.EqualFold(word, value.String()) })
		if index < 0 {
			return fmt.Errorf("must be one of %s, not %q", strings.Join(allowed, ", "), value.String())
		}
		value.SetString(allowed[index])
	}
	if bounds := tag.Get("range"); bounds != "" {
		var low, high float64
		_, _ = fmt.Sscan(bounds, &low, &high)
		if number := value.Convert(reflect.TypeFor[float64]()).Float(); number < low || number > high {
			return fmt.Errorf("must be between %s", strings.Replace(bounds, " ", " and ", 1))
		}
	}
	return nil
}

func describe(t reflect.Type, cause error) string {
	var mismatch *json.UnmarshalTypeError
	switch name := typeName(t); {
	case !errors.As(cause, &mismatch):
		return "valid: " + cause.Error()
	case name == "array":
		return "an array of " + typeName(t.Elem()) + "s"
	case t.Kind() == reflect.Map && t.Elem().Kind() == reflect.String:
		return "an object whose values are strings"
	case name == "integer" || name == "object":
		return "an " + name
	default:
		return "a " + name
	}
}

// typeName is JSON's name for a type.
func typeName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number",
		reflect.Slice: "array", reflect.Struct: "object", reflect.Map: "object",
	}[t.Kind()]
}
