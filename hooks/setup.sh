#!/bin/sh
# Usage: setup.sh ROOT ATTEMPT
# The background job that gives a plugin its programs: the listed release, else a
# build. It leaves ATTEMPT.end, which is empty or says why it failed, and
# ATTEMPT.offline if something could not be fetched.
root=$1
# shellcheck source=hooks/ways.sh
. "$root/hooks/ways.sh"
attempt=$attempts/$2
work=$attempt.work
limit_seconds=1800
pauses="1 5"

# Only one job can make the link, and it names its owner from the first moment.
ln -s $$ "$attempt.owner" 2>/dev/null || exit 0
exec >"$attempt.log" 2>&1

end() {
	trap '' HUP INT TERM
	rm -rf "$work"
	printf %s "$1" >"$attempt.ending" && mv -f "$attempt.ending" "$attempt.end"
	exit 0
}

watch_the_clock() {
	deadline=$(($(date +%s) + limit_seconds))
	while kill -0 $$ && [ ! -e "$attempt.end" ]; do
		if [ "$(date +%s)" -gt "$deadline" ]; then
			touch "$attempt.late"
			kill -s TERM -- -$$ || kill $$
			return
		fi
		sleep 1
	done
}

with_retries() {
	for pause in $pauses; do
		"$@" && return 0
		sleep "$pause"
	done
	"$@" && return 0
	touch "$attempt.offline"
	return 1
}

# shellcheck disable=SC2317 # with_retries calls it
fetch() {
	if have curl; then
		curl --fail --silent --show-error --location --connect-timeout 20 --max-time 900 --output "$1" -- "$url"
	else
		wget -q -O "$1" -- "$url"
	fi
}

digest() {
	if have sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# A release for glibc does not start on musl, nor a new one on an old macOS.
starts() {
	is_set_up "$work" && "$work/build/chainguard" --version | grep -F -x "chainguard version $version"
}

download() {
	echo "Downloading $url"
	if ! with_retries fetch "$work/release.tar.gz"; then
		why="The download failed."
	elif [ "$(digest <"$work/release.tar.gz")" != "$sha256" ]; then
		why="The download does not have the listed SHA-256, so it was thrown away."
	elif ! (cd "$work" && tar -xzof release.tar.gz); then
		why="The download could not be unpacked."
	elif ! starts; then
		why="The released programs do not start on this system."
	else
		return 0
	fi
	echo "$why"
	return 1
}

# Listing the packages fetches their modules, and Go itself if it is too old.
# shellcheck disable=SC2317 # with_retries calls it
fetch_modules() { (cd "$root" && GOWORK=off go list -buildvcs=false -deps ./bin-src/... >/dev/null); }

build() {
	rm -rf "$work/build"
	unset GOOS GOARCH
	if ! with_retries fetch_modules; then
		why="${why:+$why }Go could not fetch what the build needs."
	elif ! (cd "$root" && nice sh hooks/build.sh "$work/build") || ! starts; then
		why="${why:+$why }The build failed."
	else
		return 0
	fi
	return 1
}

# One rename brings all five programs, so no hook meets half of them.
put_in_place() {
	is_set_up "$place" && return 0
	if [ -e "$place/build" ] || [ -L "$place/build" ]; then mv "$place/build" "$work/incomplete"; fi
	touch "$work/build/.$system" && mv "$work/build" "$place/build"
}

# A shutdown is no failure: without an end, the next hook starts over.
# shellcheck disable=SC2317 # the trap calls it
stopped() {
	[ ! -e "$attempt.late" ] || end "It took more than 30 minutes."
	rm -rf "$work"
	exit 0
}

trap stopped HUP INT TERM
watch_the_clock 2>/dev/null &

is_set_up "$place" && end ""
rm -rf "$attempts"/*.work
mkdir "$work" || end "Its folder cannot be written."
find_ways
why=
if { [ -n "$url" ] && download; } || { [ -n "$can_build" ] && build; }; then
	put_in_place || end "The programs could not be moved into place."
	end ""
fi
if [ "$(df -Pk "$work" | awk 'NR == 2 { print $4 }')" -lt 100000 ]; then
	end "$why The disk is nearly full: the set-up needs 200 MB."
fi
end "$why${lacking:+ $lacking}"
