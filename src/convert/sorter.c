/* Traces arrive with their tracks interleaved, each nearly in order. So a run is first dealt out
 * by group, and then goes through a merge sort that costs little where the order is right.
 * lp_sort takes nearly twice the instructions on such input, and memory beyond the bound. */
#include "convert/sorter.h"

#include "base/heap.h"
#include "os/tools/files.h"
#include "os/tools/temporary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    INSERTION_SORT_BELOW = 16,
    PREFETCH_AHEAD = 8,
    FILE_BUFFER_BYTES = 256 << 10
};

/* Stands for a record while it is sorted, with enough of the key to settle most comparisons. */
typedef struct entry {
    int64_t major;
    uint32_t group, offset;
} entry;

typedef struct run {
    int64_t next, end; /* the part in the file that is not read yet */
    char *buffer;
    size_t at, filled;
} run;

struct lp_sorter {
    /* Records grow from the start of the arena and entries from its end. As much again as the
     * entries is kept free between them, for sorting. */
    char *arena;
    size_t capacity, full_capacity, used, entry_count;
    size_t largest_record;

    FILE *file;
    int64_t file_size;
    run *runs; /* while reading, a heap by current record */
    size_t run_count, run_buffer_bytes;

    bool reading;
    uint64_t added, returned;
    int error;
};

static size_t record_bytes(const lp_sort_record *record) {
    return sizeof *record + (((size_t)record->size + 7) & ~(size_t)7);
}

static entry *entries_of(const lp_sorter *sorter) {
    return (entry *)(sorter->arena + sorter->capacity) - sorter->entry_count;
}

static const lp_sort_record *record_at(const char *bytes, size_t offset) {
    return (const lp_sort_record *)(bytes + offset);
}

static int compare_records(const lp_sort_record *a, const lp_sort_record *b) {
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->major != b->major)
        return a->major < b->major ? -1 : 1;
    if (a->minor != b->minor)
        return a->minor < b->minor ? -1 : 1;
    return LP_COMPARE(a->order, b->order);
}

static inline bool entry_precedes(const char *arena, entry a, entry b) {
    if (a.group != b.group)
        return a.group < b.group;
    if (a.major != b.major)
        return a.major < b.major;
    int order = compare_records(record_at(arena, a.offset), record_at(arena, b.offset));
    return order ? order < 0 : a.offset < b.offset;
}

static void deal_by_group(entry *entries, entry *spare, size_t count) {
    uint32_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= entries[i].group ^ entries[0].group;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        if (!(differing >> shift & 255))
            continue;
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(entries[i].group >> shift & 255) + 1]++;
        for (size_t digit = 0; digit < 256; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            spare[starts[entries[i].group >> shift & 255]++] = entries[i];
        memcpy(entries, spare, count * sizeof *entries);
    }
}

static void insertion_sort(const char *arena, entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        entry moved = entries[i];
        size_t place = i;
        for (; place > 0 && entry_precedes(arena, moved, entries[place - 1]); place--)
            entries[place] = entries[place - 1];
        entries[place] = moved;
    }
}

/* Merges two sorted neighbours, touching only the stretch in which they overlap. */
static void merge(const char *arena, entry *entries, size_t middle, size_t count, entry *spare) {
    size_t first = middle;
    while (first > 0 && entry_precedes(arena, entries[middle], entries[first - 1]))
        first--;
    size_t left_count = middle - first, left = 0, right = middle;
    memcpy(spare, entries + first, left_count * sizeof *entries);
    for (size_t out = first; left < left_count; out++) {
        if (right < count && entry_precedes(arena, entries[right], spare[left]))
            entries[out] = entries[right++];
        else
            entries[out] = spare[left++];
    }
}

static void sort_entries(lp_sorter *sorter) {
    size_t count = sorter->entry_count;
    entry *entries = entries_of(sorter), *spare = entries - count;
    for (size_t i = 0; i < count / 2; i++) { /* they were added back to front */
        entry swapped = entries[i];
        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = swapped;
    }
    deal_by_group(entries, spare, count);
    size_t width = INSERTION_SORT_BELOW;
    for (size_t at = 0; at < count; at += width)
        insertion_sort(sorter->arena, entries + at, count - at < width ? count - at : width);
    for (; width < count; width *= 2)
        for (size_t at = 0; at + width < count; at += 2 * width)
            merge(sorter->arena, entries + at, width,
                  count - at < 2 * width ? count - at : 2 * width, spare);
}

static const lp_sort_record *sorted_record(const lp_sorter *sorter, size_t index) {
    const entry *entries = entries_of(sorter);
    if (index + PREFETCH_AHEAD < sorter->entry_count)
        __builtin_prefetch(sorter->arena + entries[index + PREFETCH_AHEAD].offset);
    return record_at(sorter->arena, entries[index].offset);
}

static int write_run(lp_sorter *sorter) {
    if (!sorter->file && !(sorter->file = lp_temporary_file()))
        return errno;
    run *runs = realloc(sorter->runs, (sorter->run_count + 1) * sizeof *runs);
    if (!runs)
        return ENOMEM;
    sorter->runs = runs;
    char *buffer = malloc(FILE_BUFFER_BYTES);
    if (!buffer)
        return ENOMEM;

    sort_entries(sorter);
    size_t filled = 0;
    for (size_t i = 0; i < sorter->entry_count; i++) {
        const lp_sort_record *record = sorted_record(sorter, i);
        size_t size = record_bytes(record);
        if (filled + size > FILE_BUFFER_BYTES) {
            fwrite(buffer, 1, filled, sorter->file);
            filled = 0;
        }
        memcpy(buffer + filled, record, size);
        filled += size;
    }
    fwrite(buffer, 1, filled, sorter->file);
    int error = fflush(sorter->file) != 0 || ferror(sorter->file) ? errno : 0;
    free(buffer);

    int64_t end = sorter->file_size + (int64_t)sorter->used;
    runs[sorter->run_count++] = (run){.next = sorter->file_size, .end = end};
    sorter->file_size = end;
    sorter->used = sorter->entry_count = 0;
    return error;
}

