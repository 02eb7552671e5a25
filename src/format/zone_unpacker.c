#include "zone_unpacker.h"

#include "short_deltas.h"

static lp_input unpacker_column(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_section tag,
                                size_t most) {
    return lp_unpack_section(&unpacker->sections, bytes, tag, most, &unpacker->column);
}

static bool unpacker_discard_rows(lp_zone_unpacker *unpacker, const uint8_t *bytes,
                                  lp_zone_block *block) {
    lp_input input = unpacker_column(unpacker, bytes, LP_SECTION_DISCARDS, LP_MAX_BLOCK_SIZE);
    block->header = lp_block_read_header(bytes);
    block->discard_count = 0;
    if (input.left == 0)
        return !input.failed;
    uint64_t span = (uint64_t)(block->header.last_time - block->header.first_time);
    uint64_t before = lp_get_at_most(&input, span);
    block->discards_from = block->header.first_time + (int64_t)before;
    block->discards_to = block->header.last_time - (int64_t)lp_get_at_most(&input, span - before);
    while (input.left) {
        if (block->discard_count == LP_MAX_DISCARD_ROWS ||
            !LP_RESERVE(block->discards, block->discards_capacity, block->discard_count + 1))
            return false;
        lp_discards *row = &block->discards[block->discard_count++];
        row->site = lp_get_u32(&input);
        row->parent_site = lp_get_u32(&input);
        row->count = lp_get_varint(&input);
        row->total_ns = lp_get_signed(&input);
    }
    return !input.failed;
}

/* Where there are zones, they have that time one by one. */
static void unpacker_drop_sums_of_children(const uint8_t *bytes, lp_zone_block *block) {
    if (block->discard_count == 0 || !lp_has_section(bytes, LP_SECTION_STEPS))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < block->discard_count; i++)
        if (block->discards[i].count)
            block->discards[kept++] = block->discards[i];
    block->discard_count = kept;
}

bool lp_unpack_discards(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_zone_block *block) {
    bool unpacked = unpacker_discard_rows(unpacker, bytes, block);
    unpacker_drop_sums_of_children(bytes, block);
    return unpacked;
}

bool lp_unpack_sites(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_zone_block *block) {
    lp_input input =
        unpacker_column(unpacker, bytes, LP_SECTION_SITES, (size_t)LP_MAX_CODES * LP_MAX_VARINT);
    size_t most = LP_MIN(LP_FIRST_SITE_CODE + input.left, LP_MAX_CODES);
    if (!LP_RESERVE(block->sites, block->sites_capacity, most))
        return false;
    size_t code = 0;
    while (code < LP_FIRST_SITE_CODE)
        block->sites[code++] = 0;
    for (; input.left && code < most; code++) {
        block->sites[code] = block->sites[code - 1] + (lapse_id)lp_get_signed(&input);
        if (block->sites[code] == 0)
            return false;
    }
    block->code_count = code;
    return !input.failed && input.left == 0;
}

static bool unpacker_open_zones(lp_zone_unpacker *unpacker, const uint8_t *bytes,
                                lp_zone_block *block) {
    lp_input input = unpacker_column(unpacker, bytes, LP_SECTION_OPEN_ZONES,
                                     (size_t)LAPSE_MAX_DEPTH * 4 * LP_MAX_VARINT);
    lp_replay_state *replay = &unpacker->replay;
    int64_t previous = block->header.first_time;
    for (replay->depth = 0; input.left && replay->depth < LAPSE_MAX_DEPTH;) {
        lp_replay_frame *frame = &replay->frames[++replay->depth];
        frame->code = (uint16_t)lp_get_at_most(&input, block->code_count - 1);
        frame->begin = previous = lp_get_time(&input, previous);
        frame->child_ns = (int64_t)lp_get_varint(&input);
        frame->recursive_ns = (int64_t)lp_get_varint(&input);
        if (frame->code < LP_FIRST_SITE_CODE)
            return false;
    }
    return !input.failed && input.left == 0 &&
           lp_replay_open_zones(replay, block, &block->inherited);
}

/* Returns the highest code. `high` is null if there is no second byte. */
static inline unsigned unpacker_join_bytes(const uint8_t *__restrict low,
                                           const uint8_t *__restrict high, size_t count,
                                           uint16_t *__restrict codes) {
    if (!high) {
        uint8_t highest = 0;
        for (size_t i = 0; i < count; i++) {
            codes[i] = low[i];
            highest = LP_MAX(highest, low[i]);
        }
        return highest;
    }
    uint16_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t code = (uint16_t)(low[i] | high[i] << 8);
        codes[i] = code;
        highest = LP_MAX(highest, code);
    }
    return highest;
}

