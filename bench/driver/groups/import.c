/* Importing Chrome JSON. */
#include "../groups.h"

#include <math.h>
#include <unistd.h>

#define JSON "scratch.json"

static void measure_import(const sizes *size, int round) {
    run_in(BARE, (command){.arguments = {"./chrome_json", size->json_bytes}, .output_file = JSON});
    sync(); /* so that writing it out does not count against the import */
    unlink(TRACE);
    outcome import = RUN(BARE, BENCH_LAPSE, "import", JSON, "-o", TRACE);
    add_sample("import", round, seconds(import) / file_size(JSON));
    add_sample("import memory", round, import.succeeded ? import.peak_resident_bytes : NAN);
    unlink(JSON);
}

static const figure import_figures[] = {
    {"Chrome JSON import: time a GB", "import", &unit_s_per_gb, 10},
    {"Chrome JSON import: memory", "import memory", &unit_mib, 512},
    {NULL}};

const group import_group = {"import", "importing Chrome JSON", 3, measure_import, import_figures};
