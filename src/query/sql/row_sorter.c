#include "query/sql/row_sorter.h"

#include "base/heap.h"
#include "common/containers.h"
#include "os/tools/temporary.h"
#include "query/spill.h"

#include <stdlib.h>

#define READ_BYTES (32u << 10)
/* What the tables and the allocator take, roughly. */
#define GROUP_BYTES 256
#define ALIAS_BYTES 128

size_t lp_row_sorter_memory = 32u << 20;

/* In a run, a group is its key as a string, its count, and a string for each row if there are
 * other columns. */
typedef struct key_group {
    lapse_text key; /* its cells, packed, in the pool */
    uint64_t count;
    lp_buffer rows;
} key_group;

typedef struct sorted_run {
    const lp_row_sorter *sorter;
    uint64_t offset, end; /* of what is still in the spill */
    lp_buffer bytes;
    lp_input unread; /* of those */
    lp_buffer key;
    uint64_t rows_left; /* in the group of that key */
} sorted_run;

struct lp_row_sorter {
    const lp_column *columns;
    lp_cell_context *context;
    int keys[LP_MAX_SORT_KEYS], others[LP_MAX_SQL_COLUMNS];
    bool descends[LP_MAX_SORT_KEYS], is_key[LP_MAX_SQL_COLUMNS];
    size_t key_count, other_count;

    lp_text_pool *packed_keys;
    lp_records groups;
    /* From the integers that a row has for its keys, which are mostly ids, to its group's place
     * from 1, as one more of them. This spares looking up and hashing names. */
    lp_records aliases;
    size_t memory;
    lp_buffer packed;

    lp_spill spill;
    sorted_run *runs, **heap; /* the current row is from the first of the heap */
    size_t run_count, run_capacity, heap_size;
    bool has_started;
    lp_cell cells[LP_MAX_SQL_COLUMNS]; /* keys as they are shown, others as the row had them */
};

static inline void put_cell(lp_buffer *out, lp_cell cell) {
    lp_put_varint(out, cell.type);
    if (cell.type == LP_CELL_INTEGER)
        lp_put_signed(out, cell.integer);
    else if (cell.type == LP_CELL_REAL)
        lp_put_varint(out, lp_bits_of_double(cell.real));
    else if (cell.type != LP_CELL_NULL)
        lp_put_string(out, cell.text.bytes, cell.text.size);
}

static inline lp_cell get_cell(lp_input *input) {
    lp_cell cell = {.type = (lp_cell_type)lp_get_varint(input)};
    if (cell.type == LP_CELL_INTEGER) {
        cell.integer = lp_get_signed(input);
    } else if (cell.type == LP_CELL_REAL) {
        uint64_t bits = lp_get_varint(input);
        memcpy(&cell.real, &bits, sizeof bits);
    } else if (cell.type != LP_CELL_NULL) {
        lp_input text = lp_get_string(input);
        cell.text = (lapse_text){(const char *)text.at, text.left};
    }
    return cell;
}

/* As SQLite does: NULL, then numbers, then text by its bytes. */
static int compare_keys(const lp_row_sorter *sorter, lapse_text left, lapse_text right) {
    lp_input first = lp_input_of(left.bytes, left.size),
             second = lp_input_of(right.bytes, right.size);
    for (size_t i = 0; i < sorter->key_count; i++) {
        lp_cell a = get_cell(&first), b = get_cell(&second);
        int order = a.type != b.type         ? LP_COMPARE(a.type, b.type)
                    : a.type == LP_CELL_TEXT ? lp_text_compare(a.text, b.text)
                                             : LP_COMPARE(a.integer, b.integer);
        if (order)
            return sorter->descends[i] ? LP_COMPARE(0, order) : order;
    }
    return 0;
}

lp_row_sorter *lp_row_sorter_create(const lp_column *columns, const char *steps,
                                    lp_cell_context *context) {
    lp_row_sorter *sorter = malloc(sizeof *sorter);
    if (!sorter)
        return NULL;
    *sorter = (lp_row_sorter){.columns = columns,
                              .context = context,
                              .groups = LP_RECORDS_OF(lapse_text, key_group),
                              .spill.make_file = lp_temporary_file};
    for (; *steps; steps += 2) {
        int column = lp_column_of_step(steps);
        if (*steps != LP_READ) {
            sorter->descends[sorter->key_count] = *steps == LP_DESCENDING;
            sorter->keys[sorter->key_count++] = column;
            sorter->is_key[column] = true;
        } else if (!sorter->is_key[column]) {
            sorter->others[sorter->other_count++] = column;
        }
    }
    uint32_t key_size = (uint32_t)(sorter->key_count * sizeof(int64_t));
    sorter->aliases = lp_records_of(key_size, key_size + sizeof(int64_t));
    return sorter;
}

