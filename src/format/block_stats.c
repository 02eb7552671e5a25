#include "block_stats.h"

/* No block holds more zones or events than this, so the counts of a file cannot overflow. */
#define BLOCK_STATS_MOST_COUNTED (1u << 20)

uint64_t lp_block_stats_total(const lp_block_stats *block_stats) {
    uint64_t total = 0;
    for (unsigned i = 0; i < LP_TYPES_IN_FAMILY; i++)
        total += block_stats->counts[i];
    return total;
}

void lp_pack_block_stats(lp_packer *packer, const lp_block_header *header,
                         const lp_block_stats *block_stats) {
    lp_buffer *column = &packer->column;
    if (header->type == LP_TYPE_ZONES) {
        lp_put_varint(column, block_stats->counts[LP_COUNT_FINISHED]);
        lp_put_varint(column, block_stats->rows);
        lp_put_varint(column, block_stats->open_depth);
        lp_put_varint(column, (uint64_t)(header->first_time - block_stats->begin));
        lp_put_varint(column, block_stats->counts[LP_COUNT_UNFINISHED]);
        lp_put_varint(column, block_stats->has_discards);
    } else {
        lp_put_varint(column, block_stats->lost_zones);
        lp_put_varint(column, block_stats->lost_events);
        for (unsigned i = 0; i < LP_TYPES_IN_FAMILY; i++)
            lp_put_varint(column, block_stats->counts[i]);
    }
    while (column->size && column->bytes[column->size - 1] == 0)
        column->size--;
    lp_pack_column(packer, LP_SECTION_BLOCK_STATS);
}

static uint64_t block_stats_next(lp_input *input, uint64_t most) {
    return input->left ? lp_get_at_most(input, most) : 0;
}

bool lp_read_block_stats(const uint8_t *block, lp_block_stats *block_stats) {
    lp_block_header header = lp_block_read_header(block);
    lp_input input = lp_raw_section(block, LP_SECTION_BLOCK_STATS);
    memset(block_stats, 0, sizeof *block_stats);
    block_stats->begin = header.first_time;
    if (header.type == LP_TYPE_ZONES) {
        block_stats->counts[LP_COUNT_FINISHED] = block_stats_next(&input, BLOCK_STATS_MOST_COUNTED);
        block_stats->rows = (uint32_t)block_stats_next(&input, LAPSE_MAX_DEPTH);
        block_stats->open_depth = (uint32_t)block_stats_next(&input, LAPSE_MAX_DEPTH);
        block_stats->begin -=
            (int64_t)block_stats_next(&input, (uint64_t)(block_stats->begin + LP_MAX_TIME));
        block_stats->counts[LP_COUNT_UNFINISHED] =
            block_stats_next(&input, BLOCK_STATS_MOST_COUNTED);
        block_stats->has_discards = block_stats_next(&input, 1) != 0;
    } else {
        block_stats->lost_zones = block_stats_next(&input, UINT64_MAX);
        block_stats->lost_events = block_stats_next(&input, UINT64_MAX);
        for (unsigned i = 0; i < LP_TYPES_IN_FAMILY; i++)
            block_stats->counts[i] = block_stats_next(&input, BLOCK_STATS_MOST_COUNTED);
    }
    return !input.failed && header.track != 0 &&
           (header.type == LP_TYPE_ZONES) == (header.family == LP_FAMILY_ZONES);
}
