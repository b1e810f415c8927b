# Usage: awk -v folder=FOLDER -f extract.awk PAGE
# Writes each literal block of a manual page or a Markdown file to FOLDER/N, and prints "N KIND" for
# it. A comment "example: KIND" on the line before gives its kind. Otherwise a fence's last word does,
# and in a manual page the kind is "sh".
function begin(usual) {
	file = folder "/" ++count
	print count, kind ? kind : usual
	kind = ""
}

function put(text) {
	if (FILENAME !~ /\.md$/) {
		gsub(/\\&/, "", text)
		gsub(/\\-/, "-", text)
		gsub(/\\e/, "\\\\", text)
	}
	print substr(text, indent + 1) >file
}

sub(/^(\.\\"| *<!--) example: /, "") { sub(/ -->$/, ""); kind = $0; next }
/^\.Ed/ || (/^ *```/ && inside) { inside = 0; next }
inside { put($0); next }
/^\.Bd -literal/ { begin("sh"); inside = 1 }
/^ *```/ { indent = index($0, "`") - 1; sub(/```/, ""); begin(NF ? $NF : "unmarked"); inside = 1 }
sub(/^\.Dl /, "") { begin("sh"); put($0) }
