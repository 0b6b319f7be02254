package toon

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const digits = "0123456789"

func (e *encoder) primitive(n node) string {
	switch {
	case n.Type == gjson.Number:
		return number(n)
	case n.Type != gjson.String:
		return n.Raw
	case needsQuotes(n.Str, e.delimiter):
		return quote(n.Str)
	}
	return n.Str
}

// number keeps every digit of an integer, and avoids exponents in the everyday range.
func number(n node) string {
	switch size := math.Abs(n.Num); {
	case size == 0:
		return "0"
	case !strings.ContainsAny(n.Raw, ".eE") || size < 1e-6 || size >= 1e21:
		return n.Raw
	}
	return strconv.FormatFloat(n.Num, 'f', -1, 64)
}

func needsQuotes(s, delimiter string) bool {
	return s == "" || s == "true" || s == "false" || s == "null" || s[0] == '-' || s[0] == '#' || s != strings.TrimSpace(s) ||
		strings.ContainsAny(s, `:"\[]{}`+delimiter) || strings.ContainsFunc(s, func(r rune) bool { return r < ' ' }) || looksNumeric(s)
}

func looksNumeric(s string) bool {
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(s), "e")
	whole, fraction, dotted := strings.Cut(unsigned(mantissa), ".")
	return isDigits(whole) && (!dotted || isDigits(fraction)) && (!scaled || isDigits(unsigned(exponent)))
}

func unsigned(s string) string { return strings.TrimPrefix(strings.TrimPrefix(s, "+"), "-") }
func isDigits(s string) bool   { return s != "" && strings.Trim(s, digits) == "" }

func key(name string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	if name != "" && strings.IndexByte(letters, name[0]) >= 0 && strings.Trim(name, letters+digits+".") == "" {
		return name
	}
	return quote(name)
}

func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			b.WriteByte('\\')
			b.WriteByte(`"\nrt`[i])
		case r < ' ':
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
