#include "lod.h"

/* A stored mark starts with these bits, below which are the zone's flags. */
#define MARK_FLAGS 3u
#define MARK_IS_BAND 4u
#define MARK_STARTS_ROW 8u
#define MARK_HAS_COLOR 16u
#define MARK_HAS_NAME 32u

static void lod_forget_rows(lp_lod *lod) {
    memset(lod->latest, 0, lod->rows * sizeof *lod->latest);
    lod->rows = 0;
}

void lp_lod_begin(lp_lod *lod, int64_t resolution, int64_t from, int64_t to) {
    lod_forget_rows(lod);
    lod->resolution = LP_MAX(resolution, 0);
    lod->from = from;
    lod->to = to;
    lod->first_depth = 0;
    lod->end_depth = LAPSE_MAX_DEPTH;
    lod->count = 0;
    lod->failed = lod->out_of_order = false;
    lp_buffer_clear(&lod->names);
}

static inline lp_mark *lod_append(lp_lod *lod, const lp_mark *mark) {
    if (lod->count == UINT32_MAX || !LP_RESERVE(lod->marks, lod->capacity, lod->count + 1)) {
        lod->failed = true;
        return NULL;
    }
    lod->marks[lod->count++] = *mark;
    lod->latest[mark->depth] = (uint32_t)lod->count;
    lod->rows = LP_MAX(lod->rows, mark->depth + 1u);
    return &lod->marks[lod->count - 1];
}

/* Merges the mark into the last one of its row if the rule allows, and returns null; or else
 * appends it and returns the copy. */
static inline lp_mark *lod_place(lp_lod *lod, const lp_mark *mark) {
    uint32_t *latest = &lod->latest[mark->depth];
    if (*latest) {
        lp_mark *band = &lod->marks[*latest - 1];
        if (mark->begin < band->begin) {
            lod->out_of_order = true;
        } else if (mark->longest < lod->resolution && band->longest < lod->resolution &&
                   mark->begin - band->end < lod->resolution &&
                   mark->end - band->begin <= lp_lod_widest_band(lod)) {
            band->end = LP_MAX(band->end, mark->end);
            band->count += mark->count;
            if (mark->longest > band->longest) {
                band->longest = mark->longest;
                band->site = mark->site;
                band->color = mark->color;
            }
            return NULL;
        }
    }
    return lod_append(lod, mark);
}

static inline bool lod_shows_depth(const lp_lod *lod, unsigned depth) {
    return depth >= lod->first_depth && depth < lod->end_depth;
}

static inline void lod_add(lp_lod *lod, const lp_mark *mark, const void *name) {
    if (mark->end < lod->from || mark->begin > lod->to || !lod_shows_depth(lod, mark->depth))
        return;
    lp_mark *placed = lod_place(lod, mark);
    if (placed && name && placed->name_size) {
        placed->name_at = (uint32_t)lod->names.size;
        lp_put_bytes(&lod->names, name, placed->name_size);
    }
}

/* Shortens between characters, if the name is UTF-8. */
static uint8_t lod_name_size(lapse_text name) {
    if (name.size <= LP_MAX_MARK_NAME)
        return (uint8_t)name.size;
    uint8_t size = LP_MAX_MARK_NAME;
    while (size > LP_MAX_MARK_NAME - 3 && ((uint8_t)name.bytes[size] & 0xc0) == 0x80)
        size--;
    return size;
}

void lp_lod_add_mark(lp_lod *lod, lp_mark *mark, const lapse_zone_notes *notes) {
    mark->color = notes ? notes->color : 0;
    mark->name_at = (uint32_t)lod->names.size;
    mark->name_size = notes && mark->count == 1 ? lod_name_size(notes->name) : (uint8_t)0;
    if (lod_append(lod, mark) && mark->name_size)
        lp_put_bytes(&lod->names, notes->name.bytes, mark->name_size);
}

static void lod_add_zone(lp_lod *lod, const lp_zone_block *block, size_t index) {
    const lp_ended_zone *zone = &block->zones[index];
    const lapse_zone_notes *notes = lp_zone_notes(block, index);
    lp_mark mark;
    mark.begin = zone->begin;
    mark.end = zone->end;
    mark.longest = zone->end - zone->begin;
    mark.count = 1;
    mark.site = block->sites[zone->code];
    mark.color = notes ? notes->color : 0;
    mark.name_at = 0;
    mark.name_size = notes ? lod_name_size(notes->name) : (uint8_t)0;
    mark.flags = (uint8_t)zone->flags;
    mark.depth = zone->place.depth;
    lod_add(lod, &mark, notes ? notes->name.bytes : NULL);
}

