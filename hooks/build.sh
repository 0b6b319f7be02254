#!/bin/sh
# Usage: build.sh FOLDER
# Builds the five programs into FOLDER. Run it in the checkout.
set -eu
go=${GO:-go}
into=$1
suffix=$("$go" env GOEXE)
mkdir -p "$into"
trap 'rm -f "$into/.new.$$"' EXIT

can_link_static() {
	# shellcheck disable=SC2046 # CC may hold arguments
	echo 'int main(void){return 0;}' | $("$go" env CC) -static -pthread -x c -o /dev/null - 2>/dev/null
}

for name in bin-src/*; do
	name=${name##*/}
	# Hooks resolve no host and no user, so they need no C library for it. Only
	# the enforcer and the command line link C (tree-sitter).
	cgo=0 tags=netgo,osusergo link=
	case $name in
	chainguard) cgo=1 tags= ;;
	enforcer)
		cgo=1
		# Without the dynamic loader it starts sooner.
		if can_link_static; then link='-linkmode=external -extldflags=-static'; fi
		;;
	esac
	# A hook may start at any moment, so each program is built aside and renamed into
	# place. Starting from a copy lets Go see that nothing changed and skip the link.
	program=$into/$name$suffix
	echo "go build $program"
	if [ -f "$program" ]; then cp -p "$program" "$into/.new.$$"; fi
	GOWORK=off CGO_ENABLED=$cgo "$go" build -buildvcs=false -tags="$tags" -ldflags="-s -w $link" -o "$into/.new.$$" "./bin-src/$name"
	mv -f "$into/.new.$$" "$program"
done
