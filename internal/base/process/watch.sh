# Reads the id of a shell that leads its own session, waits for the end of
# input, and then ends that shell's tree. $1 is the mark that, on Linux, every
# process of the tree inherited.
mark=$1
trap '' TERM # an outer run that is ending must let this one clean up
read -r leader
read -r _

# Prints "id parent group session" for each live process.
table() {
	if [ -r /proc/self/stat ]; then
		cat /proc/[0-9]*/stat | awk '{ id = $1; sub(/.*\) /, ""); if ($1 != "Z") print id, $2, $3, $4 }'
	else
		ps -A -o pid= -o ppid= -o pgid= -o state= | awk '$4 !~ /^Z/ { print $1, $2, $3, 0 }'
	fi
}

# Prints the processes that carry the mark, which finds daemons too.
marked() {
	grep -l "^Max file locks  *$mark " /proc/[0-9]*/limits | cut -d/ -f3
}

# Prints the live members: the marked ones, those given, the leader's group and
# session, and all their descendants.
members() {
	table | awk -v leader="${leader:--1}" -v known="$* $(marked | tr '\n' ' ')" '
		BEGIN { n = split(known, ids, " "); for (i = 1; i <= n; i++) ours[ids[i]] = 1 }
		{ parent[$1] = $2; if ($3 == leader || $4 == leader) ours[$1] = 1 }
		END {
			do {
				grown = 0
				for (id in parent) if (!(id in ours) && (parent[id] in ours)) { ours[id] = 1; grown = 1 }
			} while (grown)
			for (id in parent) if (id in ours) printf "%s ", id
		}'
}

# Allow a second to clean up, then kill. Later rounds catch what was forked meanwhile.
left=$(members)
[ -z "$left" ] || kill -s TERM $left
for round in 1 2 3 4 5 6 7 8 9 10 kill kill kill; do
	[ -n "$left" ] || break
	if [ "$round" = kill ]; then kill -s KILL $left; else sleep 0.1; fi
	left=$(members $left)
done
[ -z "$leader" ] || kill -s KILL -- "-$leader"
exit 0