static void lod_settle_band(lp_lod *lod, size_t depth) {
    const lp_growing_band *band = &lod->growing[depth];
    if (band->added) {
        lp_mark *mark = &lod->marks[lod->latest[depth] - 1];
        mark->end = band->end;
        mark->count += band->added;
    }
}

/* The general way, after which the row's last mark may grow. */
static LP_OUT_OF_LINE void lod_add_unusual_zone(lp_lod *lod, const lp_zone_block *block,
                                                const lp_ended_zone *zone) {
    size_t depth = zone->place.depth;
    if (zone->begin > lod->to || !lod_shows_depth(lod, (unsigned)depth))
        return;
    lod_settle_band(lod, depth);
    lod_add_zone(lod, block, (size_t)(zone - block->zones));
    lp_growing_band *band = &lod->growing[depth];
    band->added = 0;
    band->longest = -1;
    const lp_mark *mark = lod->latest[depth] ? &lod->marks[lod->latest[depth] - 1] : NULL;
    if (mark && mark->longest < lod->resolution) {
        band->end = mark->end;
        band->longest = mark->longest;
        band->latest_end = mark->begin + LP_MIN(lp_lod_widest_band(lod), LP_MAX_TIME - mark->begin);
        band->latest_end = LP_MIN(band->latest_end, lod->to);
    }
}

void lp_lod_add_zones(lp_lod *lod, const lp_zone_block *block) {
    const uint64_t resolution = (uint64_t)lod->resolution;
    for (size_t depth = 0; depth < block->block_stats.rows; depth++) {
        lod->growing[depth].longest = -1;
        lod->growing[depth].added = 0;
    }
    const lp_ended_zone *zone = block->zones + lp_first_zone_ending_from(block, lod->from);
    for (const lp_ended_zone *last = block->zones + block->zone_count; zone < last; zone++) {
        /* Nearly every zone only lengthens the band before it. */
        lp_growing_band *band = &lod->growing[zone->place.depth];
        int64_t begin = zone->begin, end = zone->end;
        if (LP_RARELY(end - begin > band->longest || (uint64_t)(begin - band->end) >= resolution ||
                      end > band->latest_end)) {
            lod_add_unusual_zone(lod, block, zone);
        } else {
            band->end = end;
            band->added++;
        }
    }
    for (size_t depth = 0; depth < block->block_stats.rows; depth++)
        lod_settle_band(lod, depth);
}

static const uint8_t *lod_name(const lp_lod *lod, const lp_mark *mark) {
    return mark->name_size ? lod->names.bytes + mark->name_at : NULL;
}

void lp_lod_add_lod(lp_lod *lod, const lp_lod *finished) {
    for (size_t i = 0; i < finished->count; i++)
        lod_add(lod, &finished->marks[i], lod_name(finished, &finished->marks[i]));
}

static int lod_compare_marks(const void *left, const void *right, void *unused) {
    (void)unused;
    const lp_mark *a = (const lp_mark *)left, *b = (const lp_mark *)right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return LP_COMPARE(a->end, b->end);
}

/* For a lane that went back in time: sorting brings new neighbours together, which may merge. */
static void lod_sort_and_merge(lp_lod *lod) {
    size_t count = lod->count;
    lp_sort(lod->marks, count, sizeof *lod->marks, lod_compare_marks, NULL);
    lod_forget_rows(lod);
    lod->count = 0;
    for (size_t i = 0; i < count; i++) {
        lp_mark mark = lod->marks[i];
        lod_place(lod, &mark);
    }
}

/* Each row is in order already, so a counting sort by depth is enough. */
static bool lod_sort_rows(lp_lod *lod) {
    if (!LP_RESERVE(lod->spare, lod->spare_capacity, lod->count))
        return false;
    uint32_t *next = lod->latest;
    memset(next, 0, lod->rows * sizeof *next);
    for (size_t i = 0; i < lod->count; i++)
        next[lod->marks[i].depth]++;
    for (uint32_t depth = 0, before = 0; depth < lod->rows; depth++) {
        before += next[depth];
        next[depth] = before - next[depth];
    }
    lp_mark *marks = lod->marks;
    size_t capacity = lod->capacity;
    for (size_t i = 0; i < lod->count; i++)
        lod->spare[next[marks[i].depth]++] = marks[i];
    lod->marks = lod->spare;
    lod->capacity = lod->spare_capacity;
    lod->spare = marks;
    lod->spare_capacity = capacity;
    return true;
}

bool lp_lod_finish(lp_lod *lod) {
    if (lod->out_of_order)
        lod_sort_and_merge(lod);
    if (lod->failed || lod->names.failed || !lod_sort_rows(lod)) {
        lod->count = 0;
        return false;
    }
    for (size_t i = 0; i < lod->count; i++)
        if (lod->marks[i].count > 1)
            lod->marks[i].name_size = lod->marks[i].flags = 0;
    return true;
}

