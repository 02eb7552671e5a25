# Writes each fenced block of a page that has a language to the file LINE.LANGUAGE, and prints those
# names in order. A block under a line <!-- not run: REASON --> is left out, and a line
# <!-- shows: REGEX --> becomes LINE.shows.
/^ *```/ && inside {
    inside = 0
    if (file)
        close(file)
    next
}
/^ *```/ {
    inside = 1
    indent = index($0, "`")
    language = substr($0, indent + 3)
    file = language && previous !~ /^ *<!-- not run: .+ -->$/ ? (NR + 1) "." language : ""
    if (file)
        print file
    next
}
/^<!-- shows: .+ -->$/ {
    print substr($0, 13, length($0) - 16) >(NR ".shows")
    print NR ".shows"
}
inside && file { print substr($0, indent) >file }
{ previous = $0 }
