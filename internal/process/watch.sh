# Reads the id of a shell that leads its own session, waits for the end of
# input, and then ends that shell's tree. $1 is an assignment that every process
# of the tree inherited.
mark=$1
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
	if [ -r /proc/self/stat ]; then
		grep -lF -e "$mark" /proc/[0-9]*/environ | cut -d/ -f3
	else
		ps -A -E -ww -o pid= -o command= | awk -v name="${mark%=*}" 'index($0, name "=1") && !/chainguard-watch/ { print $1 }'
	fi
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

# A second to clean up, then no choice. Later rounds catch what was forked meanwhile.
left=$(members)
[ -z "$left" ] || kill -s TERM $left
for round in 1 2 3 4 5 6 7 8 9 10 kill kill kill; do
	[ -n "$left" ] || break
	if [ "$round" = kill ]; then kill -s KILL $left; else sleep 0.1; fi
	left=$(members $left)
done
[ -z "$leader" ] || kill -s KILL -- "-$leader"
exit 0
