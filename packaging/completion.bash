# Bash completion for GPUReplay's tools. Options and their values come from each tool itself, and
# the names of ports and entries from the container on the command line.
# shellcheck shell=bash

# What the shell would make of a word's quotes, backslashes and ~/, with nothing run.
_gpureplay_unquote() { # word
	local text=$1
	case $text in
	[\'\"]*)
		text=${text:1}
		text=${text%"${1:0:1}"}
		;;
	*)
		# shellcheck disable=SC2162 # it is here to remove backslashes
		IFS= read text <<<"$text"
		[[ $1 != \~/* ]] || text=$HOME${text:1}
		;;
	esac
	printf '%s\n' "$text"
}

# Names from a file are data, so they do not go through compgen, which would expand them.
_gpureplay_offer() { # start, the list's earlier items; the candidates are on standard input
	local candidate start
	start=$(_gpureplay_unquote "$1")
	while IFS= read -r candidate; do
		[[ $candidate != "$start"* ]] || COMPREPLY+=("${2-}$(printf %q "$candidate")")
	done
}

_gpureplay_symbols() { # nm's letter, ending
	local word
	for word in "${COMP_WORDS[@]}"; do
		word=$(_gpureplay_unquote "$word")
		[[ $word != *.gr || ! -f $word ]] || nm -- "$word" 2>/dev/null |
			sed -n "s/^[0-9a-f]* $1 \(.*\)/\1$2/p"
	done
}

# A tool lists them when it refuses another.
_gpureplay_values() { # tool, option
	"$1" "$2" '?' 2>&1 | sed -nE "s/, not '.'\$//; s/,| or / /g; s/.*(takes one of|takes|choose from) //p" |
		tr -s ' ' '\n'
}

_gpureplay() {
	local tool word=$2 option=$3 i
	tool=$(_gpureplay_unquote "$1")
	COMPREPLY=()
	# What follows is files, or another program's command line.
	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} != -- ]] || return 0
	done
	# Bash splits --gpu=x into three words.
	[[ $word != = ]] || word=
	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	case "${tool##*/} $option" in
	'grrec-onnx --gpu') _gpureplay_offer "$word" < <(_gpureplay_values "${tool%onnx}capture" --gpu) ;;
	*' --gpu' | *' --to' | *' --from' | *' --inject' | *' --emit' | *' --machine' | 'grlink -O')
		_gpureplay_offer "$word" < <(_gpureplay_values "$tool" "$option")
		;;
	*' --disable')
		_gpureplay_offer "${word##*,}" "${word%"${word##*,}"}" < <(_gpureplay_values "$tool" "$option")
		;;
	*' --entry') _gpureplay_offer "$word" < <(_gpureplay_symbols T '') ;;
	*' --input-dir' | *' --save-raw') compopt +o default -o dirnames 2>/dev/null ;;
	*' -i' | *' --input' | *' -O' | 'grrun --output' | 'grdrm --output' | 'grclient --output' | *' --expect')
		_gpureplay_offer "$word" < <(_gpureplay_symbols A =)
		[ ${#COMPREPLY[@]} = 0 ] || compopt -o nospace 2>/dev/null
		;;
	*)
		[[ $word != -* ]] ||
			_gpureplay_offer "$word" < <("$tool" --help | grep -oP '^ {2,6}-.*?(?=  |$)' | grep -oE -- ' --[a-z0-9-]+' | cut -c2- | sort -u)
		;;
	esac
	return 0
}

complete -o default -o bashdefault -F _gpureplay grclient grdrm grdump grlink grpatch grrec-capture \
	grrec-onnx grrun grserve grverify
