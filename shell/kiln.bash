# Completes kiln in bash, from what its --help says. It runs nothing else, so it opens no device and
# leaves the cache alone. The build pastes describe.awk into it.
# shellcheck shell=bash

# The functions share the local variables of _kiln.

# Reads the help of the command in `path`.
_kiln_describe() {
    local row
    commands=() options=() operands=() repeated=none kinds=()
    # shellcheck disable=SC2016
    while IFS=$'\t' read -r -a row; do
        case ${row[0]} in
        command) commands+=("${row[1]}") ;;
        option)
            options+=("${row[1]}")
            [[ ${row[4]} == . ]] || kinds[${row[1]}]=${row[4]} kinds[${row[2]}]=${row[4]}
            ;;
        operand)
            operands+=("${row[2]}")
            [[ ${row[3]} == . ]] || repeated=${row[2]}
            ;;
        esac
    done <<<"$("${path[@]}" --help 2>/dev/null | awk '@DESCRIBE@')"
}

# Bash splits words at =, : and @ too. This joins them again in `words`, up to the cursor, and keeps
# the place of each in COMP_WORDS in `starts`.
_kiln_split() {
    local rest=${COMP_LINE:0:COMP_POINT} space piece i
    for ((i = 0; i <= COMP_CWORD; i++)); do
        space=${rest%%[![:space:]]*}
        rest=${rest#"$space"}
        piece=${rest:0:${#COMP_WORDS[i]}}
        rest=${rest#"$piece"}
        [[ ! $space ]] && ((i)) || words+=("") starts+=("$i")
        words[-1]+=$piece
    done
}

# _kiln_choices VALUE CHOICE...: offers those that start with VALUE, which ends the current word.
_kiln_choices() {
    local choice
    for choice in "${@:2}"; do
        [[ $choice != "$1"* ]] || COMPREPLY+=("$replaced${choice#"$1"}")
    done
}

# _kiln_paths VALUE file|folder: likewise, for the paths that start with VALUE.
_kiln_paths() {
    if ((${#replaced} <= ${#1})); then
        if [[ $2 == file ]]; then compopt -o default; else compopt -o dirnames; fi
        return
    fi
    # Readline would take what comes first, such as -I or @, for a part of the name.
    local action=file start found
    [[ $2 == file ]] || action=directory
    # shellcheck disable=SC2162 # The backslashes are to go.
    IFS= read start <<<"$1"
    while IFS= read -r found; do
        [[ ! -d $found ]] || { found+=/ && compopt -o nospace; }
        printf -v found %q "$found"
        COMPREPLY+=("${replaced%"$1"}$found")
    done < <(compgen -A "$action" -- "$start")
}

# _kiln_value VALUE KIND, with a kind of describe.awk, or none where only an option can follow.
_kiln_value() {
    local choices
    case $2 in
    none) _kiln_choices "$1" "${options[@]}" ;;
    file | folder) _kiln_paths "$1" "$2" ;;
    save) [[ $1 != *=* ]] || _kiln_paths "${1#*=}" file ;;
    argument) [[ $1 != *=*@* ]] || _kiln_paths "${1#*@}" file ;;
    \(*)
        IFS=' ' read -r -a choices <<<"${2:1:-1}"
        _kiln_choices "$1" "${choices[@]}"
        ;;
    esac
}

# _kiln_program INDEX: the words from there on are another program's command line.
_kiln_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "${starts[$1]}"
    elif (($1 == last)); then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$replaced")
    else
        compopt -o default
    fi
}

# _kiln_arguments INDEX: the words from there on are the options and operands of a command.
_kiln_arguments() {
    local i word kind operand=0 has_options=yes
    for ((i = $1; i <= last; i++)); do
        word=${words[i]} kind=${operands[operand]-$repeated}
        if [[ ! $has_options || $word != -* ]] || [[ $word == - && $i != "$last" ]]; then
            if [[ $kind == program ]]; then
                _kiln_program "$i"
                return
            fi
            ((i < last)) || _kiln_value "$word" "$kind"
            operand=$((operand + 1))
        elif ((i < last)); then
            [[ $word != -- ]] || has_options=
            [[ ${kinds[$word]-} ]] || continue
            ((++i < last)) || _kiln_value "${words[i]}" "${kinds[$word]}"
        elif [[ $word == --*=* ]]; then
            _kiln_value "${word#*=}" "${kinds[${word%%=*}]-}"
        elif [[ $word == -[^-]* ]]; then
            _kiln_value "${word:2}" "${kinds[${word:0:2}]-}"
        else
            _kiln_choices "$word" "${options[@]}"
        fi
    done
}

_kiln() {
    local replaced=$2 # the end of the current word, which readline will replace
    local path=("${1/#\~\//$HOME/}") words=() starts=() commands options operands repeated
    local -A kinds
    COMPREPLY=()
    _kiln_split
    local at=1 last=$((${#words[@]} - 1)) IFS=$' \t\n'
    _kiln_describe
    while ((${#commands[@]} && at < last)); do
        [[ " ${commands[*]} " == *" ${words[at]} "* ]] || return 0
        path+=("${words[at++]}")
        _kiln_describe
    done
    if ((${#commands[@]} == 0)); then
        _kiln_arguments "$at"
    elif [[ ${words[at]} != -* ]]; then
        _kiln_choices "${words[at]}" "${commands[@]}"
    else
        _kiln_choices "${words[at]}" --help
        ((at > 1)) || _kiln_choices "${words[at]}" --version
    fi
    return 0
}

complete -F _kiln kiln
