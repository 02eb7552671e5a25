#include "cli/source_embedding.h"

#include "cli/event_lods.h"
#include "cli/output_file.h"
#include "cli/trace_input.h"
#include "common/containers.h"
#include "convert/copy.h"
#include "convert/trace_output.h"
#include "query/kind.h"
#include "store/store.h"
#include "text/text.h"
#include "text/units.h"

#include <stdlib.h>

lp_source_map lp_option_source_map(const lp_arguments *arguments) {
    const char **rules = calloc(arguments->given_count + 1, sizeof *rules), *rule;
    lp_require_memory(rules);
    size_t count = 0;
    for (unsigned position = 0; (rule = lp_option_next(arguments, "source-map", &position));) {
        if (!strchr(rule, '='))
            lp_option_refuse("source-map", rule, "FROM=TO, as in /build/game=/home/me/game");
        rules[count++] = rule;
    }
    return (lp_source_map){rules, count, lp_option_given(arguments, "any-source")};
}

typedef struct embedder {
    lapse_trace *trace;
    lp_encoder *encoder;
    lp_source_map map;
    bool is_quiet;
    lp_text_pool *files_seen;
    uint64_t embedded, bytes, missing, refused;
} embedder;

static bool is_first_sight(embedder *embedding, const char *file) {
    lapse_text path = lp_text_of(file);
    if (lp_text_pool_find(embedding->files_seen, &path))
        return false;
    lp_require_memory(lp_text_pool_keep(&embedding->files_seen, &path));
    return true;
}

static void embed_file(embedder *embedding, const char *file) {
    lp_source_text source = {0};
    if (lp_read_source(embedding->trace, file, embedding->map, &source)) {
        lp_require_memory(lp_embed_text(embedding->encoder, lp_embedded_source(file),
                                        lp_buffer_text(&source.text)));
        embedding->embedded++;
        embedding->bytes += source.text.size;
        if (!embedding->is_quiet)
            lp_notify("embedded: %s", lp_buffer_chars(&source.path));
    } else {
        embedding->refused += source.was_refused;
        embedding->missing += !source.was_refused;
        if (!embedding->is_quiet)
            lp_notify("not embedded: %s", lp_buffer_chars(&source.not_found));
    }
    lp_source_text_free(&source);
}

/* What is embedded already stays as it is: it is nearer to the recording than the disk can be. */
static void embed_files(embedder *embedding) {
    const lapse_definition *definition;
    for (lapse_id id = 1; (definition = lapse_trace_definition(embedding->trace, id)); id++)
        if (definition->kind == LAPSE_DEFINES_SOURCE)
            is_first_sight(embedding, definition->file);
    for (lapse_id id = 1; (definition = lapse_trace_definition(embedding->trace, id)); id++)
        if (lp_has_source(definition) && is_first_sight(embedding, definition->file))
            embed_file(embedding, definition->file);
    const lapse_location *location;
    for (lapse_location_id id = 1; (location = lapse_trace_location(embedding->trace, id)); id++)
        for (const lapse_symbol *symbol = location->symbol; symbol; symbol = symbol->inlined_into)
            if (*symbol->file && symbol->line > 0 && is_first_sight(embedding, symbol->file))
                embed_file(embedding, symbol->file);
    lp_text_pool_free(embedding->files_seen);
}

static void embed_code(lapse_trace *trace, lp_encoder *encoder) {
    unsigned embedded = 0, missed = 0;
    LP_FOR_EACH_KIND (kind)
        lp_require_memory(!kind->embed_code ||
                          kind->embed_code(trace, encoder, &embedded, &missed));
    lp_notify("embedded the instructions of %u function%s", embedded, lp_plural(embedded));
    if (missed)
        lp_notify("those of %u more could not be read; lapse samples --instructions says why",
                  missed);
}

void lp_embed_sources(const lp_arguments *arguments, const char *path, const char *output,
                      bool overwrite, bool is_quiet) {
    lp_source_map map = lp_option_source_map(arguments);
    lapse_trace *trace = lp_trace_input_open(path, 0);
    FILE *stream = lp_output_file_open(output, overwrite);
    lp_trace_output written;
    lp_require_memory(lp_trace_output_open(&written, stream, lp_store_start_time(trace)));
    lp_require_memory(lp_copy_trace(trace, LP_WHOLE_TRACE, written.encoder));
    embedder embedding = {
        .trace = trace, .encoder = written.encoder, .map = map, .is_quiet = is_quiet};
    embed_files(&embedding);
    free((void *)map.rules);
    if (lp_option_given(arguments, "with-code"))
        embed_code(trace, written.encoder);
    lp_output_file_finish(stream,
                          lp_trace_output_close(&written, lapse_trace_get_info(trace)->complete));
    lp_trace_input_close(trace, path);
    lp_finish_with_event_lods(output);

    lp_notify("embedded %s source file%s (%s) in %s", lp_count_label(embedding.embedded).text,
              lp_plural(embedding.embedded), lp_bytes_label((int64_t)embedding.bytes).text, output);
    if (embedding.refused)
        lp_notify("%s left out for not being named like source code; --any-source takes any text",
                  lp_count_label(embedding.refused).text);
    if (embedding.missing)
        lp_notify("%s could not be read; --source-map FROM=TO says where to look",
                  lp_count_label(embedding.missing).text);
}
