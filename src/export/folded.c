/* Folded stacks, as flame graph tools read them: "outer;inner NANOSECONDS" for each stack with
 * self time, over all threads. Readers add up equal lines, so when the table of stacks is full it
 * is written out and started anew. Samples and waits have a line for each distinct stack of
 * addresses. */
#include "export/export.h"

#include "base/map.h"
#include "convert/stream_output.h"
#include "convert/track_labels.h"
#include "query/kind.h"
#include "store/calls.h"
#include "store/cursors/zone_walk.h"
#include "store/store.h"
#include "text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_TABLE_BYTES = 32 << 20
};

typedef struct folded_stack {
    size_t text_size;
    uint64_t self_ns;
} folded_stack;

typedef struct folded_writer {
    lapse_trace *trace;
    lp_stream_output output;
    lp_buffer out;
    bool failed;

    uint64_t *hash_of_site;
    const lapse_zone *open[LAPSE_MAX_DEPTH];
    uint64_t hashes[LAPSE_MAX_DEPTH + 1]; /* of the stack with that many zones */
    size_t depth;

    folded_stack *stacks;
    size_t count, capacity;
    lp_map index_of_hash;
    lp_buffer texts, label;
} folded_writer;

/* Valid until the next call. Sites of one name get their place, or a flame graph would merge them.
 */
static lapse_text name_of(folded_writer *state, const lapse_zone *zone) {
    lapse_text name = lp_label_of_site(state->trace, zone->site, lp_run_time_name(zone));
    const lapse_definition *site = lapse_trace_definition(state->trace, zone->site);
    if (lp_run_time_name(zone).size || !site->line ||
        !lp_store_name_is_shared(state->trace, site->id))
        return name;
    const char *slash = strrchr(site->file, '/');
    lp_buffer_clear(&state->label);
    lp_put_format(&state->label, "%s (%s:%" PRId32 ")", name.bytes, slash ? slash + 1 : site->file,
                  site->line);
    state->failed |= state->label.failed;
    return lp_buffer_text(&state->label);
}

static uint64_t hash_name(folded_writer *state, const lapse_zone *zone) {
    uint64_t unshared = 0;
    uint64_t *hash = lp_run_time_name(zone).size ? &unshared : &state->hash_of_site[zone->site];
    if (!*hash) {
        lapse_text name = name_of(state, zone);
        *hash = lp_hash_bytes(0, name.bytes, name.size);
    }
    return *hash;
}

static void write_table(folded_writer *state) {
    const uint8_t *text = state->texts.bytes;
    for (size_t i = 0; i < state->count && !state->failed; i++) {
        lp_put_bytes(&state->out, text, state->stacks[i].text_size);
        lp_put_format(&state->out, " %" PRIu64 "\n", state->stacks[i].self_ns);
        text += state->stacks[i].text_size;
        state->failed = !lp_stream_output_drain(&state->output);
    }
    state->count = state->texts.size = 0;
    lp_map_free(&state->index_of_hash);
}

static void put_frame(lp_buffer *out, bool is_first, lapse_text name) {
    lp_put_chars(out, is_first ? "" : ";");
    size_t at = out->size;
    lp_escape_terminal(out, name);
    for (; at < out->size; at++)
        if (out->bytes[at] == ';')
            out->bytes[at] = ':';
}

static folded_stack put_open_stack(folded_writer *state, const char *ending) {
    lp_buffer *texts = &state->texts;
    size_t start = texts->size;
    for (size_t depth = 0; depth < state->depth; depth++)
        put_frame(texts, depth == 0, name_of(state, state->open[depth]));
    lp_put_chars(texts, ending);
    state->failed |= texts->failed;
    return (folded_stack){texts->size - start, 0};
}

static void charge_open_stack(folded_writer *state, int64_t self_ns, const char *ending) {
    if (self_ns <= 0)
        return;
    uint64_t hash = lp_hash_number(state->hashes[state->depth], strlen(ending));
    uint64_t *position = lp_map_insert(&state->index_of_hash, hash);
    if (!position || !LP_RESERVE(state->stacks, state->capacity, state->count + 1)) {
        state->failed = true;
        return;
    }
    if (!*position) {
        state->stacks[state->count++] = put_open_stack(state, ending);
        *position = state->count;
    }
    state->stacks[*position - 1].self_ns += (uint64_t)self_ns;
    if (state->texts.size + state->count * (sizeof(folded_stack) + sizeof(lp_map_entry)) >
        MAX_TABLE_BYTES)
        write_table(state);
}

static bool on_begin(void *context, const lapse_zone *zone) {
    folded_writer *state = context;
    state->hashes[state->depth + 1] =
        lp_hash_number(state->hashes[state->depth], hash_name(state, zone));
    state->open[state->depth++] = zone;
    charge_open_stack(state, lp_self_ns(zone), "");
    charge_open_stack(state, zone->discarded_ns, ";(discarded)");
    return !state->failed;
}

static void on_end(void *context, const lapse_zone *zone) {
    (void)zone;
    ((folded_writer *)context)->depth--;
}

int lp_export_folded(lapse_trace *trace, FILE *stream) {
    folded_writer state = {
        .trace = trace,
        .output = {.stream = stream, .buffer = &state.out},
        .hash_of_site = calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof(uint64_t))};
    if (!state.hash_of_site || !lp_walk_zones(trace, NULL, INT64_MIN, INT64_MAX,
                                              &(lp_zone_visitor){on_begin, on_end, &state}))
        state.failed = true;
    write_table(&state);
    free(state.hash_of_site);
    free(state.stacks);
    lp_buffer_free(&state.texts);
    lp_buffer_free(&state.label);
    return lp_stream_output_close(&state.output, !state.failed);
}

int lp_export_folded_weights(const lapse_trace *trace, const uint64_t *weights, FILE *stream) {
    lp_buffer out = {0};
    lp_stream_output output = {.stream = stream, .buffer = &out};
    bool going = weights;
    for (uint64_t id = 0; going && id <= lapse_trace_get_info(trace)->last_stack; id++) {
        if (!weights[id])
            continue;
        lapse_function_id functions[LP_MAX_CALLS];
        unsigned count = lp_functions_of(trace, (lapse_stack_id)id, true, functions);
        for (unsigned i = count; i-- > 0;)
            put_frame(&out, i + 1 == count, lp_text_of(lp_function_of(trace, functions[i])->name));
        lp_put_format(&out, " %" PRIu64 "\n", weights[id]);
        going = lp_stream_output_drain(&output);
    }
    return lp_stream_output_close(&output, going);
}

int lp_export_folded_stacks(lapse_trace *trace, lapse_event_family family, FILE *stream) {
    uint64_t *weights =
        calloc((size_t)lapse_trace_get_info(trace)->last_stack + 1, sizeof *weights);
    bool is_weighed = weights && lp_kind_of_family(family)->weigh_stacks(trace, weights);
    int error = lp_export_folded_weights(trace, is_weighed ? weights : NULL, stream);
    free(weights);
    return error;
}
