# Bash completion for GPUReplay's tools. Options come from each tool's --help, and the names of
# ports and entries from the container on the command line.
# shellcheck shell=bash

# Names from a file are data, so they do not go through compgen, which would expand them.
_gpureplay_offer() { # start; the candidates are on standard input
	local candidate
	while IFS= read -r candidate; do
		[[ $candidate != "$1"* ]] || COMPREPLY+=("$(printf %q "$candidate")")
	done
}

_gpureplay_symbols() { # nm's letter, ending
	local word
	for word in "${COMP_WORDS[@]}"; do
		[[ $word != *.gr || ! -f $word ]] || nm -- "$word" 2>/dev/null |
			sed -n "s/^[0-9a-f]* $1 \(.*\)/\1$2/p"
	done
}

_gpureplay() {
	local tool=$1 word=$2 option=$3
	COMPREPLY=()
	# Bash splits --gpu=x into three words.
	[[ $word != = ]] || word=
	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	case $option in
	--gpu | --to)
		# The tool's own refusal lists them.
		_gpureplay_offer "$word" < <("$tool" "$option" '?' 2>&1 | grep -oE '\b(mali|v3d)-[a-z0-9.]*[0-9]')
		;;
	--from) _gpureplay_offer "$word" < <(printf '%s\n' kbase v3d-ftrace raw) ;;
	--entry) _gpureplay_offer "$word" < <(_gpureplay_symbols T '') ;;
	--inject)
		_gpureplay_offer "$word" < <(printf '%s\n' cores-offline page-invalid interrupt-lost \
			interrupt-late hang clock-jump out-of-pages)
		;;
	-i | --input | -O | --expect)
		_gpureplay_offer "$word" < <(_gpureplay_symbols A =)
		[ ${#COMPREPLY[@]} = 0 ] || compopt -o nospace 2>/dev/null
		;;
	*)
		[[ $word != -* ]] ||
			_gpureplay_offer "$word" < <("$tool" --help | grep -E '^ {2,6}-' | grep -oE -- ' --[a-z0-9-]+' | cut -c2- | sort -u)
		;;
	esac
	return 0
}

complete -o default -o bashdefault -F _gpureplay grclient grdrm grdump grlink grpatch grrec-capture \
	grrec-onnx grrun grserve grverify
