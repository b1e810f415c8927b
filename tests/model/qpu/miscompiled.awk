# Reads what `V3D_DEBUG=qpu shaderrun --verbose` prints, and names each seed whose code shows the fault
# in Mesa's register spilling that docs/reference/mesa.md describes.

# Remembers the registers that a conditional write has left partly stale: those whose last whole
# value has been read, or lies before a branch.
function note(operation,    word, count, i) {
	count = split(operation, word, /[ ,]+/)
	for (i = 3; i <= count; i++)
		fresh[word[i]] = 0
	if (word[1] !~ /\.if/) {
		fresh[word[2]] = 1
		stale[word[2]] = 0
	} else if (!fresh[word[2]]) {
		stale[word[2]] = 1
	}
	if (word[1] == "mov" && word[2] == "tmud")
		stale_data = stale[word[3]]
}

/^shaderrun: seed / { seed = $3 }

/^0x[0-9a-f]+ / {
	if (/tmuau.*\(0xffffff7f/ && stale_data && !reported[seed]++)
		print seed
	if (/ tmu(a|au|sf),/)
		stale_data = 0
	if ($2 ~ /^bu/)
		split("", fresh)
	sub(/^[^ ]* /, "")
	sub(/ \(.*/, "")
	count = split($0, part, / *; /)
	for (i = 1; i <= count; i++) {
		if (part[i] ~ /^ld/)
			sub(/\./, " ", part[i])
		note(part[i])
	}
}
