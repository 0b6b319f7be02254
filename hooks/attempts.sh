# shellcheck shell=sh disable=SC2034,SC2154
# Starts the set-up job and tells how it stands. Attempts are numbered, so that
# a dead job's lock is never taken over: the next number is claimed instead.

# look sets $number to the latest attempt, and $state to none, running, died or failed.
look() {
	number=0
	while [ -L "$attempts/$((number + 1)).owner" ]; do number=$((number + 1)); done
	attempt=$attempts/$number
	# The owner is asked first: it writes its end before it exits. After a restart
	# its process id may be another program's, hence the age.
	if [ "$number" = 0 ]; then
		state=none
	elif owner_lives && ! is_older "$attempt.owner" 35; then
		state=running
	else
		state=died
	fi
	if [ -s "$attempt.end" ]; then
		state=failed
		failure=$(cat "$attempt.end")
	elif [ -e "$attempt.end" ]; then
		state=none # it succeeded, and the programs have been removed since
	elif [ "$state" = died ] && [ "$number" -gt 1 ] && [ ! -e "$attempts/$((number - 1)).end" ]; then
		state=failed
		failure="It was interrupted, or the disk is full."
	fi
}

# In a container without an init, a dead job stays a zombie.
owner_lives() {
	owner=$(readlink "$attempt.owner")
	kill -0 "$owner" 2>/dev/null && ! grep -qs ') Z ' "/proc/$owner/stat"
}

is_older() { [ -n "$(find "$1" -prune -mmin "+$2" 2>/dev/null)" ]; }

# The job gets a process group of its own and none of the client's pipes, so the
# client neither waits for it nor ends it.
begin_attempt() {
	number=$((number + 1))
	attempt=$attempts/$number
	state=running
	if have setsid; then
		(setsid sh "$root/hooks/setup.sh" "$root" "$number" &) </dev/null >/dev/null 2>&1
	else
		(set -m; sh "$root/hooks/setup.sh" "$root" "$number" &) </dev/null >/dev/null 2>&1
	fi
}

# await [TENTHS] waits for the attempt to end, at most so many tenths of a second.
await() {
	waited=0
	while [ "$waited" -lt "${1:-21000}" ]; do
		sleep 0.1
		waited=$((waited + 1))
		if [ -L "$attempt.owner" ]; then
			if [ -e "$attempt.end" ] || ! owner_lives; then break; fi
		elif [ "$waited" -gt 100 ]; then
			state=failed failure="Its folder cannot be written."
			break
		fi
	done
	if [ -L "$attempt.owner" ]; then look; fi
}
