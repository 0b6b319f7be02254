# Stands in for go on the PATH. It adds flags to `go test` alone: in GOFLAGS, -json would also change what a
# Makefile's `go list` prints, and -coverpkg what its `go build` writes.
# The lines above this script set $shim, $records, $run, $skip and $coverpkg, and define packages().
case $PATH in *"$shim:"*) PATH=${PATH%%"$shim:"*}${PATH#*"$shim:"} ;; *) echo "go: not found" >&2; exit 127 ;; esac
[ "$1" = -C ] && [ "$3" = test ] && { cd "$2" || exit; shift 2; }
[ "$1" = test ] || exec go "$@"
shift
case $1 in -C) cd "$2" || exit; shift 2 ;; -C=*) cd "${1#-C=}" || exit; shift ;; esac

profile= previous=
for arg in $GOFLAGS "$@"; do
	case $previous in -coverprofile | --coverprofile) profile=$arg ;; esac
	case $arg in
	-c | -i | -n | -list | -list=* | -fuzz | -fuzz=*) exec go test "$@" ;;
	-coverprofile=* | --coverprofile=*) profile=${arg#*=} ;;
	-overlay* | --overlay*) coverpkg= ;; # with coverage, go would ignore the overlay
	esac
	previous=$arg
done

record=$(mktemp -d "$records/XXXXXX") || exit
pwd -P >"$record/dir"
printf '%s\n' "$GOFLAGS" "$@" >"$record/args"
narrowed=$(packages "$(pwd -P)")
for arg do
	shift
	if [ "$arg" = ./... ] && [ -n "$narrowed" ] && [ "$previous" != -coverpkg ]; then set -- "$@" $narrowed; else set -- "$@" "$arg"; fi
	previous=$arg
done
[ -z "$run" ] || set -- "-run=$run" "$@"
[ -z "$skip" ] || set -- "-skip=$skip" "$@"
[ -z "$coverpkg" ] || set -- "-coverpkg=$coverpkg" "-coverprofile=${profile:-$record/cover}" "$@"

{ go test -json -count=1 "$@"; echo $? >"$record/status"; } | tee "$record/events"
[ -z "$coverpkg" ] || [ -z "$profile" ] || cp "$profile" "$record/cover" 2>/dev/null
exit "$(cat "$record/status")"
