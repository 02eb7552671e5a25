/* Sums the zone blocks as they pass, and writes a summary for every so many zones, with coarser
 * ones above those.
 *
 * No summary is ever needed: a reader unpacks what none covers. So one that would be large beside
 * its zones, as with a million sites, is left out, and memory stays within a budget. */
#ifndef LAPSE_INDEX_SUMMARY_WRITER_H
#define LAPSE_INDEX_SUMMARY_WRITER_H

#include "index.h"
#include "output.h"
#include "summary.h"

#define LP_SUMMARY_LEVELS 4
#define LP_ZONES_PER_SUMMARY (2u << 20) /* unless lp_writer_set_intervals says otherwise */
/* A block counts as this many zones more than it has, which is what fetching it costs. */
#define LP_SUMMARY_BLOCK_COST 256

typedef struct lp_summary_level {
    lp_summary sums;
    lp_summary_ref covers; /* first_offset is 0 while it is empty */
    uint64_t zone_bytes;   /* of the blocks that it covers */
    uint64_t parts;        /* zones on the lowest level, summaries from below on the others */
} lp_summary_level;

/* A zeroed struct with zones_per_summary set is ready. */
typedef struct lp_summary_writer {
    uint64_t zones_per_summary;
    uint64_t end_offset; /* of what was summed so far; each summary starts where the last ended */
    uint64_t rest;       /* zones still to be let pass unsummed */
    bool awaits_sums;    /* of blocks that the lowest level covers */
    lp_summary_level levels[LP_SUMMARY_LEVELS];
} lp_summary_writer;

/* Call with each zone block, once it is in the output. `zones` are those to be summed here, and may
 * be null. */
void lp_write_summaries(lp_summary_writer *summaries, lp_block_output *output, lp_index *index,
                        const lp_block_header *header, const lp_block_stats *block_stats,
                        const lp_zone_block *zones);
/* Before that, if any are summed elsewhere. No summary is written until the second brings the sums
 * of all such zones; see lp_writer_add_sums. */
void lp_await_sums(lp_summary_writer *summaries);
void lp_add_awaited_sums(lp_summary_writer *summaries, lp_block_output *output, lp_index *index,
                         const lp_summary *sums, size_t count);
/* Summarises the zones since the last summary, at the end of the file. */
void lp_write_last_summary(lp_summary_writer *summaries, lp_block_output *output, lp_index *index);
void lp_summary_writer_free(lp_summary_writer *summaries);

#endif