static void free_groups(lp_row_sorter *sorter, key_group *groups, size_t count) {
    for (size_t i = 0; i < count; i++)
        lp_buffer_free(&groups[i].rows);
    free(groups);
    lp_records_free(&sorter->aliases);
    lp_text_pool_free(sorter->packed_keys);
    sorter->packed_keys = NULL;
    sorter->memory = 0;
}

void lp_row_sorter_destroy(lp_row_sorter *sorter) {
    if (!sorter)
        return;
    size_t count;
    key_group *groups = lp_records_take(&sorter->groups, &count);
    free_groups(sorter, groups, count);
    for (size_t i = 0; i < sorter->run_count; i++) {
        lp_buffer_free(&sorter->runs[i].bytes);
        lp_buffer_free(&sorter->runs[i].key);
    }
    free(sorter->runs);
    free((void *)sorter->heap);
    lp_buffer_free(&sorter->packed);
    lp_spill_free(&sorter->spill);
    free(sorter);
}

/* ---- Adding ---- */

static int compare_groups(const void *a, const void *b, void *sorter) {
    return compare_keys(sorter, ((const key_group *)a)->key, ((const key_group *)b)->key);
}

static bool spill_run(lp_row_sorter *sorter) {
    lp_spill *spill = &sorter->spill;
    sorted_run *added = LP_APPEND(sorter->runs, sorter->run_count, sorter->run_capacity);
    if (!added)
        return false;
    size_t count;
    key_group *groups = lp_records_take(&sorter->groups, &count);
    lp_sort(groups, count, sizeof *groups, compare_groups, sorter);
    *added = (sorted_run){.sorter = sorter, .offset = lp_spill_size(spill)};
    bool spilled = true;
    for (size_t i = 0; spilled && i < count; i++) {
        lp_put_string(&spill->recent, groups[i].key.bytes, groups[i].key.size);
        lp_put_varint(&spill->recent, groups[i].count);
        lp_put_bytes(&spill->recent, groups[i].rows.bytes, groups[i].rows.size);
        spilled = lp_spill_settle(spill);
    }
    added->end = lp_spill_size(spill);
    free_groups(sorter, groups, count);
    return spilled;
}

/* The place of the row's group from 1, or 0. */
static LP_OUT_OF_LINE uint32_t place_by_cells(lp_row_sorter *sorter, const void *row) {
    lp_buffer_clear(&sorter->packed);
    for (size_t i = 0; i < sorter->key_count; i++)
        put_cell(&sorter->packed,
                 lp_column_cell(&sorter->columns[sorter->keys[i]], row, sorter->context));
    lapse_text key = lp_buffer_text(&sorter->packed);
    if (sorter->packed.failed || !lp_text_pool_keep(&sorter->packed_keys, &key))
        return 0;
    size_t before = sorter->groups.count;
    uint32_t place = lp_records_number(&sorter->groups, &key);
    sorter->memory += place > before ? GROUP_BYTES + key.size : 0;
    return place;
}

static uint32_t place_of(lp_row_sorter *sorter, const void *row) {
    int64_t integers[LP_MAX_SORT_KEYS];
    for (size_t i = 0; i < sorter->key_count; i++) {
        lp_cell value = lp_column_value(&sorter->columns[sorter->keys[i]], row, sorter->context);
        if (value.type != LP_CELL_INTEGER)
            return place_by_cells(sorter, row);
        integers[i] = value.integer;
    }
    int64_t *alias = lp_records_get(&sorter->aliases, integers);
    if (alias && !alias[sorter->key_count]) {
        alias[sorter->key_count] = place_by_cells(sorter, row);
        sorter->memory += ALIAS_BYTES;
    }
    return alias ? (uint32_t)alias[sorter->key_count] : 0;
}

bool lp_row_sorter_add(lp_row_sorter *sorter, const void *row) {
    uint32_t place = place_of(sorter, row);
    if (!place)
        return false;
    key_group *into = (key_group *)sorter->groups.all + place - 1;
    into->count++;
    if (sorter->other_count) {
        size_t capacity = into->rows.capacity;
        lp_buffer_clear(&sorter->packed);
        for (size_t i = 0; i < sorter->other_count; i++)
            put_cell(&sorter->packed,
                     lp_column_value(&sorter->columns[sorter->others[i]], row, sorter->context));
        lp_put_string(&into->rows, sorter->packed.bytes, sorter->packed.size);
        sorter->memory += into->rows.capacity - capacity;
    }
    return !sorter->packed.failed && !into->rows.failed && !sorter->context->scratch.failed &&
           (sorter->memory < lp_row_sorter_memory || spill_run(sorter));
}

