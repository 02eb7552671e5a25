#include "convert/importer.h"

#include "common/error.h"
#include "os/tools/temporary.h"
#include "store/store.h"
#include "text/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

/* Definitions stay in memory, here and in whatever reads the trace. */
enum {
    BYTES_PER_DEFINITION = 256,
    MAX_SITE_BYTES = 72 << 20,
    MAX_OTHER_BYTES = 72 << 20
};

void lp_importer_fail(lp_importer *importer, const char *format, ...) {
    if (importer->failed)
        return;
    importer->failed = true;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    lp_set_error(importer->error, "%.500s: %s", importer->path, cause);
}

void lp_importer_check(lp_importer *importer, int error) {
    if (error == ENOMEM || error == ECANCELED)
        lp_importer_fail(importer, "%s", strerror(error));
    else if (error)
        lp_importer_fail(importer, LP_TEMPORARY_FAILURE, lp_temporary_folder(), strerror(error));
}

void lp_importer_warn(lp_importer *importer, const char *kind, uint64_t count, const char *format,
                      ...) {
    char text[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (count)
        lp_encoder_warn(importer->encoder, kind, text, count);
}

void lp_importer_cut_short(lp_importer *importer, const char *what) {
    if (!importer->incomplete)
        lp_importer_warn(importer, "truncated", 1,
                         "The file ends at byte %" PRIu64 ", in the middle of %s.",
                         lp_input_file_offset(importer->source), what);
    importer->incomplete = true;
}

bool lp_importer_carry_on(lp_importer *importer) {
    if (lp_input_file_failure(importer->source))
        lp_importer_fail(importer, "%s", lp_input_file_failure(importer->source));
    if (importer->assembler)
        lp_importer_check(importer, lp_assembler_error(importer->assembler));
    if (!lp_store_report_progress(lp_input_file_progress(importer->source)))
        lp_importer_check(importer, ECANCELED);
    return !importer->failed;
}

size_t lp_terminate_name(lp_c_name *out, lapse_text name) {
    size_t size = 0;
    for (size_t i = 0; i < name.size && size <= LAPSE_MAX_NAME; i++) {
        if (name.bytes[i])
            out->chars[size++] = name.bytes[i];
        else
            size = (size_t)(stpcpy(out->chars + size, "\\x00") - out->chars);
    }
    out->chars[size] = 0;
    return size;
}

static lapse_id define(lp_importer *importer, uint64_t key, lapse_definition definition,
                       lapse_text name, size_t *bytes) {
    lp_c_name terminated;
    *bytes += BYTES_PER_DEFINITION + lp_terminate_name(&terminated, name);
    definition.name = terminated.chars;
    definition.detail = definition.detail ? definition.detail : "";
    definition.file = definition.file ? definition.file : "";
    *bytes += strnlen(definition.detail, LAPSE_MAX_NAME) + strnlen(definition.file, LAPSE_MAX_NAME);
    lapse_id id = importer->failed ? 0 : lp_encoder_define(importer->encoder, &definition);
    uint64_t *remembered = id ? lp_map_insert(&importer->ids, key) : NULL;
    if (!remembered) {
        lp_importer_check(importer, ENOMEM);
        return 0;
    }
    *remembered = id;
    return id;
}

lapse_id lp_importer_define(lp_importer *importer, uint64_t key, lapse_definition definition,
                            lapse_text name) {
    if (importer->other_bytes > MAX_OTHER_BYTES)
        lp_importer_fail(importer, "it has too many threads and counters to import; the limit is "
                                   "about 250,000");
    return define(importer, key, definition, name, &importer->other_bytes);
}

void lp_importer_rename(lp_importer *importer, lapse_id id, lapse_text name) {
    lp_c_name terminated;
    if (importer->failed)
        return;
    lapse_definition renamed = *lp_encoder_definition(importer->encoder, id);
    lp_terminate_name(&terminated, name);
    if (strcmp(renamed.name, terminated.chars) == 0)
        return;
    importer->other_bytes += strlen(terminated.chars);
    renamed.name = terminated.chars;
    lp_encoder_redefine(importer->encoder, &renamed);
}

lapse_id lp_importer_define_site(lp_importer *importer, uint64_t key, lapse_definition site,
                                 lapse_text name, lapse_text *run_time_name) {
    site.kind = LAPSE_DEFINES_SITE;
    if (importer->site_bytes <= MAX_SITE_BYTES)
        return define(importer, key, site, name, &importer->site_bytes);

    lapse_text other = lp_text_of("(other names)");
    key = lp_hash_bytes(0, other.bytes, other.size);
    *run_time_name = name;
    lp_encoder_warn(importer->encoder, "too_many_names",
                    "There are too many names to give each a site, so the rest are run-time names "
                    "of the site \"(other names)\".",
                    1);
    lapse_id id = lp_importer_find(importer, key);
    return id ? id
              : define(importer, key, (lapse_definition){.kind = LAPSE_DEFINES_SITE}, other,
                       &importer->site_bytes);
}
