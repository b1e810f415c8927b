# Usage: awk -f stack-depth.awk gr.c FILE.ci...
# Prints the bytes of stack on the deepest path through the call graph of gcc's -fcallgraph-info=su.
# A call through a member may reach each function that the source stores in a member of that name. A
# call through any other pointer may reach each function that is passed as an argument. The platform's
# own frames are not counted.

function indirect_targets(text,   member) {
	if (text ~ /(platform|host|settings)(\.|->)[a-z_]+\(/) return ""
	for (member in stored)
		if (text ~ "(\\.|->)" member "\\(" && member != "look") return stored[member]
	return passed
}

function deepest(name,   callees, count, i, best, depth) {
	if (name in active) return 0
	active[name]
	count = split(calls[name], callees, " ")
	for (i = 1; i <= count; i++)
		if ((depth = deepest(callees[i])) > best) best = depth
	delete active[name]
	return best + frame[name]
}

FNR == NR {
	source[FNR] = $0
	if (match($0, /(\.|->)[a-z_]+ = [a-z_0-9]+;/)) {
		split(substr($0, RSTART, RLENGTH), parts, /[^a-z_0-9]+/)
		stored[parts[2]] = stored[parts[2]] " " parts[3]
	}
	if ($0 !~ /^[ \t]*(\/\*|\*)/)
		for (text = $0; match(text, /[(,\t] ?[a-z_0-9]+[,)]/); text = substr(text, RSTART + RLENGTH - 1))
			argument[substr(text, RSTART + 1, RLENGTH - 2)]
	next
}

{ split($0, quoted, "\"") }

/^node/ && match(quoted[4], /[0-9]+ bytes/) {
	frame[quoted[2]] = substr(quoted[4], RSTART, RLENGTH) + 0
	short = quoted[2]; sub(/.*:/, "", short); sub(/\..*/, "", short)
	nodes[short] = nodes[short] " " quoted[2]
}

/^edge/ && quoted[4] != "__indirect_call" { calls[quoted[2]] = calls[quoted[2]] " " quoted[4] }

/^edge/ && quoted[4] == "__indirect_call" {
	count = split(quoted[6], place, ":")
	sites[quoted[2]] = sites[quoted[2]] " " place[count - 1]
}

function nodes_of(names,   list, count, i, all) {
	count = split(names, list, " ")
	for (i = 1; i <= count; i++) if (list[i] in nodes) all = all nodes[list[i]]
	return all
}

END {
	for (name in argument) passed = passed " " name
	for (name in sites)
		for (n = split(sites[name], lines, " "); n; n--)
			calls[name] = calls[name] nodes_of(indirect_targets(source[lines[n]]))
	for (name in frame) names[++total] = name
	for (n = 1; n <= total; n++) if ((depth = deepest(names[n])) > most) most = depth
	print most
}
