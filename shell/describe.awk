# Turns the --help of one command into a table for the completions, with tabs between the fields:
#   command NAME SUMMARY
#   option  --NAME -LETTER VALUE KIND REPEATS HELP
#   operand NAME KIND REPEATS
# A dot stands for an empty field, and REPEATS is a star. KIND is file, folder, program, save
# (NAME=FILE), argument (NAME=@FILE), text, or choices in parentheses.
# It is pasted between single quotes, so it cannot contain one.

# "box[:SIZE], sobel[:x|y]" gives "box sobel sobel:x sobel:y".
function presets(    text, count, words, i, parts, last, j, list) {
    text = substr(details, index(details, "Presets:") + length("Presets:"))
    count = split(substr(text, 1, index(text, ".") - 1), words, /,? +(and +)?/)
    for (i = 1; i <= count; i++) {
        last = split(words[i], parts, /\[:|\||\]/)
        if (last)
            list = list " " parts[1]
        if (words[i] ~ /\|/)
            for (j = 2; j < last; j++)
                list = list " " parts[1] ":" parts[j]
    }
    return substr(list, 2)
}

# "solve/csr-f32, -f64" gives " solve/csr-f32 solve/csr-f64".
function cases(    count, words, i, stem, list) {
    count = split(details, words, /[ ,]+/)
    for (i = 1; i <= count; i++)
        if (words[i] ~ /\//) {
            list = list " " words[i]
            stem = substr(words[i], 1, index(words[i], "-") - 1)
        } else if (words[i] ~ /^-/)
            list = list " " stem words[i]
    return list
}

function kind(value, help) {
    if (value ~ /^(FILE|BINARY|MATRIX|RHS|IN|OUT)$/) return "file"
    if (value == "DIR") return "folder"
    if (value == "PROGRAM") return "program"
    if (value == "NAME=FILE.npy") return "save"
    if (value == "NAME=VALUE") return "argument"
    if (value == "SELECTOR") return "(gpu cpu accelerator any)"
    if (value == "NAME[:PARAM]") return "(" presets() ")"
    if (value == "NAME" && sub(/ \(default\)/, "", help))
        value = help
    else if (value !~ /^[a-z]/)
        return "text"
    sub(/\|CASE$/, cases(), value)
    gsub(/\||, | or /, " ", value)
    return "(" value ")"
}

function print_option(line,    letter, name, value, repeats) {
    letter = line ~ /^  -/ ? substr(line, 3, 2) : "."
    repeats = sub(/ \(repeatable\)$/, "", line) ? "*" : "."
    match(line, /--[^ ]+ [^ ]*/)
    name = value = substr(line, RSTART, RLENGTH)
    line = substr(line, RSTART + RLENGTH)
    sub(/ .*/, "", name)
    sub(/.* /, "", value)
    sub(/^ +/, "", line)
    print "option", name, letter, (value ? value OFS kind(value, line) : "." OFS "."), repeats, line
}

function print_operands(    count, words, i, repeats) {
    gsub(/ --[a-z]+ [^ ]+| \[OPTION\.\.\.\]| --| \[ARG\.\.\.\]/, "", usage)
    count = split(usage, words, " ")
    for (i = 2; i <= count; i++) {
        if (words[i] ~ /^[a-z]+$/)
            continue
        repeats = sub(/\.\.\.$/, "", words[i]) ? "*" : "."
        gsub(/\[|\]/, "", words[i])
        print "operand", words[i], kind(words[i]), repeats
    }
}

BEGIN { OFS = "\t" }
NR == 1 { usage = $0 }
/^(Commands|Options):$/ { section = $0; next }
/^$/ && section { section = "details" }
section == "Commands:" { name = $1; sub(/^ +[^ ]+ +/, ""); print "command", name, $0 }
section == "Options:" { options[++option_count] = $0 }
section == "details" { details = details " " $0 }
END {
    for (at = 1; at <= option_count; at++)
        print_option(options[at])
    if (option_count)
        print_operands()
}