void lp_lod_free(lp_lod *lod) {
    lp_free(lod->marks);
    lp_free(lod->spare);
    lp_buffer_free(&lod->names);
    memset(lod, 0, sizeof *lod);
}

int64_t lp_lod_resolution(int64_t first_time, int64_t last_time) {
    return (last_time - first_time) / LP_LOD_PIXELS + 1;
}

bool lp_lod_of_block(lp_lod *lod, const lp_zone_block *block) {
    lp_lod_begin(lod, lp_lod_resolution(block->header.first_time, block->header.last_time),
                 INT64_MIN, INT64_MAX);
    lp_lod_add_zones(lod, block);
    return lp_lod_finish(lod);
}

/* A mark takes the room of three zones or so, and fetching a block the time of many. */
bool lp_lod_is_worth_keeping(const lp_lod *finished, uint64_t zones, uint64_t blocks) {
    return finished->count <= LP_MAX_STORED_MARKS && finished->count * 16 <= zones + blocks * 32;
}

void lp_put_lod(lp_buffer *buffer, const lp_lod *finished) {
    lp_put_varint(buffer, (uint64_t)finished->resolution);
    int64_t row_begin = 0, previous_end = 0;
    for (size_t i = 0; i < finished->count; i++) {
        const lp_mark *mark = &finished->marks[i];
        uint8_t *start = lp_buffer_room(buffer, (size_t)8 * LP_MAX_VARINT);
        if (!start)
            return;
        bool starts_row = i == 0 || mark->depth != mark[-1].depth;
        uint8_t *at = start;
        *at++ = (uint8_t)(mark->flags | (mark->count > 1 ? MARK_IS_BAND : 0) |
                          (starts_row ? MARK_STARTS_ROW : 0) | (mark->color ? MARK_HAS_COLOR : 0) |
                          (mark->name_size ? MARK_HAS_NAME : 0));
        if (starts_row) {
            at = lp_write_varint(at, mark->depth);
            previous_end = row_begin;
            row_begin = mark->begin;
        }
        at = lp_write_varint(at, lp_zigzag(mark->begin - previous_end));
        at = lp_write_varint(at, (uint64_t)(mark->end - mark->begin));
        at = lp_write_varint(at, mark->site);
        previous_end = mark->end;
        if (mark->count > 1) {
            at = lp_write_varint(at, mark->count);
            at = lp_write_varint(at, (uint64_t)mark->longest);
        }
        if (mark->color)
            at = lp_write_varint(at, mark->color);
        buffer->size += (size_t)(at - start);
        if (mark->name_size)
            lp_put_string(buffer, lod_name(finished, mark), mark->name_size);
    }
}

int64_t lp_stored_resolution(lp_input stored) {
    return (int64_t)lp_get_at_most(&stored, INT64_MAX);
}

bool lp_lod_add_stored(lp_lod *lod, lp_input stored, const lp_id_map *ids) {
    lp_get_varint(&stored);
    lp_mark mark;
    memset(&mark, 0, sizeof mark);
    int64_t row_begin = 0;
    for (size_t marks = 0; stored.left; marks++) {
        uint64_t bits = lp_get_varint(&stored);
        if (bits & MARK_STARTS_ROW) {
            mark.depth = (uint16_t)lp_get_at_most(&stored, LAPSE_MAX_DEPTH - 1);
            if (mark.depth >= lod->end_depth)
                break;
            mark.begin = row_begin = lp_get_time(&stored, row_begin);
        } else {
            mark.begin = lp_get_time(&stored, mark.end);
        }
        mark.longest = (int64_t)lp_get_at_most(&stored, (uint64_t)(LP_MAX_TIME - mark.begin));
        mark.end = mark.begin + mark.longest;
        mark.site = lp_map_id(ids, lp_get_u32(&stored));
        mark.count = 1;
        if (bits & MARK_IS_BAND) {
            mark.count = lp_get_varint(&stored);
            mark.longest = (int64_t)lp_get_at_most(&stored, (uint64_t)mark.longest);
        }
        mark.color = bits & MARK_HAS_COLOR ? lp_get_u32(&stored) : 0;
        mark.flags = (uint8_t)(bits & MARK_FLAGS);
        mark.name_size =
            (uint8_t)(bits & MARK_HAS_NAME ? lp_get_at_most(&stored, LP_MAX_MARK_NAME) : 0);
        lp_input name = lp_get_bytes(&stored, mark.name_size);
        if (stored.failed || mark.site == 0 || mark.count == 0 || marks == LP_MAX_STORED_MARKS)
            return false;
        lod_add(lod, &mark, name.at);
    }
    return !stored.failed;
}
