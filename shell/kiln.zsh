#compdef kiln
# Completes kiln in zsh, from what its --help says. It runs nothing else, so it opens no device and
# leaves the cache alone. The build pastes describe.awk into it.

# _kiln_file_after PATTERN: a file, once the word starts with what matches.
_kiln_file_after() {
    compset -P 1 $argv[-1] && _files
}

# Completes `words` as a command line of their own. _arguments leaves a "--" in front of them.
_kiln_program() {
    if [[ $words[1] == -- ]] && ((CURRENT > 1)); then
        shift words
        ((CURRENT--))
    fi
    _normal -p kiln
}

# _kiln_action KIND: sets REPLY to what _arguments needs for a kind of describe.awk.
_kiln_action() {
    case $1 in
    file) REPLY=_files ;;
    folder) REPLY='_files -/' ;;
    save) REPLY='{_kiln_file_after "*="}' ;;
    argument) REPLY='{_kiln_file_after "*=*@"}' ;;
    \(*) REPLY=${1//:/\\:} ;;
    *) REPLY=' ' ;;
    esac
}

# _kiln_option --NAME -LETTER VALUE KIND REPEATS HELP: adds to the caller's `specs`.
_kiln_option() {
    local names=($1 ${2:#.}) rest="[${6//(#m)[\[\]:\\]/\\$MATCH}]" REPLY
    local first="($names)"
    [[ $5 == . ]] || first='*'
    if [[ $3 != . ]]; then
        _kiln_action $4
        rest+=":${3//:/\\:}:$REPLY"
        names=($1= ${${2:#.}:+$2+})
    fi
    specs+=($first${^names}$rest)
}

# _kiln_command PROGRAM [COMMAND...]: completes `words`, whose first is the last of these.
_kiln_command() {
    local line row subcommands=() specs=() switches=(-S) REPLY
    for line in ${(f)"$("$@" --help 2>/dev/null | awk '@DESCRIBE@')"}; do
        row=("${(@ps:\t:)line}")
        case $row[1]:$row[3] in
        command:*) subcommands+=("$row[2]:$row[3]") ;;
        option:*) _kiln_option "${(@)row[2,-1]}" ;;
        operand:program) switches+=(-A '-*') specs+=('*::PROGRAM:_kiln_program') ;;
        operand:*)
            _kiln_action $row[3]
            specs+=("${row[4]#.}:$row[2]:$REPLY")
            ;;
        esac
    done

    if ((!$#subcommands)); then
        _arguments $switches : $specs
    elif ((CURRENT > 2)); then
        ((${${(@)subcommands%%:*}[(Ie)$words[2]]})) || return
        shift words
        ((CURRENT--))
        local curcontext=${curcontext%:*}-$words[1]:
        _kiln_command "$@" $words[1]
    elif [[ $PREFIX == -* ]]; then
        specs=('--help[Show this help]')
        (($# > 1)) || specs+=('--version[Show the version]')
        _arguments : $specs
    else
        _describe -t commands command subcommands
    fi
}

_kiln_command ${${(Q)words[1]}/#\~\//$HOME/}
