#include "picture.h"

#define PICTURE_BAND_PIXELS 16

/* A stored mark starts with these bits, below which are the zone's flags. */
#define MARK_FLAGS 3u
#define MARK_IS_BAND 4u
#define MARK_STARTS_ROW 8u
#define MARK_HAS_COLOR 16u
#define MARK_HAS_NAME 32u

static void picture_forget_rows(lp_picture *picture) {
    memset(picture->latest, 0, picture->rows * sizeof *picture->latest);
    picture->rows = 0;
}

void lp_picture_begin(lp_picture *picture, int64_t resolution, int64_t from, int64_t to) {
    picture_forget_rows(picture);
    picture->resolution = LP_MAX(resolution, 0);
    picture->from = from;
    picture->to = to;
    picture->first_depth = 0;
    picture->end_depth = LAPSE_MAX_DEPTH;
    picture->count = 0;
    picture->failed = picture->out_of_order = false;
    lp_buffer_clear(&picture->names);
}

static int64_t picture_widest_band(const lp_picture *picture) {
    return picture->resolution > INT64_MAX / PICTURE_BAND_PIXELS
               ? INT64_MAX
               : picture->resolution * PICTURE_BAND_PIXELS;
}

/* Merges the mark into the last one of its row if the rule allows, and returns null; or else
 * appends it and returns the copy. */
