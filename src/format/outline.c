#include "outline.h"

/* No block holds more zones or events than this, so the counts of a file cannot overflow. */
#define OUTLINE_MOST_COUNTED (1u << 20)

uint64_t lp_outline_total(const lp_outline *outline) {
    uint64_t total = 0;
    for (unsigned i = 0; i < LP_TYPES_IN_FAMILY; i++)
        total += outline->counts[i];
    return total;
}

void lp_pack_outline(lp_packer *packer, const lp_block_header *header, const lp_outline *outline) {
    lp_buffer *column = &packer->column;
    if (header->type == LP_TYPE_ZONES) {
        lp_put_varint(column, outline->counts[LP_COUNT_FINISHED]);
        lp_put_varint(column, outline->rows);
        lp_put_varint(column, outline->open_depth);
        lp_put_varint(column, (uint64_t)(header->first_time - outline->begin));
        lp_put_varint(column, outline->counts[LP_COUNT_UNFINISHED]);
        lp_put_varint(column, outline->has_discards);
    } else {
        lp_put_varint(column, outline->lost_zones);
        lp_put_varint(column, outline->lost_events);
        for (unsigned i = 0; i < LP_TYPES_IN_FAMILY; i++)
            lp_put_varint(column, outline->counts[i]);
    }
    while (column->size && column->bytes[column->size - 1] == 0)
        column->size--;
    lp_pack_column(packer, LP_SECTION_OUTLINE);
}

static uint64_t outline_next(lp_input *input, uint64_t most) {
    return input->left ? lp_get_at_most(input, most) : 0;
}

bool lp_read_outline(const uint8_t *block, lp_outline *outline) {
    lp_block_header header = lp_block_read_header(block);
    lp_input input = lp_raw_section(block, LP_SECTION_OUTLINE);
    memset(outline, 0, sizeof *outline);
    outline->begin = header.first_time;
    if (header.type == LP_TYPE_ZONES) {
        outline->counts[LP_COUNT_FINISHED] = outline_next(&input, OUTLINE_MOST_COUNTED);
        outline->rows = (uint32_t)outline_next(&input, LAPSE_MAX_DEPTH);
        outline->open_depth = (uint32_t)outline_next(&input, LAPSE_MAX_DEPTH);
        outline->begin -= (int64_t)outline_next(&input, (uint64_t)(outline->begin + LP_MAX_TIME));
        outline->counts[LP_COUNT_UNFINISHED] = outline_next(&input, OUTLINE_MOST_COUNTED);
        outline->has_discards = outline_next(&input, 1) != 0;
    } else {
        outline->lost_zones = outline_next(&input, UINT64_MAX);
        outline->lost_events = outline_next(&input, UINT64_MAX);
        for (unsigned i = 0; i < LP_TYPES_IN_FAMILY; i++)
            outline->counts[i] = outline_next(&input, OUTLINE_MOST_COUNTED);
    }
    return !input.failed && header.track != 0 &&
           (header.type == LP_TYPE_ZONES) == (header.family == LP_FAMILY_ZONES);
}
