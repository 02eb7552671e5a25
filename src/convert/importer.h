/* What the readers of other formats work with: the input, the trace being made, and definitions
 * looked up by a key of the reader's choice. The first failure sticks. */
#ifndef LAPSE_CONVERT_IMPORTER_H
#define LAPSE_CONVERT_IMPORTER_H

#include "base/map.h"
#include "convert/assembler.h"
#include "convert/input_file.h"

#include <lapse/reader.h>

typedef struct lp_importer {
    const char *path;
    lp_input_file *source;
    lp_input_file *switch_log; /* easy_profiler's, for a .prof file; may be null */
    lp_encoder *encoder;
    lp_assembler *assembler;
    size_t sort_memory; /* for a sorter of the reader's own */
    lapse_error *error;
    bool failed, has_read_any;
    bool incomplete; /* the input is cut or damaged */

    lp_map ids;
    size_t site_bytes, location_bytes, other_bytes; /* an estimate of what the definitions take */
} lp_importer;

/* The error is the path, a colon and this. */
void lp_importer_fail(lp_importer *importer, const char *format, ...) LAPSE_PRINTF(2, 3);
/* Fails if `error`, from a sorter, the assembler or an allocation, is not 0. */
void lp_importer_check(lp_importer *importer, int error);
void lp_importer_warn(lp_importer *importer, const char *kind, uint64_t count, const char *format,
                      ...) LAPSE_PRINTF(4, 5);
/* Notes that the input ends in the middle of `what`. */
void lp_importer_cut_short(lp_importer *importer, const char *what);
/* Call now and then while reading. Reports progress, and returns false after any failure. */
bool lp_importer_carry_on(lp_importer *importer);

/* A name as a C string, just long enough for the encoder to see that it must be cut. */
typedef struct lp_c_name {
    char chars[LAPSE_MAX_NAME + 8];
} lp_c_name;

/* Returns its length. */
size_t lp_terminate_name(lp_c_name *out, lapse_text name);

/* 0 if nothing was defined under this key. */
static inline lapse_id lp_importer_find(const lp_importer *importer, uint64_t key) {
    const uint64_t *id = lp_map_find(&importer->ids, key);
    return id ? (lapse_id)*id : 0;
}

/* Defines anything but a site, named `name`; null strings count as empty. 0 after a failure. */
lapse_id lp_importer_define(lp_importer *importer, uint64_t key, lapse_definition definition,
                            lapse_text name);
void lp_importer_rename(lp_importer *importer, lapse_id id, lapse_text name);

/* The same for a site. When there are too many to hold, it gives one site for all further names
 * and sets `run_time_name` to the name. */
lapse_id lp_importer_define_site(lp_importer *importer, uint64_t key, lapse_definition site,
                                 lapse_text name, lapse_text *run_time_name);

#endif
