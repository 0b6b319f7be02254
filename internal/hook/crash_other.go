//go:build !windows

package hook

import "runtime/debug"

// surviveCrashes keeps a fatal runtime error from exiting 2, which would block the
// tool call. It becomes a signal.
func surviveCrashes() { debug.SetTraceback("crash") }
