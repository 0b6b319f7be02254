// Package compat holds today's programs to what each release offered and stored.
// A folder in testdata is one release:
//
//	store.tar.gz    a CHAINGUARD_HOME and its project, as that release left them
//	answers.txtar   what that release said about them, by command line
//	interface.txt   its tools, parameters, commands, flags and config keys
//
// `go test ./test/compat -run TestRecord -release VERSION` adds one.
package compat
