/* Samples of call stacks, as Perfetto's traced_perf takes them. A frame that it has not named keeps
 * its address, and is looked up like one of Lapse's own. */
#include "convert/perfetto/reader.h"

#include "convert/sampled.h"
#include "text/text.h"

#include <errno.h>

enum {
    MOST_BUILD_ID_BYTES = 64,
    SECOND_NS = 1000000000,
    GUESSED_WEIGHT_NS = 1000000
};

/* The build id may be bytes, or their digits. */
static lapse_id module_of(lp_perfetto_reader *reader, const lp_sequence *sequence, uint64_t iid) {
    lp_message mapping;
    lp_read_message(&mapping, lp_interned(sequence, INTERNED_MAPPING, iid));
    lp_buffer *path = &reader->text;
    path->size = 0;
    lp_numbers parts = lp_numbers_in(&mapping, MAPPING_PATH_IID, false);
    for (uint64_t part; path->size < LAPSE_MAX_NAME && lp_next_number(&parts, &part);) {
        const lapse_text name = lp_interned_text(sequence, INTERNED_PATH, part);
        if (name.size && *name.bytes != '/' && (path->size || *name.bytes != '['))
            lp_put_chars(path, "/");
        lp_put_bytes(path, name.bytes, LP_MIN(name.size, LAPSE_MAX_NAME));
    }
    const lapse_text id =
        lp_interned_text(sequence, INTERNED_BUILD_ID, lp_number_in(&mapping, MAPPING_BUILD_ID_IID));
    char digits[2 * MOST_BUILD_ID_BYTES + 1] = "";
    memcpy(digits, id.bytes, LP_MIN(id.size, sizeof digits - 1));
    if (strspn(digits, "0123456789abcdef") < id.size)
        for (size_t i = 0; i < LP_MIN(id.size, MOST_BUILD_ID_BYTES); i++)
            (void)snprintf(digits + 2 * i, 3, "%02x", (unsigned char)id.bytes[i]);
    return path->size ? lp_import_module(reader->importer, lp_buffer_text(path), digits) : 0;
}

static lapse_location_id location_of(lp_perfetto_reader *reader, const lp_sequence *sequence,
                                     uint64_t iid) {
    lp_message frame;
    lp_read_message(&frame, lp_interned(sequence, INTERNED_FRAME, iid));
    const lapse_id module = module_of(reader, sequence, lp_number_in(&frame, FRAME_MAPPING_IID));
    const uint64_t address = lp_number_in(&frame, FRAME_ADDRESS);
    const lapse_text function =
        lp_interned_text(sequence, INTERNED_FUNCTION, lp_number_in(&frame, FRAME_FUNCTION_IID));
    if (!function.size || (!module && address == LP_CUT_ADDRESS))
        return lp_encoder_location(reader->importer->encoder, module, address);
    return lp_import_location(
        reader->importer, module, function,
        lp_interned_text(sequence, INTERNED_SOURCE_PATH, lp_number_in(&frame, FRAME_SOURCE_IID)), 0,
        (int32_t)(lp_number_in(&frame, FRAME_LINE) & INT32_MAX));
}

/* Of a stack that is too deep, the innermost frames are kept. */
static lapse_stack_id define_stack(lp_perfetto_reader *reader, const lp_sequence *sequence,
                                   uint64_t iid) {
    lp_message stack;
    lp_read_message(&stack, lp_interned(sequence, INTERNED_STACK, iid));
    uint64_t frames[LP_IMPORT_STACK_DEPTH];
    size_t count = 0;
    lp_numbers list = lp_numbers_in(&stack, STACK_FRAME_IID, false);
    for (uint64_t frame; lp_next_number(&list, &frame); count++)
        frames[count % LP_IMPORT_STACK_DEPTH] = frame;
    lapse_location_id locations[LP_IMPORT_STACK_DEPTH];
    const size_t depth = LP_MIN(count, LP_IMPORT_STACK_DEPTH);
    for (size_t i = 0; i < depth; i++)
        locations[i] =
            location_of(reader, sequence, frames[(count - 1 - i) % LP_IMPORT_STACK_DEPTH]);
    if (count > depth)
        locations[depth - 1] = lp_import_cut_location(reader->importer);
    return lp_encoder_stack(reader->importer->encoder, locations, depth);
}

/* A period counts nanoseconds only if it is a clock's, which is the default. */
static uint64_t weight_of(lp_perfetto_reader *reader, const lp_sequence *sequence) {
    lp_message fields;
    lp_read_message(&fields, lp_defaults_of(sequence));
    lp_read_message(&fields, lp_content_in(&fields, DEFAULTS_SAMPLE));
    lp_read_message(&fields, lp_content_in(&fields, SAMPLING_TIMEBASE));
    if (lp_number_in(&fields, TIMEBASE_FREQUENCY))
        return SECOND_NS / lp_number_in(&fields, TIMEBASE_FREQUENCY);
    if (lp_number_in(&fields, TIMEBASE_PERIOD) && !lp_has(&fields, TIMEBASE_TRACEPOINT) &&
        lp_number_in(&fields, TIMEBASE_COUNTER) <= COUNTER_CPU_CLOCK)
        return lp_number_in(&fields, TIMEBASE_PERIOD);
    reader->guessed_weights++;
    return GUESSED_WEIGHT_NS;
}

/* A packet of this kind with no thread tells of the sampler's own troubles. */
void lp_perfetto_take_sample(lp_perfetto_reader *reader, lp_sequence *sequence, lp_input content,
                             int64_t time) {
    lp_importer *importer = reader->importer;
    lp_message sample;
    lp_read_message(&sample, content);
    reader->losses += lp_has(&sample, SAMPLE_RECORDS_LOST);
    if (!lp_has(&sample, SAMPLE_TID))
        return;
    const uint64_t iid = lp_number_in(&sample, SAMPLE_STACK_IID);
    const bool is_known = lp_interned(sequence, INTERNED_STACK, iid).left;
    uint64_t none = 0, *stack = is_known ? lp_map_insert(&sequence->stacks, iid) : &none;
    if (!stack) {
        lp_importer_check(importer, ENOMEM);
        return;
    }
    if (!*stack) /* one more than the id, which may be 0 */
        *stack = 1 + (uint64_t)define_stack(reader, sequence, iid);
    const lapse_event taken = {
        .type = LAPSE_EVENT_SAMPLE,
        .time = time,
        .track = lp_chrome_reader_thread(
            reader->events,
            &(lp_chrome_event){.pid = lp_numbered_id((int64_t)lp_number_in(&sample, SAMPLE_PID)),
                               .tid = lp_numbered_id((int64_t)lp_number_in(&sample, SAMPLE_TID))}),
        .stack = (lapse_stack_id)(*stack - 1),
        .core = lp_has(&sample, SAMPLE_CPU) ? (uint16_t)lp_number_in(&sample, SAMPLE_CPU) + 1u : 0,
        .number = weight_of(reader, sequence),
        .flags = lp_number_in(&sample, SAMPLE_MODE) == MODE_KERNEL ? LAPSE_SAMPLE_IN_KERNEL : 0};
    lp_import_property(importer, taken.track, "sampling", "Perfetto");
    if (!importer->failed)
        lp_assembler_event(importer->assembler, &taken);
}
