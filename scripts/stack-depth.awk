# Usage: awk -v backend='FUNCTION...' -f stack-depth.awk FILE.ci...
# Prints the bytes of stack on the deepest path through the call graph of gcc's -fcallgraph-info=su.
# A call through a pointer may reach any backend function that is not already on the path. The
# platform's own frames are not counted.
BEGIN { FS = "\"" }

# `pointers` counts the calls through a pointer so far: the third can only be to the platform.
function deepest(name, pointers,   indirect, callees, count, i, best, depth) {
	if (name in active) {
		if (!pointers) { print "recursion in " name >"/dev/stderr"; exit 1 }
		return 0
	}
	if ((name, pointers) in known) return known[name, pointers]
	active[name]
	indirect = name == "__indirect_call"
	count = split(indirect ? (pointers < 2 ? targets : "") : calls[name], callees, " ")
	for (i = 1; i <= count; i++)
		if ((depth = deepest(callees[i], pointers + indirect)) > best) best = depth
	delete active[name]
	return known[name, pointers] = best + frame[name]
}

/^node/ && match($4, /[0-9]+ bytes/) {
	frame[$2] = substr($4, RSTART, RLENGTH) + 0
	short = $2; sub(/.*:/, "", short); sub(/\..*/, "", short)
	if (index(" " backend " ", " " short " ")) targets = targets " " $2
}

/^edge/ { calls[$2] = calls[$2] " " $4 }

END {
	for (name in frame) names[++total] = name
	for (n = 1; n <= total; n++) if ((depth = deepest(names[n], 0)) > most) most = depth
	print most
}
