package shell

import (
	"slices"
	"strings"
)

// options are a command's words, sorted as getopt would.
type options struct {
	flags    []option
	operands []word
	cut      bool // reading stopped at a word that cannot be known
}

type option struct {
	name  string
	value word
}

// parseOptions reads options anywhere among the operands. The spec lists them,
// with "=" after those that take a value and "?" after those that may have one
// attached. It fails on any other option, and on a word that could be one.
func parseOptions(args []word, spec string) (options, bool) { return readOptions(args, spec, false) }

// leadingOptions is like parseOptions, but stops at the first operand.
func leadingOptions(args []word, spec string) (options, bool) { return readOptions(args, spec, true) }

func readOptions(args []word, spec string, leading bool) (opts options, ok bool) {
	for len(args) > 0 {
		arg := args[0]
		switch {
		case !arg.known && !arg.operand:
			opts.cut = true
			return opts, false
		case arg.text == "--":
			opts.operands = append(opts.operands, args[1:]...)
			return opts, true
		case arg.known && len(arg.text) > 1 && arg.text[0] == '-':
			if args, ok = opts.readFlag(arg.text, args[1:], spec); !ok {
				return opts, false
			}
		case leading:
			opts.operands = args
			return opts, true
		default:
			opts.operands, args = append(opts.operands, arg), args[1:]
		}
	}
	return opts, true
}

func (o *options) readFlag(text string, rest []word, spec string) ([]word, bool) {
	for {
		name, attached, hasValue := strings.Cut(text, "=")
		long := strings.HasPrefix(text, "--") || len(name) > 2 && (among(name, spec) || among(name+"=", spec))
		if !long {
			name, attached, hasValue = text[:2], text[2:], len(text) > 2
		}
		switch {
		case among(name+"=", spec) && !hasValue:
			if len(rest) == 0 {
				return nil, false
			}
			o.flags = append(o.flags, option{name, rest[0]})
			return rest[1:], true
		case among(name+"=", spec) || among(name+"?", spec):
			o.flags = append(o.flags, option{name, literal(attached)})
			return rest, true
		case !among(name, spec) || len(text) > 64 || !long && strings.HasPrefix(attached, "-"):
			return nil, false
		}
		o.flags = append(o.flags, option{name: name})
		if long || !hasValue {
			return rest, !hasValue
		}
		text = "-" + attached
	}
}

func (o options) values(names string) []word {
	var values []word
	for _, f := range o.flags {
		if among(f.name, names) {
			values = append(values, f.value)
		}
	}
	return values
}

func (o options) has(names string) bool { return len(o.values(names)) > 0 }

// lacks reports whether args certainly hold none of the given short option
// letters and none of the long options, which may be abbreviated.
func lacks(args []word, letters string, long ...string) bool {
	return !slices.ContainsFunc(args, func(arg word) bool {
		name, _, _ := strings.Cut(arg.text, "=")
		switch {
		case !arg.known:
			return !arg.operand
		case strings.HasPrefix(name, "--"):
			return name != "--" && slices.ContainsFunc(long, func(option string) bool { return strings.HasPrefix(option, name) })
		}
		return strings.HasPrefix(name, "-") && strings.ContainsAny(arg.text, letters)
	})
}

// avoids is like lacks for programs whose options are whole words.
func avoids(args []word, names string) bool {
	return !slices.ContainsFunc(args, func(arg word) bool {
		name, _, _ := strings.Cut(arg.text, "=")
		return !arg.known && !arg.operand || among(name, names) || strings.HasPrefix(name, "--") && among(name[1:], names)
	})
}

// startsWith reports whether the first word is one of those listed.
func startsWith(args []word, list string) bool {
	return len(args) > 0 && args[0].known && among(args[0].text, list)
}
