# shellcheck shell=bash
# Bash completion for postsan. Commands, options and their choices are read from --help.

# Prints each option of `postsan COMMAND`, followed by the form of its value.
_postsan_options() {
    "$1" "$2" --help 2>/dev/null | awk '/^  -/ {
        sub(/^  /, ""); sub(/  .*/, ""); sub(/\[=.*/, ""); gsub(/,/, "")
        for (i = 1; i <= NF; i++) if ($i ~ /^-/) print $i, ($NF ~ /^-/ ? "" : $NF)
    } END { print "--help" }'
}

_postsan() {
    local cur prev words cword split choices i
    _init_completion -s || return
    local postsan=${words[0]/#\~/$HOME}
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${words[1]} =~ ^(link|run)$ && ${COMP_WORDS[i]} == -- ]]; then
            _command_offset $((i + 1))
            return
        fi
    done

    if ((cword == 1)); then
        choices="--help --version $("$postsan" --help 2>/dev/null |
            sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
    else
        local options value
        options=$(_postsan_options "$postsan" "${words[1]}")
        value=$(awk -v option="$prev" '$1 == option { print $2 }' <<<"$options")
        if [[ $value == *'|'* ]]; then
            choices=${value//|/ }
        elif [[ ! $value && $cur == -* && $split != true ]]; then
            choices=$(cut -d' ' -f1 <<<"$options")
        else
            _filedir
            return
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}
complete -F _postsan postsan
