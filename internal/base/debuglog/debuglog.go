// Package debuglog appends lines to the file that CHAINGUARD_DEBUG names, and does nothing when it is unset.
//
// Every value is redacted, and only the file's owner can read it. Each line is
// one append, so hooks that run in parallel can share the file.
package debuglog

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
)

// Variable is the environment variable that holds the log file's absolute path.
const Variable = "CHAINGUARD_DEBUG"

// maxValue is the most characters that are logged of one value.
const maxValue = 4000

// secrets are those of the project that the process last worked on.
var secrets atomic.Pointer[redact.Known]

// RedactWith makes the log hide a project's secrets too.
func RedactWith(r *redact.Redactor) {
	if Enabled() {
		secrets.Store(new(r.Known())) // loaded now, because loading may itself log an error
	}
}

// Enabled reports whether there is a log. Callers need it only to avoid preparing costly values.
func Enabled() bool { return os.Getenv(Variable) != "" }

// Log writes a line with a message and alternating keys and values, as [slog.Info] does. Empty strings are left out.
func Log(message string, keysAndValues ...any) {
	path := os.Getenv(Variable)
	if path == "" {
		return
	}
	file, err := open(path)
	if err != nil {
		fmt.Fprintf(os.Stderr, "chainguard: cannot write to %s: %v\n", Variable, err)
		return
	}
	defer file.Close()
	logger := slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{ReplaceAttr: clean}))
	logger.With("program", filepath.Base(os.Args[0]), "pid", os.Getpid()).Info(message, keysAndValues...)
}

// Error logs an error that the caller goes on without reporting. It does nothing if err is nil.
func Error(while string, err error) {
	if err != nil {
		Log("error", "while", while, "error", err)
	}
}

// Panic logs what recover returned, with the stack. It does nothing if cause is nil.
func Panic(while string, cause any) {
	if cause != nil && Enabled() {
		Log("panic", "while", while, "cause", cause, "stack", string(debug.Stack()))
	}
}

func open(path string) (*os.File, error) {
	// A relative path would put the log in whichever project a hook runs in, where it would count as a change.
	if !filepath.IsAbs(path) {
		return nil, fmt.Errorf("%q is not an absolute path", path)
	}
	// Opening a named pipe would block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil { // it may have existed already
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// clean redacts and shortens an attribute, or drops it.
func clean(_ []string, attr slog.Attr) slog.Attr {
	if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
		return attr
	}
	text := attr.Value.String()
	if text == "" || attr.Key == slog.LevelKey {
		return slog.Attr{}
	}
	// Redacting comes before the final cut, which could leave half a secret unrecognised.
	text = words.Clip(text, 2*maxValue)
	if known := secrets.Load(); known != nil {
		text = known.Hide(text)
	}
	return slog.String(attr.Key, words.Clip(redact.Text(redact.In(text).Hide(text)), maxValue))
}
