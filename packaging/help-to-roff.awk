# Turns one help text into man macros. Its lines are usage, headings, options, prose, or indented to be kept as they are.

function escaped(text,    result, at, letter) {
    for (at = 1; at <= length(text); at++) {
        letter = substr(text, at, 1)
        result = result (letter in special ? special[letter] : letter)
    }
    return "\\&" result
}

function enter(wanted) {
    if (wanted == state) return
    if (state == "verbatim") print ".fi\n.RE"
    if (state == "usage") print ".fi"
    if (wanted == "verbatim") print ".PP\n.RS 2\n.nf"
    if (wanted == "usage") print ".PP\n.nf"
    if (wanted == "prose") print ".PP"
    state = wanted
}

BEGIN {
    special["\\"] = "\\e"; special["-"] = "\\-"; special["'"] = "\\(aq"
    special["`"] = "\\(ga"; special["~"] = "\\(ti"; special["^"] = "\\(ha"
}

/^$/ { enter(""); next }

/^usage: / || state == "usage" { enter("usage"); print "\\fB" escaped(substr($0, 8)) "\\fR"; next }

/^[A-Z][a-z]*:$/ { enter(""); heading = $0; print ".SS " substr($0, 1, length($0) - 1); next }

/^  -/ || (heading == "Commands:" && /^  [a-z]/) {
    enter("option")
    line = substr($0, 3)
    gap = match(line, /  +/) ? RSTART : length(line) + 1
    print ".TP\n\\fB" escaped(substr(line, 1, gap - 1)) "\\fR"
    if (gap <= length(line)) print escaped(substr(line, gap + RLENGTH))
    next
}

state == "option" && /^   / { sub(/^ +/, ""); print escaped($0); next }

/^  / { enter("verbatim"); print escaped(substr($0, 3)); next }

{ enter("prose"); print escaped($0) }

END { enter("") }
