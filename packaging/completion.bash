# shellcheck shell=bash
# Completion for warptrace. Commands, options and choices come from the command's own help.

# Prints a line for each option of a help text: its name, and the word that stands for its value, if it takes one.
_warptrace_options() {
    sed -n 's/^  \(-.*\)/\1/p' | sed 's/  .*//; s/, -/\n-/g' | sed 's/\[.*//'
}

_warptrace_add() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

# Arguments: the word, and a pattern of the names to leave out.
_warptrace_files() {
    compopt -o filenames 2>/dev/null
    _warptrace_add -f -X "${2-}" -- "$1"
    [[ -z ${2-} ]] || _warptrace_add -d -- "$1"
}

# Arguments: the word, and what the help has for the value.
_warptrace_value() {
    case $2 in
    [a-z]*) _warptrace_add -W "${2//|/ }" -- "$1" ;;
    DIR | FOLDER) _warptrace_files "$1" '*' ;;
    TRACE) _warptrace_files "$1" '!*.wtrace' ;;
    *FILE* | *.json) _warptrace_files "$1" ;;
    esac
}

# Arguments: the word, and the index of the program's name.
_warptrace_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$2"
    elif (($2 == COMP_CWORD)); then
        _warptrace_add -c -- "$1"
    else
        _warptrace_files "$1"
    fi
}

_warptrace() {
    local command=${COMP_WORDS[0]/#\~\//$HOME/} verb=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
    local help name value wanted='' at
    local -A values=([--help]='' [--color]='')
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $verb == help ]]; then
        help=$("$command" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
        [[ $word != -* ]] || help='--help --version'
        _warptrace_add -W "$help" -- "$word"
        return
    fi
    help=$("$command" help "$verb" 2>/dev/null) || return 0
    while read -r name value; do
        values[$name]=$value
    done < <(_warptrace_options <<<"$help")

    # Bash makes a word of each = and :, so that a value may be several.
    for ((at = 2; at < COMP_CWORD; at++)); do
        name=${COMP_WORDS[at]}
        if [[ $name == --color && ${COMP_WORDS[at + 1]} == = ]]; then
            wanted='auto|always|never'
        elif [[ $name == [=:] ]]; then
            wanted=${wanted:-FILE}
        elif [[ $wanted ]]; then
            wanted=''
        elif [[ $name == -* && $name != -- ]]; then
            wanted=${values[$name]-}
        elif [[ $help == *'-- PROGRAM'* ]]; then
            [[ $name != -- ]] || at=$((at + 1))
            _warptrace_program "$word" "$at"
            return
        fi
    done
    if [[ $wanted ]]; then
        _warptrace_value "${word#=}" "$wanted"
    elif [[ $word == -* ]]; then
        _warptrace_add -W "${!values[*]}" -- "$word"
    elif [[ $help == *'-- PROGRAM'* ]]; then
        _warptrace_program "$word" "$COMP_CWORD"
    else
        _warptrace_files "$word" '!*.wtrace'
    fi
}

complete -F _warptrace warptrace
