// Package version names the release.
package version

// Number is the release's version. A test keeps it equal to the one in
// .claude-plugin/plugin.json, by which Claude Code notices an update.
const Number = "0.3.0"
