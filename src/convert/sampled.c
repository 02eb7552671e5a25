#include "convert/sampled.h"

#include "text/text.h"

#include <errno.h>

enum {
    BYTES_PER_LOCATION = 128,
    MAX_LOCATION_BYTES = 128 << 20
};

static uint64_t hash_text(uint64_t seed, lapse_text text) {
    return lp_hash_bytes(seed, text.bytes, LP_MIN(text.size, LAPSE_MAX_NAME));
}

lapse_id lp_import_module(lp_importer *importer, lapse_text path, const char *build_id) {
    const uint64_t key = lp_hash_string(hash_text(LAPSE_DEFINES_MODULE, path), build_id);
    const lapse_id id = lp_importer_find(importer, key);
    if (id)
        return id;
    lp_c_name file;
    lp_terminate_name(&file, path);
    const char *slash = strrchr(file.chars, '/');
    return lp_importer_define(
        importer, key,
        (lapse_definition){.kind = LAPSE_DEFINES_MODULE, .file = file.chars, .detail = build_id},
        lp_text_of(slash ? slash + 1 : file.chars));
}

lapse_location_id lp_import_location(lp_importer *importer, lapse_id module, lapse_text function,
                                     lapse_text file, int32_t function_line, int32_t line) {
    const uint64_t lines = (uint64_t)(uint32_t)function_line << 32 | (uint32_t)line;
    uint64_t *known = lp_map_insert(
        &importer->ids,
        hash_text(hash_text(lp_hash_number(~(uint64_t)module, lines), function), file));
    if (known && !*known && !importer->failed) {
        lp_c_name name, path;
        importer->location_bytes += BYTES_PER_LOCATION + lp_terminate_name(&name, function) +
                                    lp_terminate_name(&path, file);
        *known = lp_encoder_named_location(
            importer->encoder, module,
            &(lp_symbol_record){name.chars, path.chars, path.chars, function_line, line});
    }
    if (importer->location_bytes > MAX_LOCATION_BYTES)
        lp_importer_fail(importer, "its stacks have too many functions to import; the limit is "
                                   "about 500,000");
    if (!known || !*known)
        lp_importer_check(importer, ENOMEM);
    return known && !importer->failed ? (lapse_location_id)*known : 0;
}

lapse_location_id lp_import_cut_location(lp_importer *importer) {
    return lp_encoder_location(importer->encoder, 0, LP_CUT_ADDRESS);
}

void lp_import_property(lp_importer *importer, lapse_id thread, const char *name,
                        const char *value) {
    if (!thread)
        return;
    const lapse_id process = lp_encoder_definition(importer->encoder, thread)->parent;
    const uint64_t key = lp_hash_string(process, name);
    if (!lp_importer_find(importer, key))
        lp_importer_define(
            importer, key,
            (lapse_definition){.kind = LAPSE_DEFINES_PROPERTY, .parent = process, .detail = value},
            lp_text_of(name));
}