/* ---- Merging ---- */

static LP_OUT_OF_LINE void read_more(sorted_run *from, size_t wanted) {
    const lp_spill *spill = &from->sorter->spill;
    lp_buffer *bytes = &from->bytes;
    if (from->unread.left)
        memmove(bytes->bytes, from->unread.at, from->unread.left);
    bytes->size = from->unread.left;
    size_t size = (size_t)LP_MIN(LP_MAX(wanted, READ_BYTES), from->end - from->offset);
    uint8_t *room = from->unread.failed ? NULL : lp_buffer_room(bytes, size);
    if (!room || !lp_spill_read(spill, from->offset, room, size)) {
        lp_input_fail(&from->unread);
        return;
    }
    from->offset += size;
    from->unread = lp_input_of(bytes->bytes, bytes->size + size);
}

/* The run's input, with so many bytes in it unless the run ends first. */
static inline lp_input *with_bytes(sorted_run *from, size_t wanted) {
    if (LP_RARELY(from->unread.left < wanted) && from->offset < from->end)
        read_more(from, wanted);
    return &from->unread;
}

static inline lp_input read_string(sorted_run *from) {
    size_t size = (size_t)lp_get_varint(with_bytes(from, LP_MAX_VARINT));
    return lp_get_bytes(with_bytes(from, size), size);
}

/* At the end of the run, it leaves no rows. */
static bool read_group(sorted_run *from) {
    if (with_bytes(from, 1)->left) {
        lp_input key = read_string(from);
        lp_buffer_clear(&from->key);
        lp_put_bytes(&from->key, key.at, key.left);
        from->rows_left = lp_get_varint(with_bytes(from, LP_MAX_VARINT));
    }
    return !from->unread.failed && !from->key.failed;
}

static bool comes_before(const void *left, const void *right) {
    const sorted_run *a = *(sorted_run *const *)left, *b = *(sorted_run *const *)right;
    int order = compare_keys(a->sorter, lp_buffer_text(&a->key), lp_buffer_text(&b->key));
    return order ? order < 0 : a < b;
}

bool lp_row_sorter_finish(lp_row_sorter *sorter) {
    if (!spill_run(sorter) ||
        !(sorter->heap = (sorted_run **)malloc(sorter->run_count * sizeof(sorted_run *))))
        return false;
    for (sorted_run *each = sorter->runs; each < sorter->runs + sorter->run_count; each++) {
        if (!read_group(each))
            return false;
        if (each->rows_left)
            lp_heap_push((void *)sorter->heap, sorter->heap_size++, (const void *)&each,
                         sizeof(sorted_run *), comes_before);
    }
    return true;
}

static LP_OUT_OF_LINE bool next_group(lp_row_sorter *sorter) {
    if (sorter->has_started && sorter->heap_size) {
        sorted_run *next = sorter->heap[0];
        if (!read_group(next))
            return false;
        if (!next->rows_left)
            next = sorter->heap[--sorter->heap_size];
        lp_heap_replace_first((void *)sorter->heap, sorter->heap_size, (const void *)&next,
                              sizeof(sorted_run *), comes_before);
    }
    sorter->has_started = true;
    if (sorter->heap_size) {
        lp_input key = lp_input_of(sorter->heap[0]->key.bytes, sorter->heap[0]->key.size);
        for (size_t i = 0; i < sorter->key_count; i++)
            sorter->cells[sorter->keys[i]] = get_cell(&key);
    }
    return true;
}

bool lp_row_sorter_next(lp_row_sorter *sorter, bool *has_row) {
    if ((!sorter->has_started || !sorter->heap_size || !sorter->heap[0]->rows_left) &&
        !next_group(sorter))
        return false;
    *has_row = sorter->heap_size > 0;
    if (!*has_row)
        return true;
    sorted_run *from = sorter->heap[0];
    from->rows_left--;
    if (sorter->other_count) {
        lp_input row = read_string(from);
        for (size_t i = 0; i < sorter->other_count; i++)
            sorter->cells[sorter->others[i]] = get_cell(&row);
    }
    return !from->unread.failed;
}

lp_cell lp_row_sorter_cell(const lp_row_sorter *sorter, int column) {
    return sorter->is_key[column]
               ? sorter->cells[column]
               : lp_column_show(&sorter->columns[column], sorter->cells[column], sorter->context);
}
