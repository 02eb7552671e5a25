/* What the packets of one sequence intern, and their defaults. Both are kept as they came. */
#include "convert/perfetto/reader.h"

#include <errno.h>

enum {
    BYTES_PER_ENTRY = 48
};

static size_t bytes_of(const lp_sequence *sequence) {
    return sequence->kept.size + BYTES_PER_ENTRY * sequence->interned.count;
}

void lp_sequence_free(lp_sequence *sequence) {
    lp_map_free(&sequence->interned);
    lp_map_free(&sequence->stacks);
    lp_buffer_free(&sequence->kept);
}

/* Returns its place, from 1. */
static size_t keep(lp_sequence *sequence, lp_input message) {
    const size_t place = sequence->kept.size + 1;
    lp_put_string(&sequence->kept, message.at, message.left);
    return sequence->kept.failed ? 0 : place;
}

static lp_input kept_at(const lp_sequence *sequence, uint64_t place) {
    if (!place)
        return lp_input_of("", 0);
    lp_input rest = lp_input_of(sequence->kept.bytes + place - 1, sequence->kept.size - place + 1);
    return lp_get_string(&rest);
}

static bool intern(lp_sequence *sequence, lp_input all) {
    lp_wire_field field;
    for (uint64_t number; (number = lp_next_field(&all, &field));) {
        lp_message entry;
        lp_read_message(&entry, lp_content_of(field));
        uint64_t *place =
            lp_map_insert(&sequence->interned, lp_hash_number(number, lp_number_in(&entry, IID)));
        if (!place)
            return false;
        *place = keep(sequence, entry.whole);
    }
    return true;
}

lp_sequence *lp_perfetto_sequence(lp_perfetto_reader *reader, const lp_message *packet) {
    const uint64_t id = lp_number_in(packet, PACKET_SEQUENCE_ID),
                   flags = lp_number_in(packet, PACKET_FLAGS);
    const size_t known = reader->sequences.count;
    lp_sequence *sequence = lp_perfetto_record(reader, &reader->sequences, &id);
    if (!sequence)
        return NULL;
    /* The first packet of a sequence says so too, since nothing came before it. */
    if (lp_number_in(packet, PACKET_FOLLOWS_LOSS) &&
        !lp_number_in(packet, PACKET_FIRST_ON_SEQUENCE)) {
        sequence->has_lost_state = true;
        reader->losses += reader->sequences.count == known;
    }
    if (flags & STATE_CLEARED || lp_number_in(packet, PACKET_STATE_CLEARED)) {
        reader->kept_bytes -= bytes_of(sequence);
        lp_sequence_free(sequence);
        *sequence = (lp_sequence){.id = id, .generation = sequence->generation + 1};
    }
    if (sequence->has_lost_state && flags & NEEDS_STATE) {
        reader->without_state++;
        return NULL;
    }

    const size_t before = bytes_of(sequence);
    bool has_memory = true;
    if (lp_has(packet, PACKET_INTERNED))
        for (lp_input rest = packet->whole, all; lp_next_of(&rest, PACKET_INTERNED, &all);)
            has_memory &= intern(sequence, all);
    if (lp_has(packet, PACKET_DEFAULTS))
        sequence->defaults = keep(sequence, lp_content_in(packet, PACKET_DEFAULTS));
    lp_perfetto_keep(reader, bytes_of(sequence) - before);
    lp_importer_check(reader->importer, has_memory && !sequence->kept.failed ? 0 : ENOMEM);
    if (lp_has(packet, PACKET_THREAD)) {
        lp_message thread;
        lp_read_message(&thread, lp_content_in(packet, PACKET_THREAD));
        sequence->pid = (int64_t)lp_number_in(&thread, PID);
        sequence->tid = (int64_t)lp_number_in(&thread, TID);
        sequence->time_us = lp_number_in(&thread, THREAD_REFERENCE_US);
    }
    return reader->importer->failed ? NULL : sequence;
}

lp_input lp_interned(const lp_sequence *sequence, unsigned field, uint64_t iid) {
    const uint64_t *place = lp_map_find(&sequence->interned, lp_hash_number(field, iid));
    return kept_at(sequence, place ? *place : 0);
}

lapse_text lp_interned_text(const lp_sequence *sequence, unsigned field, uint64_t iid) {
    lp_message entry;
    lp_read_message(&entry, lp_interned(sequence, field, iid));
    return lp_text_in(&entry, IID_TEXT);
}

lp_input lp_defaults_of(const lp_sequence *sequence) {
    return kept_at(sequence, sequence->defaults);
}
