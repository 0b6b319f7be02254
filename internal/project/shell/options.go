package shell

import (
	"slices"
	"strings"
)

// A Syntax describes a program's options. Its parser reads --name=value, "--" and
// clusters of short options such as -xk name, as getopt does.
type Syntax struct {
	// Options is a space-separated list. "=" follows an option that takes a value,
	// and "?" one whose value is optional and must be attached. An option that is
	// not listed takes no value. The entry "+" makes words such as +nightly options.
	Options string

	// NoClusters is set if -race is one option and not four, as for the go command.
	NoClusters bool

	// strict makes parsing fail on an option that is not listed, and on a word
	// whose value is unknown and so could be one.
	strict bool
}

// WithValues returns s extended by space-separated lists of options that take a value.
func (s Syntax) WithValues(lists ...string) Syntax {
	if names := strings.Fields(strings.Join(lists, " ")); len(names) > 0 {
		s.Options += " " + strings.Join(names, "= ") + "="
	}
	return s
}

// An Argument is an option with its value, or an operand, which has only a Value.
type Argument struct{ Option, Value string }

// Is reports whether the argument is one of the space-separated options.
func (a Argument) Is(options string) bool { return among(a.Option, options) }

func (a Argument) String() string { return strings.TrimSpace(a.Option + " " + a.Value) }

// Parse returns the options and operands in args, in their order.
func (s Syntax) Parse(args []string) []Argument {
	opts, _ := s.parse(literals(args), false)
	return opts.arguments()
}

// ParseLeading returns the options before the first operand, and the words from there on.
func (s Syntax) ParseLeading(args []string) (options []Argument, rest []string) {
	opts, _ := s.parse(literals(args), true)
	return opts.arguments(), texts(opts.operands)
}

// Operands returns the values of the arguments that are not options.
func Operands(args []Argument) []string {
	var operands []string
	for _, arg := range args {
		if arg.Option == "" {
			operands = append(operands, arg.Value)
		}
	}
	return operands
}

// parseOptions parses strictly. The spec has the form of [Syntax.Options].
func parseOptions(args []word, spec string) (options, bool) {
	return Syntax{Options: spec, strict: true}.parse(args, false)
}

// leadingOptions is like parseOptions, but stops at the first operand.
func leadingOptions(args []word, spec string) (options, bool) {
	return Syntax{Options: spec, strict: true}.parse(args, true)
}

// options are a command's parsed words.
type options struct {
	flags    []option // in order; an operand between them has no name
	operands []word
	cut      bool // strict parsing stopped at a word whose value is unknown
}

type option struct {
	name  string
	value word
}

func (s Syntax) parse(args []word, leading bool) (opts options, ok bool) {
	ended := false
	for len(args) > 0 {
		arg := args[0]
		switch {
		case !ended && s.strict && !arg.known && !arg.operand:
			opts.cut = true
			return opts, false
		case !ended && arg.text == "--":
			ended = true
			args = args[1:]
		case !ended && s.isOption(arg):
			args, ok = s.readOption(&opts, arg, args[1:])
			if !ok {
				return opts, false
			}
		case leading:
			opts.operands = args
			return opts, true
		default:
			opts.flags = append(opts.flags, option{value: arg})
			opts.operands = append(opts.operands, arg)
			args = args[1:]
		}
	}
	return opts, true
}

func (s Syntax) isOption(arg word) bool {
	if len(arg.text) < 2 || (s.strict && !arg.known) {
		return false
	}
	return arg.text[0] == '-' || (arg.text[0] == '+' && among("+", s.Options))
}

// readOption adds the option or cluster in arg, and returns the words that it did not use.
func (s Syntax) readOption(opts *options, arg word, rest []word) ([]word, bool) {
	const maxCluster = 64
	for text := arg.text; ; {
		name, attached, hasAttached := strings.Cut(text, "=")
		whole := s.isOneOption(name)
		if !whole {
			name = text[:2]
			attached = text[2:]
			hasAttached = len(text) > 2
		}
		takesValue := among(name+"=", s.Options)
		switch {
		case takesValue && !hasAttached:
			if len(rest) == 0 || (!s.strict && rest[0].text == "--") {
				opts.flags = append(opts.flags, option{name: name})
				return rest, !s.strict
			}
			opts.flags = append(opts.flags, option{name, rest[0]})
			return rest[1:], true
		case takesValue || among(name+"?", s.Options):
		case s.strict && (!among(name, s.Options) || len(text) > maxCluster || (whole && hasAttached)):
			return nil, false
		case !whole && hasAttached && len(text) <= maxCluster && !hasPrefix(attached, "-", "="):
			opts.flags = append(opts.flags, option{name: name})
			text = "-" + attached
			continue
		case s.strict && hasAttached:
			return nil, false
		}
		opts.flags = append(opts.flags, option{name, word{text: attached, known: arg.known}})
		return rest, true
	}
}

// isOneOption reports whether name, a word up to its first "=", is not a cluster.
func (s Syntax) isOneOption(name string) bool {
	switch {
	case s.NoClusters || hasPrefix(name, "--", "+"):
		return true
	case len(name) <= 2:
		return !s.strict // getopt keeps the "=" of -F= as the value; newer parsers drop that of -k=name
	case !s.strict && strings.Trim(name[1:], "0123456789") == "":
		return true // head -20
	}
	return among(name, s.Options) || among(name+"=", s.Options)
}

func (o options) arguments() []Argument {
	var args []Argument
	for _, flag := range o.flags {
		args = append(args, Argument{flag.name, flag.value.text})
	}
	return args
}

func (o options) values(names string) []word {
	var values []word
	for _, flag := range o.flags {
		if among(flag.name, names) {
			values = append(values, flag.value)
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
		return (!arg.known && !arg.operand) || among(name, names) || (strings.HasPrefix(name, "--") && among(name[1:], names))
	})
}

// startsWith reports whether the first word is one of those listed.
func startsWith(args []word, list string) bool {
	return len(args) > 0 && args[0].known && among(args[0].text, list)
}
