#include "store/event_lods.h"

#include "common/containers.h"
#include "os/tools/files.h"
#include "store/workspace.h"

#include <math.h>
#include <stdlib.h>

/* A stored mark starts with these bits. */
#define HAS_COUNT 1u
#define HAS_MOMENT 2u
#define HAS_TEXT 4u
#define IS_WHOLE 8u /* its values are integers */
#define IS_FLAT 16u /* and all the same */

#define LARGEST_EXACT_INTEGER 0x1p53

lp_event_mark *lp_event_lod_append(lp_event_lod *lod, lp_mark_row *row) {
    lp_event_mark *mark = LP_APPEND(row->marks, row->count, row->capacity);
    lod->mark_count += mark != NULL;
    return mark;
}

void lp_event_lod_free(lp_event_lod *lod) {
    for (size_t i = 0; i < lod->rows.count; i++)
        free(((lp_mark_row *)lod->rows.all)[i].marks);
    lp_records_free(&lod->rows);
    lp_buffer_free(&lod->texts);
    *lod = LP_NO_EVENT_LOD;
}

bool lp_store_takes_event_lods(const lapse_trace *trace) {
    const lp_trace_file *file = trace->files[0];
    return trace->file_count == 1 && lapse_trace_get_info(trace)->complete &&
           file->clock.drift == 0 && file->clock.origin == file->header.start_time;
}

bool lp_store_has_event_lod(const lapse_trace *trace, lapse_event_family family) {
    return family < LP_FAMILY_COUNT && trace->files[0]->event_lods[family] &&
           lp_store_takes_event_lods(trace);
}

/* ---- Reading ---- */

/* What the next mark of a row is stored against. */
typedef struct previous {
    int64_t end, whole;
} previous;

static double get_value(lp_input *input, uint64_t bits, previous *before) {
    if (bits & IS_WHOLE)
        return (double)(before->whole = lp_wrapping_add(before->whole, lp_get_signed(input)));
    uint64_t word = lp_get_unsigned(input, sizeof word);
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static void get_mark(lp_input *input, previous *before, lp_buffer *texts, lp_event_mark *mark) {
    uint64_t bits = lp_get_varint(input);
    mark->end = before->end = lp_get_time(input, before->end);
    mark->begin = mark->end - (int64_t)lp_get_at_most(input, (uint64_t)(mark->end + LP_MAX_TIME));
    mark->count = bits & HAS_COUNT ? lp_get_at_most(input, INT64_MAX / LP_MAX_EVENT_MARKS) : 1;
    mark->moment = bits & HAS_MOMENT ? lp_get_time(input, mark->begin) : 0;
    mark->low = get_value(input, bits, before);
    mark->high = bits & IS_FLAT ? mark->low : get_value(input, bits, before);
    mark->last = bits & IS_FLAT ? mark->low : get_value(input, bits, before);
    if (bits & HAS_TEXT) {
        lp_input text =
            lp_get_bytes(input, lp_get_at_most(input, (1u << LP_MARK_TEXT_SIZE_BITS) - 1));
        mark->text = (uint64_t)texts->size << LP_MARK_TEXT_SIZE_BITS | text.left;
        lp_put_bytes(texts, text.at, text.left);
    }
    if (mark->count == 0)
        lp_input_fail(input);
}

static lapse_id get_id(lp_input *input, const lp_id_map *ids) {
    lapse_id stored = lp_get_u32(input), id = lp_map_id(ids, stored);
    if (stored && !id)
        lp_input_fail(input);
    return id;
}

static bool get_rows(lp_input input, const lp_id_map *ids, lp_event_lod *lod) {
    lod->resolution = (int64_t)lp_get_at_most(&input, LP_MAX_TIME);
    while (input.left && lod->rows.count < LP_MAX_EVENT_MARKS) {
        uint64_t key = (uint64_t)get_id(&input, ids) << 32;
        key |= get_id(&input, ids);
        lp_mark_row *row = lp_records_get(&lod->rows, &key);
        if (!row)
            return false;
        previous before = {0};
        for (uint64_t left = lp_get_at_most(&input, LP_MAX_EVENT_MARKS - lod->mark_count);
             left && !input.failed; left--) {
            lp_event_mark *mark = lp_event_lod_append(lod, row);
            if (!mark)
                return false;
            get_mark(&input, &before, &lod->texts, mark);
        }
    }
    return !input.failed && !input.left && !lod->texts.failed && lod->resolution > 0;
}

bool lp_store_read_event_lod(lapse_trace *trace, lapse_event_family family, lp_event_lod *lod) {
    lp_workspace *work = lp_store_has_event_lod(trace, family) ? lp_workspace_take(trace) : NULL;
    const lp_trace_file *file = trace->files[0];
    bool is_read =
        work && lp_file_read_block(&file->file, file->event_lods[family], &work->bytes) &&
        get_rows(lp_unpack_section(&work->unpacker.sections, work->bytes.bytes, LP_SECTION_RECORDS,
                                   LP_MAX_BLOCK_SIZE, &work->unpacker.column),
                 &file->ids, lod);
    lp_workspace_return(work);
    return is_read;
}

/* ---- Writing ---- */

static bool is_whole(double value) {
    return fabs(value) < LARGEST_EXACT_INTEGER &&
           lp_bits_of_double((double)(int64_t)value) == lp_bits_of_double(value);
}

static void put_value(lp_buffer *out, double value, unsigned bits, previous *before) {
    if (bits & IS_WHOLE) {
        lp_put_signed(out, (int64_t)value - before->whole);
        before->whole = (int64_t)value;
        return;
    }
    uint8_t bytes[sizeof value];
    lp_write_fixed(bytes, lp_bits_of_double(value), sizeof bytes);
    lp_put_bytes(out, bytes, sizeof bytes);
}

static void put_mark(lp_buffer *out, const lp_event_mark *mark, previous *before,
                     const lp_buffer *texts) {
    uint64_t low = lp_bits_of_double(mark->low);
    bool is_flat = low == lp_bits_of_double(mark->high) && low == lp_bits_of_double(mark->last);
    unsigned bits =
        (mark->count > 1 ? HAS_COUNT : 0) | (mark->moment ? HAS_MOMENT : 0) |
        (mark->text ? HAS_TEXT : 0) | (is_flat ? IS_FLAT : 0) |
        (is_whole(mark->low) && is_whole(mark->high) && is_whole(mark->last) ? IS_WHOLE : 0);
    lp_put_varint(out, bits);
    lp_put_signed(out, mark->end - before->end);
    lp_put_varint(out, (uint64_t)(mark->end - mark->begin));
    before->end = mark->end;
    if (bits & HAS_COUNT)
        lp_put_varint(out, mark->count);
    if (bits & HAS_MOMENT)
        lp_put_signed(out, lp_wrapping_subtract(mark->moment, mark->begin));
    put_value(out, mark->low, bits, before);
    if (!is_flat) {
        put_value(out, mark->high, bits, before);
        put_value(out, mark->last, bits, before);
    }
    if (bits & HAS_TEXT)
        lp_put_string(out, texts->bytes + (mark->text >> LP_MARK_TEXT_SIZE_BITS),
                      mark->text & ((1u << LP_MARK_TEXT_SIZE_BITS) - 1));
}

/* By the trace's id, one that the file has for it; from malloc, or null. */
static lapse_id *invert_ids(const lapse_trace *trace) {
    const lp_id_map *ids = &trace->files[0]->ids;
    lapse_id *inverse = calloc((size_t)trace->info.last_id + 1, sizeof *inverse);
    if (!inverse)
        return NULL;
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&ids->sparse, &position));)
        inverse[entry->value] = (lapse_id)entry->key;
    for (size_t i = 0; i < ids->run_count; i++)
        inverse[ids->run[i]] = ids->run_start + (lapse_id)i;
    for (size_t i = 0; i < ids->dense_count; i++)
        inverse[ids->dense[i]] = (lapse_id)i + 1;
    inverse[0] = 0;
    return inverse;
}