static bool unpacker_codes(lp_zone_unpacker *unpacker, const uint8_t *bytes,
                           const lp_zone_block *block) {
    bool wide = block->code_count > LP_MAX_NARROW_CODES;
    lp_input input =
        unpacker_column(unpacker, bytes, LP_SECTION_STEPS, (size_t)LP_MAX_STEPS << wide);
    size_t count = input.left >> wide, in_runs = count / LP_STEP_RUN * LP_STEP_RUN;
    unpacker->replay.step_count = (uint32_t)count;
    if (count == 0)
        return !input.failed;
    const uint8_t *low = input.at, *high = wide ? low + count : NULL;
    uint16_t *codes = unpacker->replay.codes;
    return unpacker_join_bytes(low, high, in_runs, codes) < block->code_count &&
           unpacker_join_bytes(low + in_runs, wide ? high + in_runs : NULL, count - in_runs,
                               codes + in_runs) < block->code_count;
}

static bool unpacker_times(lp_zone_unpacker *unpacker, const uint8_t *bytes,
                           const lp_zone_block *block) {
    lp_input input = unpacker_column(unpacker, bytes, LP_SECTION_DELTAS, LP_MAX_STEPS);
    lp_input rests =
        lp_unpack_section(&unpacker->sections, bytes, LP_SECTION_LONG_DELTAS,
                          (size_t)LP_MAX_STEPS * LP_MAX_VARINT, &unpacker->long_deltas);
    if (input.failed || input.left != unpacker->replay.step_count)
        return false;
    /* Short deltas add up to too little to overflow, so only long ones are checked on the way. */
    const uint8_t *const deltas = input.at;
    int64_t *const times = unpacker->replay.own_times;
    int64_t time = block->header.first_time, last = block->header.last_time;
    const lp_delta_coder coder = lp_quickest_delta_coder();
    for (size_t done = 0, count = input.left; done < count;) {
        /* Where long deltas come in a row, as in a program that mostly waits, a vector is waste. */
        if (deltas[done] == LP_LONG_DELTA) {
            time += deltas[done++];
        } else {
            done += coder.sum(deltas + done, count - done, time, times + done);
            time = times[done - 1];
        }
        if (time > last)
            return false;
        if (deltas[done - 1] == LP_LONG_DELTA)
            times[done - 1] = time += (int64_t)lp_get_at_most(&rests, (uint64_t)(last - time));
    }
    unpacker->replay.times = times;
    return !rests.failed && time <= last;
}

static inline lapse_text unpacker_text(lp_input *sizes, lp_input *texts, bool present) {
    uint64_t size = present ? lp_get_varint(sizes) : 0;
    lp_input bytes = texts ? lp_get_bytes(texts, size) : lp_input_of(NULL, 0);
    lapse_text text = {bytes.left ? (const char *)bytes.at : "", bytes.left};
    return text;
}

/* With null `texts` it fails at the first name. */
static bool unpacker_read_notes(lp_input input, lp_input *texts, lp_zone_block *block) {
    uint32_t step = 0;
    int64_t value = 0;
    for (block->note_count = 0; input.left;) {
        step += (uint32_t)lp_get_signed(&input);
        uint64_t fields = lp_get_varint(&input);
        if (!texts && fields == LP_NOTE_TEXT) {
            lp_get_varint(&input);
            continue;
        }
        if ((!texts && (fields & LP_NOTE_NAME)) || block->note_count == LP_MAX_STEPS ||
            !LP_RESERVE(block->notes, block->notes_capacity, block->note_count + 1))
            return false;
        lp_step_notes *note = &block->notes[block->note_count++];
        note->step = step;
        note->notes.name = unpacker_text(&input, texts, (fields & LP_NOTE_NAME) != 0);
        note->notes.text = unpacker_text(&input, texts, (fields & LP_NOTE_TEXT) != 0);
        note->notes.has_value = (fields & LP_NOTE_VALUE) != 0;
        if (note->notes.has_value)
            value = lp_wrapping_add(value, lp_get_signed(&input));
        note->notes.value = note->notes.has_value ? value : 0;
        note->notes.color = fields & LP_NOTE_COLOR ? lp_get_u32(&input) : 0;
        note->notes.stack = fields & LP_NOTE_STACK ? lp_get_u32(&input) : 0;
        note->notes.begin_core = fields & LP_NOTE_CORES ? lp_get_u32(&input) : 0;
        note->notes.end_core = fields & LP_NOTE_CORES ? lp_get_u32(&input) : 0;
    }
    return !input.failed;
}

static bool unpacker_notes(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_zone_block *block) {
    block->note_count = 0;
    if (unpacker->detail == LP_NO_NOTES)
        return true;
    lp_input input = unpacker_column(unpacker, bytes, LP_SECTION_NOTES, LP_MAX_BLOCK_SIZE);
    if (unpacker->detail == LP_NOTES_BUT_TEXTS && unpacker_read_notes(input, NULL, block))
        return true;
    lp_input texts = lp_unpack_section(&unpacker->sections, bytes, LP_SECTION_TEXTS,
                                       LP_MAX_BLOCK_SIZE, &block->texts);
    return unpacker_read_notes(input, &texts, block) && !texts.failed;
}

