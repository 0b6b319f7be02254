# shellcheck shell=sh disable=SC2034,SC2154
# Where the plugin at $root keeps its programs, and how it can get them.

# The client's PATH may be short or empty.
PATH=${PATH:+$PATH:}/usr/bin:/bin
have() { command -v "$1" >/dev/null 2>&1; }

root=$(CDPATH='' cd -- "$root" 2>/dev/null && pwd)
version=$(sed -n 's/.*"version": *"\([0-9A-Za-z.+-]*\)".*/\1/p' "$root/.claude-plugin/plugin.json" 2>/dev/null)

if [ -n "${CHAINGUARD_HOME-}" ]; then
	home=$CHAINGUARD_HOME
elif [ -n "${XDG_DATA_HOME-}" ]; then
	home=$XDG_DATA_HOME/chainguard
else
	home=${HOME:+$HOME/.local/share/chainguard}
fi

# In the plugin's own folder the launcher finds them soonest, each version keeps
# its own, and they go when the client removes that folder.
place=$root
if [ -d /proc/self ]; then system=linux other=darwin; else system=darwin other=linux; fi
if [ ! -w "$root" ] || [ -e "$root/build/.$other" ]; then
	place=${home:-/dev/null}/programs/$version-$system
fi
attempts=$place/.setup/$version

is_set_up() {
	for each in enforcer scope-reminder memory-inject instill-trigger chainguard; do
		[ -f "$1/build/$each" ] && [ -x "$1/build/$each" ] || return 1
	done
}

# find_ways sets $url and $sha256 if a release can be downloaded, $can_build if
# the sources can be built, and $lacking to what stands in the way of either.
find_ways() {
	url='' sha256='' can_build='' lacking=''
	platform=$(uname -sm | tr 'A-Z ' 'a-z_' | sed 's/x86_64/amd64/; s/aarch64/arm64/')
	release=$(tr -d '\r' 2>/dev/null <"$root/hooks/release.txt" | grep -F "$version $platform " | grep "^$version ")
	if [ -z "$release" ]; then
		lacking="No release of version $version is listed for $platform."
	elif ! have curl && ! have wget; then
		lacking="Downloading them needs curl or wget."
	else
		url=${release##* }
		release=${release% *}
		sha256=${release##* }
	fi
	if [ ! -f "$root/go.mod" ]; then
		lacking="${lacking:+$lacking }This copy has no sources to build: install the plugin again."
	elif have go && has_c_compiler; then
		can_build=1
	else
		lacking="${lacking:+$lacking }Building them needs Go and a C compiler on the PATH."
	fi
}

has_c_compiler() {
	# On macOS a stub of that name opens an installer.
	if have xcode-select && ! xcode-select -p >/dev/null 2>&1; then return 1; fi
	[ -n "${CC-}" ] || have gcc || have clang
}