bool lp_pack_event_lod(const lapse_trace *trace, lapse_event_family family, const lp_event_lod *lod,
                       lp_buffer *block) {
    lapse_id *file_ids = invert_ids(trace);
    if (!file_ids)
        return false;
    lp_packer packer = {0};
    lp_buffer *out = &packer.column;
    lp_pack_begin(&packer);
    lp_put_varint(out, (uint64_t)lod->resolution);
    for (size_t i = 0; i < lod->rows.count; i++) {
        const lp_mark_row *row = (const lp_mark_row *)lod->rows.all + i;
        lp_put_varint(out, file_ids[row->row >> 32]);
        lp_put_varint(out, file_ids[(lapse_id)row->row]);
        lp_put_varint(out, row->count);
        previous before = {0};
        for (size_t k = 0; k < row->count; k++)
            put_mark(out, &row->marks[k], &before, &lod->texts);
    }
    bool is_packed = out->size <= LP_MAX_BLOCK_SIZE;
    if (is_packed) {
        lp_pack_column(&packer, LP_SECTION_RECORDS);
        is_packed = lp_pack_finish(
            &packer, &(lp_block_header){.type = LP_TYPE_EVENT_LOD, .family = (uint16_t)family});
    }
    lp_buffer_clear(block);
    lp_put_bytes(block, packer.block.bytes, packer.block.size);
    lp_packer_free(&packer);
    free(file_ids);
    return is_packed && !block->failed;
}

/* What lies past the old end is written first. Until a last small write replaces that end, the
 * file is whole, and a failure is undone by cutting off the rest. */
bool lp_store_add_event_lods(const lapse_trace *trace, int fd, const lp_buffer *blocks) {
    const lp_trace_file *file = trace->files[0];
    lp_buffer end = {0}, all = {0};
    bool is_added = lp_os_status_of_open(fd).size == file->file.size &&
                    lp_file_read_block(&file->file, file->end_offset, &end) &&
                    file->end_offset + end.size == file->file.size;
    lp_put_bytes(&all, blocks->bytes, blocks->size);
    lp_put_bytes(&all, end.bytes, end.size);
    is_added &= !all.failed;
    if (is_added) {
        is_added = lp_os_write_at(fd, all.bytes + end.size, blocks->size, file->file.size) &&
                   lp_os_write_at(fd, all.bytes, end.size, file->end_offset);
        if (!is_added)
            lp_os_truncate(fd, file->file.size);
    }
    lp_buffer_free(&end);
    lp_buffer_free(&all);
    return is_added;
}