/* The index is made from block stats, so one that disagrees with its block would make it lie. */
static bool unpacker_block_stats_is_true(const uint8_t *bytes, const lp_block_stats *found) {
    lp_block_stats stated;
    return lp_read_block_stats(bytes, &stated) &&
           memcmp(stated.counts, found->counts, sizeof stated.counts) == 0 &&
           stated.begin == found->begin && stated.rows == found->rows &&
           stated.open_depth == found->open_depth && stated.has_discards == found->has_discards;
}

/* For a block that has only the sums by site: the finished zones share them by self time. */
static bool unpacker_share_out_sums(lp_replay_state *replay, lp_zone_block *block) {
    lp_map left_by_site = LP_EMPTY_MAP;
    bool had_memory = true;
    for (size_t i = 0; had_memory && i < block->discard_count; i++) {
        const lp_discards *row = &block->discards[i];
        if (row->count || row->total_ns <= 0)
            continue;
        uint64_t *left = lp_map_insert(&left_by_site, row->site);
        had_memory = left != NULL;
        if (left)
            *left += (uint64_t)row->total_ns;
    }
    uint64_t *self_by_code = replay->lengths;
    memset(self_by_code, 0, block->code_count * sizeof *self_by_code);
    const lp_ended_zone *end = block->zones + (left_by_site.count ? block->zone_count : 0);
    for (const lp_ended_zone *zone = block->zones; zone < end; zone++)
        if (!(zone->flags & LAPSE_ZONE_UNFINISHED))
            self_by_code[zone->code] += (uint64_t)lp_ended_self_ns(zone);
    for (const lp_ended_zone *zone = block->zones; had_memory && zone < end; zone++) {
        uint64_t *left = lp_map_find(&left_by_site, block->sites[zone->code]);
        uint64_t self = (uint64_t)lp_ended_self_ns(zone), *all = &self_by_code[zone->code];
        if (!left || zone->flags & LAPSE_ZONE_UNFINISHED)
            continue;
        uint64_t share = self >= *all ? *left
                         : *left >= *all
                             ? self
                             : (uint64_t)((double)self * ((double)*left / (double)*all));
        share = LP_MIN(share, *left);
        *left -= share;
        *all -= self;
        had_memory = lp_zone_add_discarded(block, (size_t)(zone - block->zones), share);
    }
    lp_map_free(&left_by_site);
    return had_memory;
}

static bool unpacker_discarded_children(lp_zone_unpacker *unpacker, const uint8_t *bytes,
                                        lp_zone_block *block) {
    lp_input input = unpacker_column(unpacker, bytes, LP_SECTION_DISCARDED_CHILDREN,
                                     (size_t)LP_MAX_STEPS * 2 * LP_MAX_VARINT);
    if (input.left == 0)
        return !input.failed &&
               (block->discard_count == 0 || unpacker_share_out_sums(&unpacker->replay, block));
    for (size_t zone = 0; input.left;) {
        zone += (size_t)lp_get_at_most(&input, LP_MAX_STEPS);
        if (zone >= block->zone_count || !lp_zone_add_discarded(block, zone, lp_get_varint(&input)))
            return false;
    }
    return !input.failed;
}

/* The column is still that of the deltas. */
static bool unpacker_sift(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_zone_block *block) {
    return unpacker->zone_filter && lp_read_block_stats(bytes, &block->block_stats) &&
           lp_sift(unpacker->zone_filter, unpacker->ids, &unpacker->replay, unpacker->column.bytes,
                   block);
}

bool lp_unpack_zones(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_zone_block *block) {
    lp_replay_state *replay = &unpacker->replay;
    block->has_discarded_children = false;
    bool unpacked =
        unpacker_discard_rows(unpacker, bytes, block) && lp_unpack_sites(unpacker, bytes, block) &&
        unpacker_open_zones(unpacker, bytes, block) && unpacker_codes(unpacker, bytes, block) &&
        unpacker_notes(unpacker, bytes, block) && unpacker_times(unpacker, bytes, block) &&
        lp_zone_block_reserve(block, replay->depth, replay->step_count) &&
        (unpacker_sift(unpacker, bytes, block) ||
         (lp_replay(replay, block) && unpacker_block_stats_is_true(bytes, &block->block_stats) &&
          unpacker_discarded_children(unpacker, bytes, block)));
    unpacker_drop_sums_of_children(bytes, block);
    return unpacked;
}

void lp_zone_unpacker_free(lp_zone_unpacker *unpacker) {
    lp_unpacker_free(&unpacker->sections);
    lp_buffer_free(&unpacker->column);
    lp_buffer_free(&unpacker->long_deltas);
}
