#include "convert/perfetto/import.h"

#include "convert/perfetto/reader.h"
#include "os/tools/temporary.h"

#include <errno.h>

/* A file is a list of packets, whose tag is also a line break. But text has no low bytes. */
bool lp_looks_like_perfetto(lapse_text head) {
    lp_input rest = lp_input_of(head.bytes, head.size);
    size_t whole_packets = 0;
    bool is_binary = false;
    for (size_t i = 0; i < head.size; i++)
        is_binary |= (unsigned char)head.bytes[i] < '\t';
    while (rest.left && *rest.at == (TRACE_PACKET << 3 | LP_WIRE_SIZED)) {
        lp_get_varint(&rest);
        const uint64_t size = lp_get_varint(&rest);
        if (size > rest.left || rest.failed)
            return is_binary || size >= 0x80;
        lp_message packet;
        if (!lp_read_message(&packet, lp_get_bytes(&rest, size)))
            break;
        whole_packets += size > 0;
    }
    return is_binary && whole_packets;
}

static void take_descriptions(lp_perfetto_reader *reader, const lp_message *packet) {
    static const struct {
        unsigned field;
        const char *what;
    } others[] = {{PACKET_FTRACE, "the kernel's events"},
                  {PACKET_SYSTEM_STATS, "the system's counters"},
                  {PACKET_PROCESS_STATS, "the counters of processes"},
                  {PACKET_HEAP_PROFILE, "heap profiles"},
                  {PACKET_ANDROID_LOG, "Android's log"},
                  {PACKET_GPU_COUNTERS, "a GPU's counters"},
                  {PACKET_GPU_STAGE, "a GPU's stages"},
                  {PACKET_CHROME_SAMPLES, "Chrome's native samples"}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (lp_has(packet, others[i].field))
            lp_importer_warn(reader->importer, "unsupported_event", 1,
                             "Packets with %s were left out.", others[i].what);
    if (lp_has(packet, PACKET_CLOCKS))
        lp_perfetto_take_shared_clocks(reader, lp_content_in(packet, PACKET_CLOCKS));
    lp_perfetto_describe(reader, packet);
}

static uint64_t clock_of(const lp_sequence *sequence, const lp_message *packet) {
    if (lp_has(packet, PACKET_CLOCK_ID))
        return lp_number_in(packet, PACKET_CLOCK_ID);
    lp_message defaults;
    lp_read_message(&defaults, lp_defaults_of(sequence));
    return lp_number_in(&defaults, DEFAULTS_CLOCK_ID);
}

static void take_events(lp_perfetto_reader *reader, const lp_message *packet) {
    lp_sequence *sequence = lp_perfetto_sequence(reader, packet);
    if (!sequence)
        return;
    if (lp_has(packet, PACKET_CLOCKS)) {
        lp_perfetto_take_own_clocks(reader, sequence, lp_content_in(packet, PACKET_CLOCKS));
        return;
    }
    const lp_chrome_time time = lp_has(packet, PACKET_TIMESTAMP)
                                    ? lp_perfetto_time(reader, sequence, clock_of(sequence, packet),
                                                       lp_number_in(packet, PACKET_TIMESTAMP))
                                    : (lp_chrome_time){0};
    if (lp_has(packet, PACKET_EVENT))
        lp_perfetto_take_event(reader, sequence, lp_content_in(packet, PACKET_EVENT), time);
    else if (lp_has(packet, PACKET_SAMPLE) && time.given)
        lp_perfetto_take_sample(reader, sequence, lp_content_in(packet, PACKET_SAMPLE), time.ns);
    else
        reader->without_time += lp_has(packet, PACKET_SAMPLE);
}

static void report(const lp_perfetto_reader *reader) {
    lp_importer *importer = reader->importer;
    lp_importer_warn(importer, "bad_event", reader->malformed,
                     "Packets that are malformed were left out.");
    lp_importer_warn(importer, "bad_event", reader->losses,
                     "The file says that it lost packets, as when a buffer was full.");
    lp_importer_warn(importer, "bad_event", reader->without_state,
                     "Packets that rely on lost ones were left out.");
    lp_importer_warn(importer, "bad_event", reader->without_time,
                     "Events with no time, or on a clock that no snapshot relates to the others, "
                     "were left out.");
    lp_importer_warn(importer, "bad_event", reader->without_track,
                     "Values of counters that are not described were left out.");
    lp_importer_warn(importer, "not_time", reader->guessed_weights,
                     "The file does not say how much time a sample stands for, so each counts as "
                     "1 ms.");
    if (!lp_assembler_has_any(importer->assembler))
        lp_importer_fail(importer,
                         "it is a Perfetto trace with no track events or samples that can "
                         "be read, and Lapse takes no other data from one");
}

void lp_perfetto_import(lp_importer *importer) {
    lp_perfetto_reader reader = {
        .importer = importer,
        .events = lp_chrome_reader_create(importer),
        .sequences = LP_RECORDS_OF(uint64_t, lp_sequence),
        .tracks = LP_RECORDS_OF(uint64_t, lp_perfetto_track),
        .flows = lp_sorter_create(LP_SORTER_MIN_MEMORY + importer->sort_memory / 8)};
    lp_perfetto_create_clocks(&reader);
    FILE *spool = lp_temporary_file();
    lp_importer_check(importer, !spool ? errno : !reader.events || !reader.flows ? ENOMEM : 0);
    if (spool) {
        lp_perfetto_read_source(&reader, spool, take_descriptions);
        lp_perfetto_read_spool(&reader, spool, take_events);
        if (reader.has_process_tree)
            lp_perfetto_read_spool(&reader, spool, lp_perfetto_name_by_tree);
        (void)fclose(spool);
    }
    lp_importer_check(importer, reader.text.failed || reader.track_names.failed ? ENOMEM : 0);
    lp_perfetto_finish_flows(&reader);
    lp_chrome_reader_finish(reader.events);
    report(&reader);

    for (size_t i = 0; i < reader.sequences.count; i++)
        lp_sequence_free((lp_sequence *)reader.sequences.all + i);
    lp_records_free(&reader.sequences);
    lp_records_free(&reader.tracks);
    lp_perfetto_free_clocks(&reader);
    lp_buffer_free(&reader.track_names);
    lp_buffer_free(&reader.text);
    lp_map_free(&reader.namesakes);
    lp_map_free(&reader.totals);
    lp_sorter_destroy(reader.flows);
}
