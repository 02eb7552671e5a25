/* Takes a file apart into packets, and unpacks those that hold others. In the spool each packet
 * follows its size, as four bytes. */
#include "convert/perfetto/reader.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>
#define ZLIB_CONST
#include <zlib.h>
#ifdef LAPSE_HAVE_ZSTD
#include <zstd.h>
#endif

enum {
    MOST_PACKET_BYTES = 64 << 20,
    PIECE_BYTES = 1 << 16,
    PACKETS_PER_CHECK = 1 << 12
};

/* Of the progress that reading has. */
#define FIRST_PASS 0.2
#define BOTH_PASSES 0.8

typedef struct first_pass {
    lp_perfetto_reader *reader;
    FILE *spool;
    lp_packet_visitor *visit;
    uint64_t unpacked_bytes;
} first_pass;

static bool unpack_deflated(lp_input packed, lp_buffer *out) {
    z_stream stream = {.next_in = packed.at, .avail_in = (uInt)packed.left};
    int status = inflateInit(&stream);
    while (status == Z_OK && out->size < MOST_PACKET_BYTES &&
           (stream.next_out = lp_buffer_room(out, PIECE_BYTES))) {
        stream.avail_out = PIECE_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += PIECE_BYTES - stream.avail_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static bool unpack_zstd(lp_importer *importer, lp_input packed, lp_buffer *out) {
#ifdef LAPSE_HAVE_ZSTD
    (void)importer;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer from = {packed.at, packed.left, 0};
    size_t wanted = 1;
    for (ZSTD_outBuffer to = {NULL, PIECE_BYTES, PIECE_BYTES};
         context && !ZSTD_isError(wanted) && out->size < MOST_PACKET_BYTES &&
         (from.pos < from.size || (wanted && to.pos == to.size)) &&
         (to.dst = lp_buffer_room(out, PIECE_BYTES));
         out->size += to.pos) {
        to.pos = 0;
        wanted = ZSTD_decompressStream(context, &to, &from);
    }
    ZSTD_freeDCtx(context);
    return wanted == 0;
#else
    (void)packed, (void)out;
    lp_importer_fail(importer, "its packets are compressed with zstd, which this Lapse lacks");
    return false;
#endif
}

static void spool_packet(first_pass *self, const lp_message *packet) {
    const uint32_t size = (uint32_t)packet->whole.left;
    self->visit(self->reader, packet);
    if (fwrite(&size, sizeof size, 1, self->spool) != 1 ||
        fwrite(packet->whole.at, 1, size, self->spool) != size)
        lp_importer_check(self->reader->importer, errno);
}

/* What is whole of a damaged bundle is kept. */
static void take_bundle(first_pass *self, const lp_message *bundle) {
    lp_importer *importer = self->reader->importer;
    lp_buffer unpacked = {0};
    const bool is_whole =
        lp_has(bundle, PACKET_DEFLATED)
            ? unpack_deflated(lp_content_in(bundle, PACKET_DEFLATED), &unpacked)
            : unpack_zstd(importer, lp_content_in(bundle, PACKET_ZSTD), &unpacked);
    lp_importer_check(importer, unpacked.failed ? ENOMEM : 0);
    self->unpacked_bytes += unpacked.size;
    if (self->unpacked_bytes > lp_input_file_allowance(importer->source))
        lp_importer_fail(importer, "it unpacks to far more than a real file of its size does");
    lp_input rest = lp_input_of(unpacked.bytes, unpacked.size), content;
    lp_message packet;
    while (!importer->failed && lp_next_of(&rest, TRACE_PACKET, &content))
        if (lp_read_message(&packet, content))
            spool_packet(self, &packet);
        else
            self->reader->malformed++;
    self->reader->malformed += !is_whole || rest.failed;
    lp_buffer_free(&unpacked);
}

static void take_packet(first_pass *self, lp_input content) {
    lp_message packet;
    if (!lp_read_message(&packet, content))
        self->reader->malformed++;
    else if (lp_has(&packet, PACKET_DEFLATED) || lp_has(&packet, PACKET_ZSTD))
        take_bundle(self, &packet);
    else
        spool_packet(self, &packet);
}

/* Takes the whole packets at the start of `rest`. False if something else follows them. */
static bool take_packets(first_pass *self, lp_input *rest) {
    while (rest->left && !self->reader->importer->failed) {
        lp_input ahead = *rest;
        const uint64_t tag = lp_get_varint(&ahead), size = lp_get_varint(&ahead);
        if (*rest->at != (TRACE_PACKET << 3 | LP_WIRE_SIZED) || size > MOST_PACKET_BYTES ||
            (ahead.failed && rest->left > LP_MAX_VARINT))
            return false;
        const lp_input content = lp_get_bytes(&ahead, size);
        if (ahead.failed || !tag)
            break;
        take_packet(self, content);
        *rest = ahead;
    }
    return true;
}

void lp_perfetto_read_source(lp_perfetto_reader *reader, FILE *spool, lp_packet_visitor *visit) {
    lp_importer *importer = reader->importer;
    first_pass self = {reader, spool, visit, 0};
    lp_buffer window = {0};
    bool is_in_step = true;
    lp_store_progress_span(0, FIRST_PASS);
    for (uint8_t *room; is_in_step && lp_importer_carry_on(importer) &&
                        (room = lp_buffer_room(&window, PIECE_BYTES));) {
        const size_t size = lp_input_file_read(importer->source, room, PIECE_BYTES);
        if (!size)
            break;
        lp_input rest = lp_input_of(window.bytes, window.size + size);
        is_in_step = take_packets(&self, &rest);
        if (rest.at != window.bytes)
            memmove(window.bytes, rest.at, rest.left);
        window.size = rest.left;
    }
    lp_importer_check(importer, window.failed ? ENOMEM : fflush(spool) ? errno : 0);
    lp_importer_carry_on(importer);
    lp_importer_warn(importer, "truncated", !is_in_step,
                     "No packet starts at byte %" PRIu64 ", so the rest of the file was left out.",
                     lp_input_file_offset(importer->source) - window.size);
    importer->incomplete |= !is_in_step;
    if (window.size || lp_input_file_is_cut(importer->source))
        lp_importer_cut_short(importer, "a packet");
    lp_buffer_free(&window);
}

void lp_perfetto_read_spool(lp_perfetto_reader *reader, FILE *spool, lp_packet_visitor *visit) {
    lp_importer *importer = reader->importer;
    const double total = (double)ftello(spool);
    rewind(spool);
    lp_store_progress_span(FIRST_PASS, BOTH_PASSES);
    lp_buffer content = {0};
    lp_message packet;
    uint32_t size;
    for (uint64_t count = 1;
         !importer->failed && fread(&size, sizeof size, 1, spool) == 1 &&
         lp_buffer_room(&content, size) && fread(content.bytes, 1, size, spool) == size;
         count++) {
        lp_read_message(&packet, lp_input_of(content.bytes, size));
        visit(reader, &packet);
        if (count % PACKETS_PER_CHECK == 0)
            lp_importer_check(importer, lp_store_report_progress((double)ftello(spool) / total)
                                            ? lp_assembler_error(importer->assembler)
                                            : ECANCELED);
    }
    lp_importer_check(importer, content.failed ? ENOMEM : ferror(spool) ? EIO : 0);
    lp_buffer_free(&content);
}
