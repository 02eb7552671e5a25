/* time_deltas TRACE: prints the bytes a zone that zstd needs for nothing but the times of the
 * trace's first zones, as the varints of the differences between one begin or end and the next.
 * That is about the least that any file of them could take. */
#include <lapse/reader.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    MAX_TIMES = 4000000,
    MAX_VARINT_BYTES = 10
};

static int64_t times[MAX_TIMES];
static uint8_t deltas[MAX_TIMES * MAX_VARINT_BYTES];
static uint8_t packed[ZSTD_COMPRESSBOUND(sizeof deltas)];

static int compare_times(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static size_t read_times(lapse_trace *trace) {
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    size_t count = 0;
    for (const lapse_zone *zone; zones && count < MAX_TIMES && (zone = lapse_zones_next(zones));) {
        times[count++] = zone->begin;
        times[count++] = zone->end;
    }
    lapse_zones_close(zones);
    qsort(times, count, sizeof *times, compare_times);
    return count;
}

int main(int count, char **arguments) {
    lapse_error error;
    lapse_trace *trace = count == 2 ? lapse_trace_open(arguments[1], 0, &error) : NULL;
    size_t time_count = trace ? read_times(trace) : 0, size = 0;
    lapse_trace_close(trace);
    if (!time_count) {
        fprintf(stderr, "usage: time_deltas TRACE, of a trace with zones\n");
        return 2;
    }
    for (size_t i = 1; i < time_count; i++) {
        uint64_t delta = (uint64_t)(times[i] - times[i - 1]);
        for (; delta >= 128; delta >>= 7)
            deltas[size++] = (uint8_t)(delta | 128);
        deltas[size++] = (uint8_t)delta;
    }
    size_t packed_size = ZSTD_compress(packed, sizeof packed, deltas, size, ZSTD_CLEVEL_DEFAULT);
    printf("%f\n", 2.0 * (double)packed_size / (double)time_count);
    return (int)ZSTD_isError(packed_size);
}