/* A small input never gets past the first size. */
static int grow_arena(lp_sorter *sorter) {
    size_t capacity = sorter->arena ? sorter->full_capacity : LP_SORTER_MIN_MEMORY;
    char *arena = realloc(sorter->arena, capacity);
    if (!arena)
        return ENOMEM;
    size_t entry_bytes = sorter->entry_count * sizeof(entry);
    memmove(arena + capacity - entry_bytes, arena + sorter->capacity - entry_bytes, entry_bytes);
    sorter->arena = arena;
    sorter->capacity = capacity;
    return 0;
}

lp_sorter *lp_sorter_create(size_t memory) {
    lp_sorter *sorter = calloc(1, sizeof *sorter);
    if (!sorter)
        return NULL;
    sorter->full_capacity = memory - memory % sizeof(entry);
    return sorter;
}

void lp_sorter_destroy(lp_sorter *sorter) {
    if (!sorter)
        return;
    if (sorter->file)
        fclose(sorter->file);
    free(sorter->runs);
    free(sorter->arena);
    free(sorter);
}

void *lp_sorter_add(lp_sorter *sorter, const lp_sort_record *record) {
    size_t size = record_bytes(record);
    while (!sorter->error &&
           sorter->used + size + 2 * (sorter->entry_count + 1) * sizeof(entry) > sorter->capacity)
        sorter->error =
            sorter->capacity < sorter->full_capacity ? grow_arena(sorter) : write_run(sorter);
    if (sorter->error)
        return NULL;
    lp_sort_record *added = (lp_sort_record *)(sorter->arena + sorter->used);
    memset((char *)added + size - 8, 0, 8); /* the padding goes to the file too */
    *added = *record;
    sorter->entry_count++;
    *entries_of(sorter) = (entry){record->major, record->group, (uint32_t)sorter->used};
    sorter->used += size;
    sorter->added++;
    if (size > sorter->largest_record)
        sorter->largest_record = size;
    return added + 1;
}

static const lp_sort_record *current(const run *of) {
    return record_at(of->buffer, of->at);
}

/* Makes the run's current record whole in its buffer. False at the end of the run. */
static bool load(lp_sorter *sorter, run *from) {
    size_t left = from->filled - from->at;
    if (left >= sizeof(lp_sort_record) && left >= record_bytes(current(from)))
        return true;
    memmove(from->buffer, from->buffer + from->at, left);
    from->at = 0;
    from->filled = left;
    while (from->filled < sorter->run_buffer_bytes && from->next < from->end) {
        size_t wanted = sorter->run_buffer_bytes - from->filled;
        if ((int64_t)wanted > from->end - from->next)
            wanted = (size_t)(from->end - from->next);
        int64_t got = lp_os_read_at(fileno(sorter->file), from->buffer + from->filled, wanted,
                                    (uint64_t)from->next);
        if (got <= 0) {
            sorter->error = got ? errno : EIO;
            return false;
        }
        from->filled += (size_t)got;
        from->next += got;
    }
    return from->filled > 0;
}

static bool run_precedes(const void *left, const void *right) {
    const run *a = left, *b = right;
    int order = compare_records(current(a), current(b));
    return order ? order < 0 : a->end < b->end;
}

/* Trades the arena for a buffer per run. */
static void start_merging(lp_sorter *sorter) {
    if (sorter->entry_count)
        sorter->error = write_run(sorter);
    if (sorter->error)
        return;
    size_t bytes = sorter->capacity / sorter->run_count & ~(size_t)7;
    if (bytes > FILE_BUFFER_BYTES)
        bytes = FILE_BUFFER_BYTES;
    sorter->run_buffer_bytes = bytes > sorter->largest_record ? bytes : sorter->largest_record;
    free(sorter->arena);
    sorter->arena = malloc(sorter->run_count * sorter->run_buffer_bytes);
    if (!sorter->arena) {
        sorter->error = ENOMEM;
        return;
    }
    for (size_t i = 0; i < sorter->run_count; i++) {
        run next = sorter->runs[i];
        next.buffer = sorter->arena + i * sorter->run_buffer_bytes;
        if (!load(sorter, &next))
            return;
        lp_heap_push(sorter->runs, i, &next, sizeof next, run_precedes);
    }
}

static void advance_first_run(lp_sorter *sorter) {
    run *first = sorter->runs;
    first->at += record_bytes(current(first));
    run next = load(sorter, first) ? *first : sorter->runs[--sorter->run_count];
    lp_heap_replace_first(sorter->runs, sorter->run_count, &next, sizeof next, run_precedes);
}

const lp_sort_record *lp_sorter_next(lp_sorter *sorter) {
    if (sorter->error || sorter->returned == sorter->added)
        return NULL;
    if (!sorter->reading) {
        sorter->reading = true;
        if (sorter->file)
            start_merging(sorter);
        else
            sort_entries(sorter);
    } else if (sorter->file) {
        advance_first_run(sorter);
    }
    if (sorter->error)
        return NULL;
    size_t index = sorter->returned++;
    return sorter->file ? current(sorter->runs) : sorted_record(sorter, index);
}

int lp_sorter_error(const lp_sorter *sorter) {
    return sorter->error;
}

double lp_sorter_progress(const lp_sorter *sorter) {
    return sorter->added ? (double)sorter->returned / (double)sorter->added : 1;
}
