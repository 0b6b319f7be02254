# shellcheck shell=sh disable=SC2154
# What the launcher does when build/$name is missing below $root. The command
# line and the server fail. A hook lets the work go on and tells the user once
# for each home and version. "command -p" finds a utility whatever PATH holds.

folder=$(CDPATH='' cd -- "$root" 2>/dev/null && pwd)
case $folder in
'' | *[\"\\]* | *[[:cntrl:]]*) folder="the plugin's folder" ;; # not safe inside JSON
esac
remedy="Run 'make build' in $folder (it needs Go and a C compiler), then restart Claude Code."

if [ "$name" = chainguard ]; then
	printf 'Chainguard is not built yet. %s\n' "$remedy" >&2
	exit 127
fi

exec 2>/dev/null

# Reading the whole event spares the client a broken pipe. Nobody would see a
# notice at the end of a session, so it is kept for the next one.
if [ ! -t 0 ] && command -p grep -c '"hook_event_name": *"SessionEnd"' >/dev/null; then
	exit 0
fi

if [ -n "${CHAINGUARD_HOME-}" ]; then
	home=$CHAINGUARD_HOME
elif [ -n "${XDG_DATA_HOME-}" ]; then
	home=$XDG_DATA_HOME/chainguard
elif [ -n "${HOME-}" ]; then
	home=$HOME/.local/share/chainguard
else
	exit 0
fi
version=$(command -p sed -n 's/.*"version": *"\([^"]*\)".*/\1/p' "$root/.claude-plugin/plugin.json")

# Of several hooks at once only one can create the folder. In a read-only home
# none can, and silence is better than the same notice on every tool call.
umask 077
if command -p mkdir -p -- "$home/notices" && command -p mkdir -- "$home/notices/unbuilt-$version"; then
	printf '{"systemMessage":"Chainguard is not built yet, so it guards nothing. %s"}\n' "$remedy"
fi
exit 0
