# shellcheck shell=sh disable=SC2154
# What the launcher does when build/$name is missing below $root. Whichever hook,
# server or command comes first starts the set-up. Meanwhile a hook lets the work
# go on, and tells the user once of each attempt and once of its failure;
# of attempts without a network, once a day.

for part in ways.sh attempts.sh setup.sh standin.sh; do
	[ -r "$root/hooks/$part" ] || exit 1
done
# shellcheck source=hooks/ways.sh
. "$root/hooks/ways.sh"
# shellcheck source=hooks/attempts.sh
. "$root/hooks/attempts.sh"
shift

run_if_set_up() { if is_set_up "$place"; then exec "$place/build/$name" "$@"; fi; }
run_if_set_up "$@"

case $name:$* in
chainguard:mcp) role=server ;;
chainguard:setup*) role=setup ;;
chainguard:*) role='command' ;;
*) role=hook ;;
esac

if [ "$role" = hook ]; then
	exec 2>/dev/null
	# Reading the whole event spares the client a broken pipe. Nobody would see a
	# notice at the end of a session, so it is kept for the next one.
	if [ ! -t 0 ] && grep -c '"hook_event_name": *"SessionEnd"' >/dev/null; then exit 0; fi
	[ "${CHAINGUARD-}" != off ] || exit 0
fi

was_offline() { [ -e "$attempts/$1.offline" ]; }

# A failure is tried again when a user asks, or by a new session an hour later. If it was
# the network's, any new session does, and a hook after 1, 2, 4 and at most 32 minutes.
is_due() {
	case $state:$role in
	running:*) return 1 ;;
	failed:setup) ;;
	failed:server) was_offline "$number" || is_older "$attempt.owner" 60 ;;
	failed:*) was_offline "$number" && is_older "$attempt.end" $((number > 5 ? 32 : 1 << (number - 1))) ;;
	esac
}

make_private() { (umask 077 && mkdir -p -- "$1") 2>/dev/null; }

find_ways
look
if is_due; then
	if [ -z "$url$can_build" ]; then
		state=impossible
	elif make_private "$attempts"; then
		begin_attempt
	else
		state=impossible lacking="Neither the plugin's folder nor CHAINGUARD_HOME can be written."
	fi
fi

describe() {
	case $state in
	running)
		doing="building its programs from source, which takes a few minutes"
		[ -z "$url" ] || doing="downloading its programs"
		echo "Chainguard is $doing. It guards nothing until then, and starts by itself."
		;;
	impossible) echo "Chainguard lacks its programs, so it guards nothing. $lacking" ;;
	*)
		command=$(printf %s "$root/bin/chainguard" | sed "s/'/'\\\\''/g")
		again="To try again"
		if was_offline "$number"; then again="It keeps trying. To try now"; fi
		printf '%s\n' "Chainguard could not be set up, so it guards nothing. ${failure:-It was interrupted.} See $attempt.log. $again: '$command' setup"
		;;
	esac
}

if [ "$role" = hook ]; then
	told=$attempt.told-$state
	if [ "$state" = impossible ]; then
		make_private "${home:+$home/notices}" || exit 0
		told=$home/notices/unbuilt-$version
	elif [ "$state" = failed ] && was_offline "$number"; then
		told=$attempts/told-offline-$(date +%Y%m%d)
	elif [ "$state" = running ] && was_offline $((number - 1)) && [ -d "$attempts/told-offline-$(date +%Y%m%d)" ]; then
		exit 0
	fi
	# Of several hooks at once only one can create the folder. Where none can,
	# silence is better than the same notice on every tool call.
	if ! is_set_up "$place" && mkdir -- "$told"; then
		printf '{"systemMessage":"%s"}\n' "$(describe | tr '[:cntrl:]' ' ' | sed 's/ $//; s/["\\]/\\&/g')"
	fi
	exit 0
fi

if [ "$state" = running ]; then
	case $role in
	server) await 40 ;;
	setup) describe >&2 && await ;;
	esac
fi
run_if_set_up "$@"
describe >&2
[ "$role" = server ] || exit 127
# shellcheck source=hooks/standin.sh
. "$root/hooks/standin.sh"
