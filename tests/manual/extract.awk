# Usage: awk -v folder=FOLDER -f extract.awk PAGE
# Writes each literal block of a manual page or a Markdown file to FOLDER/N, and prints "N KIND" for
# it. A comment "example: KIND" on the line before gives its kind; by default that is "shell".
function begin() {
	file = folder "/" ++count
	print count, kind ? kind : "shell"
	kind = ""
}

function put(text) {
	gsub(/\\&/, "", text)
	gsub(/\\-/, "-", text)
	gsub(/\\e/, "\\\\", text)
	print text >file
}

sub(/^(\.\\"|<!--) example: /, "") { sub(/ -->$/, ""); kind = $0; next }
/^\.Ed/ || (/^```/ && inside) { inside = 0; next }
inside { put($0); next }
/^\.Bd -literal/ || /^```/ { begin(); inside = 1 }
sub(/^\.Dl /, "") { begin(); put($0) }
