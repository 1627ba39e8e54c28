# shellcheck shell=bash
# Completion for dwfind(1) in bash. The options and the kinds of their arguments come from --help.
# Names come from files that may be hostile, so nothing here evaluates them: there is no eval and no
# `compgen -W`, and what goes on the command line is quoted.

# Splits a command line into `words`, without their quotes, and sets `quote` to one left open.
# Of the shell's expansions it does only ~/ and a word that is one variable.
_dwfind_split() {
	local line=$1 word='' is_word='' character i
	local variable='^"?[$]([A-Za-z_][A-Za-z_0-9]*)"?([ /])'
	words=() quote=''
	for ((i = 0; i < ${#line}; i++)); do
		character=${line:i:1}
		if [[ ! $is_word && ${line:i} =~ $variable && ${BASH_REMATCH[0]} != \"*[^\"]? ]]; then
			local name=${BASH_REMATCH[1]}
			word=${!name-} is_word=1 i=$((i + ${#BASH_REMATCH[0]} - 2))
		elif [[ ! $is_word && ${line:i:2} == \~/ ]]; then
			word=$HOME is_word=1
		elif [[ $character == "$quote" ]]; then
			quote=''
		elif [[ $character == \\ && $quote != \' ]]; then
			word+=${line:i+1:1} is_word=1 i=$((i + 1))
		elif [[ ! $quote && $character == [\'\"] ]]; then
			quote=$character is_word=1
		elif [[ ! $quote && $character == [[:space:]] ]]; then
			[[ $is_word ]] && words+=("$word")
			word='' is_word=''
		else
			word+=$character is_word=1
		fi
	done
	words+=("$word")
}

# Offers each line of the input that starts with `typed`. Bash replaces only the end of a word,
# from its last colon, equals sign or open quote, so the `kept` part is left off.
_dwfind_offer() {
	local candidate
	while IFS= read -r candidate; do
		[[ $candidate == "$typed"* ]] || continue
		candidate=${candidate:kept}
		if [[ ! $quote ]]; then
			[[ $candidate ]] && printf -v candidate %q "$candidate"
		elif [[ $candidate == *[\'\"\$\`\\!]* ]]; then
			continue
		fi
		COMPREPLY+=("$candidate")
	done
}

_dwfind_offer_words() {
	_dwfind_offer < <(printf '%s\n' "$@")
}

# Sets `target` to the words of the whole line that say which file is meant, but for word $1.
_dwfind_target() {
	local words quote i word
	_dwfind_split "$COMP_LINE "
	target=()
	for ((i = 1; i < ${#words[@]}; i++)); do
		word=${words[i]}
		((i == $1)) && continue
		case $word in
		-[xkmp] | --exec | --vmlinux | --module | --pid | --target-ns | --debug-dir | \
			--sysroot | --symfs) target+=("$word" "${words[++i]-}") ;;
		-[xkmp]?* | --exec=* | --vmlinux=* | --module=* | --pid=* | --target-ns=* | \
			--debug-dir=* | --sysroot=* | --symfs=*) target+=("$word") ;;
		--) break ;;
		-*) ;;
		*) [[ -f $word ]] && target+=("$word") ;;
		esac
	done
}

# A press of Tab must not start a download.
_dwfind_ask() {
	local target
	_dwfind_target $((${#words[@]} - 1))
	DEBUGINFOD_URLS='' "${words[0]}" -q --color=never "$@" "${target[@]}" 2>/dev/null
}

# Offers each line of the input as what follows the last $1 in `typed`.
_dwfind_offer_after() {
	local start='' line
	[[ $typed == *"$1"* ]] && start=${typed%"$1"*}$1
	_dwfind_offer < <(while IFS= read -r line; do printf '%s\n' "$start$line"; done)
}

_dwfind_offer_points() {
	local point=${typed%% *}
	if [[ $1 == PROBE && $typed == *' '* ]]; then
		_dwfind_offer_after ' ' < <(_dwfind_ask --json --vars="${point#*=}" |
			grep -oE '"name": ?"\w+"' | cut -d '"' -f 4)
	elif [[ $typed == ?*%* ]]; then
		_dwfind_offer_words "${typed%\%*}%"{return,exit,call}
	else
		# Only the plain start of the name goes into the filter, where punctuation has a meaning.
		_dwfind_offer < <(_dwfind_ask --funcs="${typed%%[^A-Za-z0-9_]*}*")
	fi
}

# Completes the argument of option $1, which --help calls $2.
_dwfind_offer_argument() {
	case $1:$2 in
	-F:* | --funcs:* | *:LINES | *:POINT | *:PROBE | *:FUNCTION | *:ADDRESS*)
		_dwfind_offer_points "$2"
		;;
	--kaslr-offset:*) _dwfind_offer_words auto ;;
	--markers:* | *FILE) compopt -o default ;;
	*:DIR) compopt -o dirnames ;;
	*:CODES) _dwfind_offer_after , < <("${words[0]}" --list-rules --json |
		grep -oE '"(code|severity)": ?"[a-z-]+"' | cut -d '"' -f 4) ;;
	*:FORMAT) _dwfind_offer_words tracefs bpftrace bpftrace-0.20 text dot folded full lines ;;
	*:WHEN) _dwfind_offer_words auto always never ;;
	esac
}

_dwfind() {
	local words quote option typed kept help
	_dwfind_split "$2"
	local replaced=${words[-1]}
	_dwfind_split "${COMP_LINE:0:COMP_POINT}"
	[[ $quote ]] && replaced=$2
	typed=${words[-1]} option=${words[-2]}
	if [[ $typed == --*=* ]]; then
		option=${typed%%=*} typed=${typed#*=}
	elif [[ $typed == -* ]]; then
		option=-
	fi
	kept=$((${#typed} > ${#replaced} ? ${#typed} - ${#replaced} : 0))

	COMPREPLY=()
	help=$("${words[0]}" --help | grep -oE '^ +(-., )?--[^ ,]+(, --[^ ]+)?')
	if [[ ${words[-2]} == -- && ${words[*]} == *' --trace'* ]]; then
		_dwfind_offer < <(compgen -c -- "$typed")
	elif [[ " ${words[*]} " == *' -- '?* ]]; then
		compopt -o default
	elif [[ $option == - ]]; then
		_dwfind_offer < <(grep -oE -- '--[a-z-]+' <<<"$help")
	elif [[ $option == -* && $help =~ \ "$option"(,\ --[a-z-]+)?\[?=([A-Z|]+) ]]; then
		_dwfind_offer_argument "$option" "${BASH_REMATCH[2]}"
	else
		compopt -o default
	fi
}

complete -F _dwfind dwfind