static inline lp_mark *picture_place(lp_picture *picture, const lp_mark *mark) {
    uint32_t *latest = &picture->latest[mark->depth];
    if (*latest) {
        lp_mark *band = &picture->marks[*latest - 1];
        if (mark->begin < band->begin) {
            picture->out_of_order = true;
        } else if (mark->longest < picture->resolution && band->longest < picture->resolution &&
                   mark->begin - band->end < picture->resolution &&
                   mark->end - band->begin <= picture_widest_band(picture)) {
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
    if (picture->count == UINT32_MAX ||
        !LP_RESERVE(picture->marks, picture->capacity, picture->count + 1)) {
        picture->failed = true;
        return NULL;
    }
    picture->marks[picture->count++] = *mark;
    *latest = (uint32_t)picture->count;
    picture->rows = LP_MAX(picture->rows, mark->depth + 1u);
    return &picture->marks[picture->count - 1];
}

static inline bool picture_shows_depth(const lp_picture *picture, unsigned depth) {
    return depth >= picture->first_depth && depth < picture->end_depth;
}

static inline void picture_add(lp_picture *picture, const lp_mark *mark, const void *name) {
    if (mark->end < picture->from || mark->begin > picture->to ||
        !picture_shows_depth(picture, mark->depth))
        return;
    lp_mark *placed = picture_place(picture, mark);
    if (placed && name && placed->name_size) {
        placed->name_at = (uint32_t)picture->names.size;
        lp_put_bytes(&picture->names, name, placed->name_size);
    }
}

/* Shortens between characters, if the name is UTF-8. */
static uint8_t picture_name_size(lapse_text name) {
    if (name.size <= LP_MAX_MARK_NAME)
        return (uint8_t)name.size;
    uint8_t size = LP_MAX_MARK_NAME;
    while (size > LP_MAX_MARK_NAME - 3 && ((uint8_t)name.bytes[size] & 0xc0) == 0x80)
        size--;
    return size;
}

static void picture_add_zone(lp_picture *picture, const lp_zone_block *block, size_t index) {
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
    mark.name_size = notes ? picture_name_size(notes->name) : (uint8_t)0;
    mark.flags = (uint8_t)zone->flags;
    mark.depth = zone->place.depth;
    picture_add(picture, &mark, notes ? notes->name.bytes : NULL);
}

static void picture_settle_band(lp_picture *picture, size_t depth) {
    const lp_growing_band *band = &picture->growing[depth];
    if (band->added) {
        lp_mark *mark = &picture->marks[picture->latest[depth] - 1];
        mark->end = band->end;
        mark->count += band->added;
    }
}

/* The general way, after which the row's last mark may grow. */
static LP_OUT_OF_LINE void picture_add_unusual_zone(lp_picture *picture, const lp_zone_block *block,
                                                    const lp_ended_zone *zone) {
    size_t depth = zone->place.depth;
    if (zone->begin > picture->to || !picture_shows_depth(picture, (unsigned)depth))
        return;
    picture_settle_band(picture, depth);
    picture_add_zone(picture, block, (size_t)(zone - block->zones));
    lp_growing_band *band = &picture->growing[depth];
    band->added = 0;
    band->longest = -1;
    const lp_mark *mark =
        picture->latest[depth] ? &picture->marks[picture->latest[depth] - 1] : NULL;
    if (mark && mark->longest < picture->resolution) {
        band->end = mark->end;
        band->longest = mark->longest;
        band->latest_end =
            mark->begin + LP_MIN(picture_widest_band(picture), LP_MAX_TIME - mark->begin);
        band->latest_end = LP_MIN(band->latest_end, picture->to);
    }
}

void lp_picture_add_zones(lp_picture *picture, const lp_zone_block *block) {
    const uint64_t resolution = (uint64_t)picture->resolution;
    for (size_t depth = 0; depth < block->outline.rows; depth++) {
        picture->growing[depth].longest = -1;
        picture->growing[depth].added = 0;
    }
    const lp_ended_zone *zone = block->zones + lp_first_zone_ending_from(block, picture->from);
    for (const lp_ended_zone *last = block->zones + block->zone_count; zone < last; zone++) {
        /* Nearly every zone only lengthens the band before it. */
        lp_growing_band *band = &picture->growing[zone->place.depth];
        int64_t begin = zone->begin, end = zone->end;
        if (LP_RARELY(end - begin > band->longest || (uint64_t)(begin - band->end) >= resolution ||
                      end > band->latest_end)) {
            picture_add_unusual_zone(picture, block, zone);
        } else {
            band->end = end;
            band->added++;
        }
    }
    for (size_t depth = 0; depth < block->outline.rows; depth++)
        picture_settle_band(picture, depth);
}

static const uint8_t *picture_name(const lp_picture *picture, const lp_mark *mark) {
    return mark->name_size ? picture->names.bytes + mark->name_at : NULL;
}

void lp_picture_add_picture(lp_picture *picture, const lp_picture *finished) {
    for (size_t i = 0; i < finished->count; i++)
        picture_add(picture, &finished->marks[i], picture_name(finished, &finished->marks[i]));
}

static int picture_compare_marks(const void *left, const void *right, void *unused) {
    (void)unused;
    const lp_mark *a = (const lp_mark *)left, *b = (const lp_mark *)right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* For a lane that went back in time: sorting brings new neighbours together, which may merge. */
static void picture_sort_and_merge(lp_picture *picture) {
    size_t count = picture->count;
    lp_sort(picture->marks, count, sizeof *picture->marks, picture_compare_marks, NULL);
    picture_forget_rows(picture);
    picture->count = 0;
    for (size_t i = 0; i < count; i++) {
        lp_mark mark = picture->marks[i];
        picture_place(picture, &mark);
    }
}

/* Each row is in order already, so a counting sort by depth is enough. */
static bool picture_sort_rows(lp_picture *picture) {
    if (!LP_RESERVE(picture->spare, picture->spare_capacity, picture->count))
        return false;
    uint32_t *next = picture->latest;
    memset(next, 0, picture->rows * sizeof *next);
    for (size_t i = 0; i < picture->count; i++)
        next[picture->marks[i].depth]++;
    for (uint32_t depth = 0, before = 0; depth < picture->rows; depth++) {
        before += next[depth];
        next[depth] = before - next[depth];
    }
    lp_mark *marks = picture->marks;
    size_t capacity = picture->capacity;
    for (size_t i = 0; i < picture->count; i++)
        picture->spare[next[marks[i].depth]++] = marks[i];
    picture->marks = picture->spare;
    picture->capacity = picture->spare_capacity;
    picture->spare = marks;
    picture->spare_capacity = capacity;
    return true;
}

bool lp_picture_finish(lp_picture *picture) {
    if (picture->out_of_order)
        picture_sort_and_merge(picture);
    if (picture->failed || picture->names.failed || !picture_sort_rows(picture)) {
        picture->count = 0;
        return false;
    }
    for (size_t i = 0; i < picture->count; i++)
        if (picture->marks[i].count > 1)
            picture->marks[i].name_size = picture->marks[i].flags = 0;
    return true;
}

void lp_picture_free(lp_picture *picture) {
    lp_free(picture->marks);
    lp_free(picture->spare);
    lp_buffer_free(&picture->names);
    memset(picture, 0, sizeof *picture);
}

int64_t lp_picture_resolution(int64_t first_time, int64_t last_time) {
    return (last_time - first_time) / LP_PICTURE_PIXELS + 1;
}

bool lp_picture_of_block(lp_picture *picture, const lp_zone_block *block) {
    lp_picture_begin(picture,
                     lp_picture_resolution(block->header.first_time, block->header.last_time),
                     INT64_MIN, INT64_MAX);
    lp_picture_add_zones(picture, block);
    return lp_picture_finish(picture);
}

/* A mark takes the room of three zones or so, and fetching a block the time of many. */
bool lp_picture_is_worth_keeping(const lp_picture *finished, uint64_t zones, uint64_t blocks) {
    return finished->count <= LP_MAX_STORED_MARKS && finished->count * 16 <= zones + blocks * 32;
}

void lp_put_picture(lp_buffer *buffer, const lp_picture *finished) {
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
            lp_put_string(buffer, picture_name(finished, mark), mark->name_size);
    }
}

int64_t lp_stored_resolution(lp_input stored) {
    return (int64_t)lp_get_at_most(&stored, INT64_MAX);
}

bool lp_picture_add_stored(lp_picture *picture, lp_input stored, const lp_id_map *ids) {
    lp_get_varint(&stored);
    lp_mark mark;
    memset(&mark, 0, sizeof mark);
    int64_t row_begin = 0;
    for (size_t marks = 0; stored.left; marks++) {
        uint64_t bits = lp_get_varint(&stored);
        if (bits & MARK_STARTS_ROW) {
            mark.depth = (uint16_t)lp_get_at_most(&stored, LAPSE_MAX_DEPTH - 1);
            if (mark.depth >= picture->end_depth)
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
        picture_add(picture, &mark, name.at);
    }
    return !stored.failed;
}
