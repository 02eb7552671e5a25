#include "summary_writer.h"

#define SUMMARIES_LEVEL_MEMORY (20u << 20)
/* A summary is at most this part of the size of its zones. */
#define SUMMARIES_LARGEST_SHARE 5

static void summaries_clear(lp_summary_level *level) {
    lp_summary_free(&level->sums);
    memset(level, 0, sizeof *level);
}

static void summaries_cover(lp_summary_level *level, const lp_summary_ref *more, uint64_t bytes) {
    if (level->covers.first_offset == 0)
        level->covers = *more;
    level->covers.end_offset = more->end_offset;
    level->covers.begin = LP_MIN(level->covers.begin, more->begin);
    level->covers.last_time = LP_MAX(level->covers.last_time, more->last_time);
    level->zone_bytes += bytes;
}

static void summaries_write(lp_summary_level *level, lp_block_output *output, lp_index *index) {
    uint64_t most = level->zone_bytes / SUMMARIES_LARGEST_SHARE;
    /* Even compressed, a site takes several bytes. */
    if (level->sums.failed || level->sums.sites.count == 0 || level->sums.sites.count > most / 8)
        return;
    lp_packer *packer = &output->packer;
    level->covers.offset = output->offset;
    lp_pack_begin(packer);
    lp_put_varint(&packer->column, level->covers.offset);
    lp_put_varint(&packer->column, level->covers.first_offset);
    lp_put_varint(&packer->column, level->covers.end_offset);
    lp_pack_column(packer, LP_SECTION_BLOCK_STATS);
    lp_put_summary(&packer->column, &level->sums);
    lp_pack_column(packer, LP_SECTION_RECORDS);
    lp_block_header header = {LP_TYPE_SUMMARY,     LP_CODEC_RAW,           0, 0, 0,
                              level->covers.begin, level->covers.last_time};
    if (packer->block.size <= most && lp_output_packed(output, &header))
        lp_index_add_summary(index, &level->covers);
}

static bool summaries_too_large(const lp_summary_level *level) {
    return level->sums.failed || level->sums.memory > SUMMARIES_LEVEL_MEMORY;
}

/* Writes the lowest level and carries it upwards. A level has to cover an unbroken run of blocks,
 * so when one has grown too large to carry, all above it start again. */
static void summaries_carry(lp_summary_writer *summaries, lp_block_output *output,
                            lp_index *index) {
    lp_summary_level *level = summaries->levels, *end = level + LP_SUMMARY_LEVELS;
    for (;; level++) {
        summaries_write(level, output, index);
        lp_summary_level *above = level + 1;
        if (above == end || summaries_too_large(level))
            break;
        lp_summary_add_summary(&above->sums, &level->sums);
        summaries_cover(above, &level->covers, level->zone_bytes);
        summaries_clear(level);
        if (++above->parts < LP_FAN_OUT && !summaries_too_large(above))
            return;
        if (above->parts == 1)
            break;
    }
    for (; level < end; level++)
        summaries_clear(level);
}

static void summaries_carry_if_due(lp_summary_writer *summaries, lp_block_output *output,
                                   lp_index *index) {
    bool too_large = summaries_too_large(summaries->levels);
    if (summaries->awaits_sums ||
        (summaries->levels->parts < summaries->zones_per_summary && !too_large))
        return;
    size_t written = index->summary_count;
    summaries_carry(summaries, output, index);
    /* Summing that many sites is slow and came to nothing, so do not try again at once. */
    if (too_large && index->summary_count == written)
        summaries->rest = summaries->zones_per_summary;
}

void lp_write_summaries(lp_summary_writer *summaries, lp_block_output *output, lp_index *index,
                        const lp_block_header *header, const lp_block_stats *block_stats,
                        const lp_zone_block *zones) {
    lp_summary_level *level = summaries->levels;
    lp_summary_ref covered = {LP_MAX(summaries->end_offset, LP_FILE_HEADER_SIZE), output->offset, 0,
                              block_stats->begin, header->last_time};
    summaries->end_offset = output->offset;
    uint64_t cost = lp_block_stats_total(block_stats) + LP_SUMMARY_BLOCK_COST;
    if (summaries->rest) {
        summaries->rest -= LP_MIN(summaries->rest, cost);
        return;
    }
    summaries_cover(level, &covered, header->size);
    level->parts += cost;
    if (zones)
        lp_summary_add_block(&level->sums, zones);
    summaries_carry_if_due(summaries, output, index);
}

void lp_await_sums(lp_summary_writer *summaries) {
    summaries->rest = 0;
    summaries->awaits_sums = true;
}

void lp_add_awaited_sums(lp_summary_writer *summaries, lp_block_output *output, lp_index *index,
                         const lp_summary *sums, size_t count) {
    if (!summaries->awaits_sums)
        return;
    summaries->awaits_sums = false;
    lp_summary *lowest = &summaries->levels->sums;
    lowest->failed |= count == 0;
    for (size_t i = 0; i < count && !lowest->failed; i++)
        lp_summary_add_summary(lowest, &sums[i]);
    summaries_carry_if_due(summaries, output, index);
}

void lp_write_last_summary(lp_summary_writer *summaries, lp_block_output *output, lp_index *index) {
    if (!summaries->awaits_sums)
        summaries_write(summaries->levels, output, index);
}

void lp_summary_writer_free(lp_summary_writer *summaries) {
    for (size_t i = 0; i < LP_SUMMARY_LEVELS; i++)
        summaries_clear(&summaries->levels[i]);
}
