# Makes a program of an example that is statements. Includes, statics and functions go before main,
# which calls those functions that take nothing. Errors name the line of `page`, from `first` on.
{ line = "#line " (first + NR - 1) " \"" page "\"\n" $0 "\n" }
/^[a-z][a-z_0-9 *:<>]* \**[a-z_0-9]+\(.*\) \{/ && !/^(else|do) / {
    in_function = 1
    if (match($0, /[a-z_0-9]+\((void)?\) \{/))
        calls = calls substr($0, RSTART, index(substr($0, RSTART), "(")) ");\n"
}
in_function || /^(#include|static) / {
    outside = outside line
    if (/^\}/ || /^[a-z].*\}$/)
        in_function = 0
    next
}
{ statements = statements line }
END {
    print "#include <lapse/lapse.h>\n#include <lapse/live.h>\n#include <stdlib.h>"
    if (stubs)
        print "#include \"" stubs "\""
    print outside "int main(void) {\nLAPSE_ZONE(\"example\");\n{\n" statements "}\n" calls "return 0;\n}"
}
