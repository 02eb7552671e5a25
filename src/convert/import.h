/* Converts another program's trace into a Lapse trace, in bounded memory.
 *
 * A reader for the format (chrome/, perf/, perfetto/, prof/) takes its bytes from a source and
 * gives zones and events, in any order, to an assembler, which sorts and nests them for the
 * encoder. */
#ifndef LAPSE_CONVERT_IMPORT_H
#define LAPSE_CONVERT_IMPORT_H

#include "convert/importer.h"

#include <lapse/reader.h>
#include <stdio.h>

/* What each of the two sorting stages may hold before it uses temporary files. */
#define LP_IMPORT_SORT_MEMORY (24 << 20)

/* Writes the source to `stream` as a Lapse trace; one that is that already is copied. Returns 0;
 * or the errno value of a failed write; or LP_IMPORT_FAILED with the cause in `error`.
 * `switch_log`, which may be null, is easy_profiler's log of context switches for a .prof file. */
int lp_import(lp_input_file *source, lp_input_file *switch_log, const char *path, FILE *stream,
              size_t sort_memory, lapse_error *error);
#define LP_IMPORT_FAILED (-1)

/* Opens a source for a path, or says why not. */
lp_input_file *lp_import_open(const char *path, lapse_error *error);

typedef struct lp_import_format {
    const char *name;
    bool (*recognises)(lapse_text head);
    void (*read)(lp_importer *importer);
} lp_import_format;

/* Null unless it is in a format that has to be converted. */
const lp_import_format *lp_import_format_of(lapse_text head);
/* The conversion by itself. Returns 0 or the errno value of a failed write; the importer tells of
 * other failures. */
int lp_import_by(lp_importer *importer, void (*read)(lp_importer *), FILE *stream);

#endif
