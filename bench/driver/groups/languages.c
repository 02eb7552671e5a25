/* What a zone costs in the other languages. */
#include "../groups.h"

#include <unistd.h>

static void measure_languages(const sizes *size, int round) {
    add_sample("zone in C", round,
               printed(RUN(RECORDER, "./workload_c_static", "burst", size->bursts, "1", "zone")));
    if (access("./zones_rust", X_OK) == 0)
        add_sample("Rust", round, printed(RUN(RECORDER, "./zones_rust", size->bursts)));
    if (access("./zones_fortran", X_OK) == 0) {
        add_sample("Fortran's site", round, printed(RUN(RECORDER, "./zones_fortran", "site")));
        add_sample("Fortran's name", round, printed(RUN(RECORDER, "./zones_fortran", "name")));
    }
#ifdef BENCH_PYTHON
    static const char *const kinds[] = {"cProfile", "with", "decorator", "automatic"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        add_sample(
            kinds[i], round,
            printed(RUN(RECORDER, BENCH_PYTHON, "languages/zones.py", kinds[i], size->bursts)));
#endif
}

#define IF_BUILT .may_not_apply = true

static const figure language_figures[] = {
    {"Rust: a zone", "Rust", &unit_ns, 1.2, "zone in C", IF_BUILT},
    {"Fortran: a zone at a site", "Fortran's site", &unit_ns, NO_TARGET, "zone in C", IF_BUILT},
    {"Fortran: a zone by its name", "Fortran's name", &unit_ns, NO_TARGET, "zone in C", IF_BUILT},
    {"Python: what cProfile adds to a call", "cProfile", &unit_ns, NO_TARGET, IF_BUILT},
    {"Python: `with lapse.zone`", "with", &unit_ns, 1, "cProfile", IF_BUILT},
    {"Python: `@lapse.zone`", "decorator", &unit_ns, 1, "cProfile", IF_BUILT},
    {"Python: a call under `-m lapse`", "automatic", &unit_ns, NO_TARGET, "cProfile", IF_BUILT},
    {NULL}};

const group languages_group = {"languages", "a zone in Rust, Fortran and Python", 5,
                               measure_languages, language_figures};
