#include "mpi/reduction.h"

#include "cli/notify.h"
#include "common/containers.h"
#include "query/arithmetic.h"

#include <mpi.h>
#include <stdlib.h>

/* A row travels as its struct, its two texts, and the counts of its buckets. Rows go in batches of
 * about this size, and an empty batch ends them. */
#define BATCH_BYTES (1 << 20)

static void put_row(lp_buffer *batch, const lp_stats_row *row) {
    static uint64_t room[LP_DURATION_BUCKETS];
    const lp_durations *durations = &row->summary.durations;
    lp_put_bytes(batch, row, sizeof *row);
    lp_put_bytes(batch, row->key.name.size ? row->key.name.bytes : "", row->key.name.size);
    lp_put_bytes(batch, row->key.text.size ? row->key.text.bytes : "", row->key.text.size);
    const uint64_t *counts = durations->count ? lp_durations_counts(durations, room) : NULL;
    for (unsigned i = 0; counts && i < durations->bucket_count; i++)
        lp_put_varint(batch, counts[i]);
}

static void send_batch(lp_buffer *batch, int to) {
    lp_require_memory(!batch->failed);
    MPI_Send(batch->bytes, (int)batch->size, MPI_BYTE, to, 0, MPI_COMM_WORLD);
    lp_buffer_clear(batch);
}

static void send_rows(const lp_records *rows, int to) {
    lp_buffer batch = {0};
    for (size_t i = 0; i < rows->count; i++) {
        put_row(&batch, (const lp_stats_row *)rows->all + i);
        if (batch.size >= BATCH_BYTES || i + 1 == rows->count)
            send_batch(&batch, to);
    }
    send_batch(&batch, to);
    lp_buffer_free(&batch);
}

static void add_row(lp_records *rows, lp_text_pool **texts, lp_stats_row row) {
    lp_require_memory(lp_text_pool_keep(texts, &row.key.name) &&
                      lp_text_pool_keep(texts, &row.key.text));
    lp_stats_row *sum = lp_records_get(rows, &row.key);
    lp_require_memory(sum && lp_durations_merge(&sum->summary.durations, &row.summary.durations));
    lp_accumulate(&sum->summary.total_ns, row.summary.total_ns);
    lp_accumulate(&sum->summary.self_ns, row.summary.self_ns);
    lp_accumulate(&sum->summary.discarded_children_ns, row.summary.discarded_children_ns);
    lp_accumulate(&sum->summary.discarded_ns, row.summary.discarded_ns);
    sum->summary.unfinished += row.summary.unfinished;
    sum->summary.discarded += row.summary.discarded;
}

/* Its texts point into the batch, and its buckets last until the next call. */
static lp_stats_row take_row(lp_input *batch) {
    static uint64_t counts[LP_DURATION_BUCKETS];
    lp_stats_row row;
    memcpy(&row, lp_get_bytes(batch, sizeof row).at, sizeof row);
    row.key.name.bytes = (const char *)lp_get_bytes(batch, row.key.name.size).at;
    row.key.text.bytes = (const char *)lp_get_bytes(batch, row.key.text.size).at;
    lp_durations *durations = &row.summary.durations;
    for (unsigned i = 0; durations->count && i < durations->bucket_count; i++)
        counts[i] = lp_get_varint(batch);
    lp_durations_use_array(durations, counts);
    return row;
}

static void receive_rows(lp_records *rows, lp_text_pool **texts, int from) {
    for (int size = 1; size > 0;) {
        MPI_Status status;
        MPI_Probe(from, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &size);
        uint8_t *bytes = malloc((size_t)size + 1);
        lp_require_memory(bytes);
        MPI_Recv(bytes, size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (lp_input batch = lp_input_of(bytes, (size_t)size); batch.left;)
            add_row(rows, texts, take_row(&batch));
        free(bytes);
    }
}

void lp_reduce_stats(const lp_stats_request *request, lp_stats *stats) {
    int rank, rank_count;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    lp_records rows = LP_RECORDS_OF(lp_stats_key, lp_stats_row);
    lp_text_pool *texts = NULL;
    for (size_t i = 0; i < stats->count; i++)
        add_row(&rows, &texts, stats->rows[i]);
    lp_stats_free(stats);
    for (int64_t step = 1; step < rank_count && rank % step == 0; step *= 2) {
        if (rank & step)
            send_rows(&rows, (int)(rank - step));
        else if (rank + step < rank_count)
            receive_rows(&rows, &texts, (int)(rank + step));
    }
    stats->texts = texts;
    stats->rows = lp_records_take(&rows, &stats->count);
    for (lp_stats_row *row = stats->rows; row < stats->rows + stats->count; row++)
        for (unsigned i = 0; i < request->fraction_count; i++)
            row->percentiles[i] =
                lp_durations_percentile(&row->summary.durations, request->fractions[i]);
}
