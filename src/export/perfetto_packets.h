/* Writing the packets of Perfetto's format, and those for its own views of stacks and processors.
 */
#ifndef LAPSE_EXPORT_PERFETTO_PACKETS_H
#define LAPSE_EXPORT_PERFETTO_PACKETS_H

#include "convert/perfetto/fields.h"
#include "convert/perfetto/protobuf.h"
#include "export/items.h"
#include "text/escape.h"

/* Each has what it interns to itself. */
enum {
    LP_EVENT_SEQUENCE = 1,
    LP_SAMPLE_SEQUENCE = 2
};

static inline void lp_put_number_field(lp_buffer *out, unsigned field, uint64_t number) {
    lp_put_varint(out, field << 3 | LP_WIRE_VARINT);
    lp_put_varint(out, number);
}

static inline void lp_put_fixed_field(lp_buffer *out, unsigned field, uint64_t bits) {
    uint8_t bytes[8];
    lp_write_fixed(bytes, bits, sizeof bytes);
    lp_put_varint(out, field << 3 | LP_WIRE_FIXED64);
    lp_put_bytes(out, bytes, sizeof bytes);
}

/* Leaves one byte for the size, and returns where the content starts. */
static inline size_t lp_open_field(lp_buffer *out, unsigned field) {
    lp_put_varint(out, field << 3 | LP_WIRE_SIZED);
    lp_put_varint(out, 0);
    return out->size;
}

static inline void lp_close_field(lp_buffer *out, size_t start) {
    uint8_t size[LP_MAX_VARINT];
    size_t extra = (size_t)(lp_write_varint(size, out->size - start) - size) - 1;
    if (!lp_buffer_room(out, extra))
        return;
    if (extra)
        memmove(out->bytes + start + extra, out->bytes + start, out->size - start);
    memcpy(out->bytes + start - 1, size, extra + 1);
    out->size += extra;
}

static inline void lp_put_text_field(lp_buffer *out, unsigned field, lapse_text text) {
    size_t start = lp_open_field(out, field);
    lp_escape_utf8(out, text);
    lp_close_field(out, start);
}

static inline size_t lp_open_packet(lp_buffer *out, unsigned sequence) {
    size_t packet = lp_open_field(out, TRACE_PACKET);
    lp_put_number_field(out, PACKET_SEQUENCE_ID, sequence);
    return packet;
}

/* It starts as zeros but for the first two. */
typedef struct lp_system_writer {
    const lapse_trace *trace;
    const lp_track_label *labels;
    lp_map interned;   /* by field and iid */
    int64_t weight;    /* of the last sample */
    const char *host;  /* whose processors are shown */
    lapse_id thread;   /* of the last run */
    lp_buffer name;    /* its own */
    bool is_elsewhere; /* it is of another host */
} lp_system_writer;

/* For an LP_SAMPLE and an LP_RUN. A failure is the buffer's. */
void lp_put_perfetto_sample(lp_system_writer *self, lp_buffer *out, const lp_export_item *sample);
void lp_put_perfetto_run(lp_system_writer *self, lp_buffer *out, const lp_export_item *run);
void lp_system_writer_free(lp_system_writer *self);

#endif
