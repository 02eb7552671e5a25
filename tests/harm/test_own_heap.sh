#!/usr/bin/env bash
# test_own_heap.sh ARCHIVE...: the drain calls nothing that needs the program's heap, streams or
# loader. What is excepted runs before the drain starts, or on the program's own threads.
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

calls='malloc|calloc|realloc|free|strn?dup|qsort(_r)?|v?asprintf|getline|f(d?open|printf)(64)?|opendir'
calls+='|dl(open|sym|addr|_iterate_phdr)|ZSTD_create.Ctx'
expect "calls" "" "$(nm -A --undefined-only "$@" | grep -E " U ($calls)\$" |
    grep -Ev ':(allocation|destination|folders|threads)\.c\.o:|:(stacks|timer_agent)\.c\.o: .* dl_iterate_phdr')"
