/* Statistics by site for a range of time: the stored summaries that lie wholly inside it, coarsest
 * first, and then the zone blocks that those do not cover. */
#include "base/search.h"
#include "store/cursors/discards.h"
#include "store/damage.h"

#include <stdlib.h>

/* An estimate looks into no node that is smaller. */
#define COST_GRAIN_ZONES (1u << 18)

/* The parts of one file that are summed already, last first, with neighbours joined. */
typedef struct coverage {
    struct {
        uint64_t first_offset, end_offset;
    } * parts;
    size_t count, capacity;
} coverage;

static bool add_stored_summary(lp_summary *sums, lp_workspace *work, const lp_trace_file *file,
                               const lp_summary_ref *summary) {
    if (lp_file_read_block(&file->file, summary->offset, &work->bytes) &&
        lp_block_read_header(work->bytes.bytes).type == LP_TYPE_SUMMARY &&
        lp_summary_add_stored(sums,
                              lp_unpack_section(&work->unpacker.sections, work->bytes.bytes,
                                                LP_SECTION_RECORDS, LP_MAX_BLOCK_SIZE,
                                                &work->unpacker.column),
                              &file->ids))
        return true;
    lp_damage damage = {.offset = summary->offset, .header.type = LP_TYPE_SUMMARY};
    lp_report_failed_read(work->trace, file, &damage);
    return false;
}

/* A summary comes after the finer ones that it sums, so going backwards meets it before them. With
 * null `sums` it only finds what they cover. */
static void add_stored_summaries(lp_summary *sums, const lp_store_query *query,
                                 const lp_trace_file *file, coverage *covered) {
    uint64_t covered_from = UINT64_MAX;
    for (size_t i = file->index.summary_count; i-- > 0;) {
        const lp_summary_ref *summary = &file->index.summaries[i];
        if (summary->end_offset > covered_from || summary->first_offset >= summary->end_offset ||
            summary->begin < query->from || summary->last_time > query->to ||
            !LP_RESERVE(covered->parts, covered->capacity, covered->count + 1) ||
            (sums && !add_stored_summary(sums, query->work, file, summary)))
            continue;
        if (summary->end_offset != covered_from)
            covered->parts[covered->count++].end_offset = summary->end_offset;
        covered->parts[covered->count - 1].first_offset = covered_from = summary->first_offset;
    }
}

static bool is_covered(const coverage *covered, const lp_ref *ref) {
    size_t place;
    LP_LOWER_BOUND(place, covered->count, covered->parts[place].first_offset > ref->first_offset);
    return place < covered->count && ref->offset < covered->parts[place].end_offset;
}

static void add_discards(lp_summary *sums, const lp_store_query *query,
                         const lp_zone_block *block) {
    double share = lp_share_of_discards(query, block);
    for (size_t i = 0; i < block->discard_count; i++) {
        lp_discards row = block->discards[i];
        if (lp_scale_discards(&row, share))
            lp_summary_add_discards(sums, &row);
    }
}

/* False if it was told to end early. */
static bool add_uncovered_blocks(lp_summary *sums, lp_store_query *query,
                                 const lp_track_stream *source, const coverage *covered) {
    lp_walk walk = {.source = source};
    bool goes_on = true;
    for (lp_ref ref; goes_on && lp_walk_next(&walk, query, &ref);) {
        if (ref.first_time > query->to || is_covered(covered, &ref)) {
            lp_query_skip(query, &ref);
        } else if (ref.level) {
            lp_walk_descend(&walk, query, &ref);
        } else {
            const lp_zone_block *block =
                lp_fetch_zones(query->work, source, &ref, lp_query_straddles(query, &ref));
            if (block)
                lp_summary_add_zones(sums, block, query->from, query->to);
            if (block && block->discard_count)
                add_discards(sums, query, block);
            goes_on = lp_query_advance(query, &ref) && !sums->failed;
        }
    }
    lp_walk_free(&walk);
    return goes_on;
}

static void free_coverage(coverage *covered, const lapse_trace *trace) {
    for (size_t i = 0; covered && i < trace->file_count; i++)
        free(covered[i].parts);
    free(covered);
}

/* Starts the query and returns each file's coverage, or null if memory runs out. */
static coverage *start_summing(lp_summary *sums, lp_store_query *query, lapse_trace *trace,
                               int64_t from, int64_t to) {
    coverage *covered = calloc(trace->file_count, sizeof *covered);
    if (!covered || !lp_query_start(query, trace, LP_FAMILY_ZONES, 0, from, to)) {
        free(covered);
        return NULL;
    }
    query->work->unpacker.detail = LP_NO_NOTES;
    for (size_t i = 0; i < trace->file_count; i++) {
        lp_query_aim(query, trace->files[i]);
        add_stored_summaries(sums, query, trace->files[i], &covered[i]);
    }
    return covered;
}

static bool add_everything(lp_summary *sums, lapse_trace *trace, int64_t from, int64_t to) {
    lp_store_query query;
    coverage *covered = start_summing(sums, &query, trace, from, to);
    if (!covered)
        return false;
    for (size_t i = 0; i < query.source_count; i++)
        if (!add_uncovered_blocks(sums, &query, &query.sources[i],
                                  &covered[query.sources[i].file->number]))
            break;
    free_coverage(covered, trace);
    lp_query_end(&query);
    return !sums->failed;
}

lp_summing_cost lp_store_summing_cost(lapse_trace *trace, int64_t from, int64_t to) {
    lp_summing_cost cost = {0};
    lp_store_query query;
    coverage *covered = start_summing(NULL, &query, trace, from, to);
    if (!covered)
        return cost;
    for (size_t i = 0; i < query.source_count; i++) {
        const lp_track_stream *source = &query.sources[i];
        lp_walk walk = {.source = source};
        for (lp_ref ref; lp_walk_next(&walk, &query, &ref);) {
            bool is_summed = is_covered(&covered[source->file->number], &ref);
            if (ref.first_time > query.to)
                continue;
            if (!is_summed && ref.level && ref.count > COST_GRAIN_ZONES) {
                lp_walk_descend(&walk, &query, &ref);
            } else {
                cost.all += ref.count;
                cost.unsummed += is_summed ? 0 : ref.count;
            }
        }
        lp_walk_free(&walk);
    }
    free_coverage(covered, trace);
    lp_query_end(&query);
    return cost;
}

lp_site_summary **lp_store_summarise(lapse_trace *trace, int64_t from, int64_t to) {
    lp_summary sums = {.most_memory = 4 * lp_memory_allowance(trace->info.file_bytes)};
    lp_site_summary **by_id = NULL;
    if (add_everything(&sums, trace, from, to))
        by_id = calloc((size_t)trace->info.last_id + 1, sizeof *by_id);
    size_t position = 0;
    for (lp_map_entry *entry; by_id && (entry = lp_map_next(&sums.sites, &position));) {
        lp_site_summary *site = by_id[entry->key] = lp_summary_at(entry);
        site->self_ns = LP_MAX(site->self_ns, 0);
        entry->value = 0;
    }
    lp_summary_free(&sums);
    return by_id;
}

void lp_store_free_summaries(const lapse_trace *trace, lp_site_summary **summaries) {
    for (size_t id = 0; summaries && id <= trace->info.last_id; id++)
        lp_site_summary_destroy(summaries[id]);
    free((void *)summaries);
}
