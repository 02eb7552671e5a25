#!/usr/bin/env bash
# list_interface.sh PREFIX: the public interface of an installation, a fact a line. An addition adds
# lines; any other change removes one.
#
# A tool that reads a library's debug information, as abidiff does, would not see the macros, nor
# the structs and functions that exist only in the headers.
set -euo pipefail
prefix=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"
export LC_ALL=C CCACHE_DISABLE=1 # a cached syntax tree would hide a change
compat=$prefix/lib/lapse/compat

printf '#include "%s"\n' "$prefix"/include/lapse/*.h "$compat"/include/easy/details/lapse_runtime.h \
    "$compat"/include/tracy/lapse_tracy/{abi,library}.h >headers.h
compile=(clang -DLAPSE_ENABLE -DTRACY_ENABLE -w "-I$prefix/include")

# The libraries hand these out by pointer, so they may grow at the end.
growing=$(sed -n 's/^typedef struct \(lapse_[a-z_]*\) {/\1/p' "$prefix/include/lapse/model.h" | grep -vx lapse_text)
"${compile[@]}" -xc -fsyntax-only -Xclang -ast-dump=json headers.h |
    jq -r --arg growing "$growing lapse_trace_info lapse_client" -f "$here/print_declarations.jq" >print.c
# What the headers define for themselves refers to the libraries.
"${compile[@]}" print.c -o print -fdata-sections -ffunction-sections -Wl,--gc-sections
./print >declarations

# Not those that stand in for a function of their own name.
list_macros() {
    "${compile[@]}" -xc -dM -E headers.h | awk '
        NR == FNR { if ($1 == "function") is_function[$2]; next }
        (substr($2, 1, index($2, "(") - 1) ":") in is_function { next }
        $2 !~ /^(LAPSE|lapse)_/ || toupper($2) ~ /^LAPSE_(DETAIL|TRACY|EASY)_|_H$/ { next }
        $2 ~ /\(/ { gsub(/[a-z_0-9]+,/, "_,", $2); sub(/[a-z_0-9]+\)/, "_)", $2); print "macro", $2; next }
        $3 ~ /^\(?-?[0-9]/ && $2 !~ /^LAPSE_(VERSION|MAX)_/ { print "macro", $2, "=", $3; next }
        { print "macro", $2 }' declarations -
}

list_exports() {
    for library in "$prefix"/lib/liblapse{,-reader,-easy}.so "$compat/lib/libTracyClient.so"; do
        soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
        nm -D --defined-only "$library" | awk -v soname="$soname" \
            '$2 != "A" && $3 !~ /^lapse_detail_/ { print "export", soname, $3 }'
    done
}

list_routes() {
    grep -rhoE 'LP_(GET|POST)\("[^"]*' "$here/../../src" | sed 's/LP_/route /; s/("/ /'
}

{
    cat declarations
    list_macros
    list_exports
    list_routes
} | sort -u
