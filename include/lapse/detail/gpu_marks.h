/* Zones in command buffers, which any thread records and which are submitted later, any number of
 * times. Vulkan and Direct3D 12 share this; it is not part of the contract.
 *
 * A mark is a zone's begin or end in a command buffer, and its number is that of its query. A
 * submission walks the marks: it announces their zones, which nest as the queue will meet them, and
 * puts a reading for each in the ring. A flush has the GPU copy those readings' queries out. A mark
 * that comes again needs a flush first. */
#ifndef LAPSE_DETAIL_GPU_MARKS_H
#define LAPSE_DETAIL_GPU_MARKS_H

#include "gpu_ring.h"
#include "mutex.h"

#define LAPSE_DETAIL_GPU_BUCKETS 1024u
/* Flushes that the GPU may be behind by. */
#define LAPSE_DETAIL_GPU_FLUSHES 256u

typedef struct lapse_detail_gpu_mark {
    lapse_site *site; /* of a begin */
    char *name;
    lapse_gpu_zone zone;   /* of a begin's latest submission, until its end's */
    const void *secondary; /* in place of a query: a command buffer that runs here */
    uint32_t begin;        /* of an end */
    uint32_t next;
    uint32_t flush;      /* the one that follows its latest submission */
    unsigned char holds; /* by its command buffer, and for a begin by its end */
    unsigned char is_ended;
    /* A command buffer's first mark also heads its list. */
    unsigned char is_submitted;
    uint32_t last, next_in_bucket;
    const void *commands;
} lapse_detail_gpu_mark;

typedef struct lapse_detail_gpu_marks {
    /* These belong to whoever has the queue. */
    lapse_detail_gpu_ring ring;
    uint16_t queries[LAPSE_DETAIL_GPU_QUERIES]; /* of each place there */
    uint32_t flushed, flushes;                  /* the first is a count of the ring */
    int has_overflowed; /* a query was written that the ring does not know of */

    lapse_detail_mutex mutex; /* guards the rest */
    uint32_t taken, cursor;   /* the first includes the ends that are still to come */
    uint32_t depth, open[LAPSE_DETAIL_GPU_DEPTH];
    uint32_t buckets[LAPSE_DETAIL_GPU_BUCKETS];
    lapse_detail_gpu_mark all[LAPSE_DETAIL_GPU_QUERIES]; /* 0 is none */
} lapse_detail_gpu_marks;

/* Of zeroed memory. */
static inline void lapse_detail_gpu_marks_init(lapse_detail_gpu_marks *marks, lapse_id queue) {
    lapse_detail_mutex_init(&marks->mutex);
    marks->ring.queue = queue;
    marks->flushes = 1;
    marks->taken = marks->all[0].holds = 1;
}

static inline void lapse_detail_gpu_marks_free(lapse_detail_gpu_marks *marks) {
    lapse_detail_gpu_abandon(&marks->ring);
    for (uint32_t i = 0; i < LAPSE_DETAIL_GPU_QUERIES; i++)
        free(marks->all[i].name);
}

static inline uint32_t *lapse_detail_gpu_list(lapse_detail_gpu_marks *marks, const void *commands) {
    const uint64_t hash = (uint64_t)(uintptr_t)commands * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    uint32_t *list = &marks->buckets[hash % LAPSE_DETAIL_GPU_BUCKETS];
    while (*list && marks->all[*list].commands != commands)
        list = &marks->all[*list].next_in_bucket;
    return list;
}

/* Gives the zone that a begin has open on the queue, or 0. */
static inline lapse_gpu_zone lapse_detail_gpu_close(lapse_detail_gpu_marks *marks, uint32_t begin) {
    const lapse_gpu_zone zone = marks->all[begin].zone;
    marks->all[begin].zone = 0;
    for (uint32_t i = marks->depth; zone && i-- > 0;) {
        if (marks->open[i] != begin)
            continue;
        for (marks->depth--; i < marks->depth; i++)
            marks->open[i] = marks->open[i + 1];
        break;
    }
    return zone;
}

static inline void lapse_detail_gpu_release(lapse_detail_gpu_marks *marks, uint32_t number) {
    lapse_detail_gpu_mark *mark = &marks->all[number];
    if (--mark->holds)
        return;
    if (mark->zone)
        lapse_gpu_lose(lapse_detail_gpu_close(marks, number));
    if (mark->name) {
        free(mark->name);
        mark->name = NULL;
    }
    marks->taken--;
}

static inline void lapse_detail_gpu_drop_list(lapse_detail_gpu_marks *marks, uint32_t *list) {
    uint32_t number = *list;
    if (number)
        *list = marks->all[number].next_in_bucket;
    for (; number; number = marks->all[number].next) {
        if (marks->all[number].begin)
            lapse_detail_gpu_release(marks, marks->all[number].begin);
        lapse_detail_gpu_release(marks, number);
    }
}

/* Takes the free marks in turn, so that a flush finds long runs of queries. */
static inline uint32_t lapse_detail_gpu_append(lapse_detail_gpu_marks *marks,
                                               const void *commands) {
    uint32_t *list = lapse_detail_gpu_list(marks, commands);
    /* It has been reset, since it is being recorded. */
    if (*list && marks->all[*list].is_submitted) {
        lapse_detail_gpu_drop_list(marks, list);
        list = lapse_detail_gpu_list(marks, commands);
    }
    while (marks->all[marks->cursor].holds)
        marks->cursor = (marks->cursor + 1) % LAPSE_DETAIL_GPU_QUERIES;
    const uint32_t number = marks->cursor;
    marks->cursor = (number + 1) % LAPSE_DETAIL_GPU_QUERIES;
    lapse_detail_gpu_mark *mark = &marks->all[number];
    const uint32_t flush = mark->flush;
    memset(mark, 0, sizeof *mark);
    mark->flush = flush;
    mark->holds = 1;
    mark->commands = commands;
    if (*list)
        marks->all[marks->all[*list].last].next = number;
    else
        *list = number;
    return marks->all[*list].last = number;
}

static inline int lapse_detail_gpu_take(lapse_detail_gpu_marks *marks, uint32_t count) {
    if (marks->taken + count <= LAPSE_DETAIL_GPU_QUERIES) {
        marks->taken += count;
        return 1;
    }
    lapse_warn("gpu_zones_lost", "GPU zones were left out because command buffers that were not "
                                 "forgotten held all the queries");
    return 0;
}

/* These two give the query to write, or 0. */
static inline uint32_t lapse_detail_gpu_mark_begin(lapse_detail_gpu_marks *marks,
                                                   const void *commands, lapse_site *site,
                                                   const char *name) {
    char *copy = name ? (char *)malloc(strlen(name) + 1) : NULL;
    if (copy)
        memcpy(copy, name, strlen(name) + 1);
    lapse_detail_mutex_lock(&marks->mutex);
    const uint32_t number =
        site && lapse_detail_gpu_take(marks, 2) ? lapse_detail_gpu_append(marks, commands) : 0;
    if (number) {
        marks->all[number].site = site;
        marks->all[number].name = copy;
        marks->all[number].holds = 2;
    }
    lapse_detail_mutex_unlock(&marks->mutex);
    if (!number)
        free(copy);
    return number;
}

static inline uint32_t lapse_detail_gpu_mark_end(lapse_detail_gpu_marks *marks,
                                                 const void *commands, uint32_t begin) {
    uint32_t number = 0;
    lapse_detail_mutex_lock(&marks->mutex);
    if (begin < LAPSE_DETAIL_GPU_QUERIES && marks->all[begin].site && !marks->all[begin].is_ended) {
        marks->all[begin].is_ended = 1;
        number = lapse_detail_gpu_append(marks, commands);
        marks->all[number].begin = begin;
    }
    lapse_detail_mutex_unlock(&marks->mutex);
    if (!number)
        lapse_warn("unmatched_end", "a GPU zone was ended that was not open");
    return number;
}

static inline void lapse_detail_gpu_mark_secondary(lapse_detail_gpu_marks *marks,
                                                   const void *commands, const void *secondary) {
    lapse_detail_mutex_lock(&marks->mutex);
    if (*lapse_detail_gpu_list(marks, secondary) && lapse_detail_gpu_take(marks, 1))
        marks->all[lapse_detail_gpu_append(marks, commands)].secondary = secondary;
    lapse_detail_mutex_unlock(&marks->mutex);
}

static inline void lapse_detail_gpu_forget(lapse_detail_gpu_marks *marks, const void *commands) {
    lapse_detail_mutex_lock(&marks->mutex);
    lapse_detail_gpu_drop_list(marks, lapse_detail_gpu_list(marks, commands));
    lapse_detail_mutex_unlock(&marks->mutex);
}

/* Secondary command buffers go no deeper, even if a mistake made a cycle of them. */
#define LAPSE_DETAIL_GPU_LEVELS 4

static inline int lapse_detail_gpu_repeats(lapse_detail_gpu_marks *marks, const void *commands,
                                           int level) {
    const lapse_detail_gpu_mark *all = marks->all;
    for (uint32_t i = *lapse_detail_gpu_list(marks, commands); i; i = all[i].next)
        if (all[i].secondary ? level < LAPSE_DETAIL_GPU_LEVELS &&
                                   lapse_detail_gpu_repeats(marks, all[i].secondary, level + 1)
                             : all[i].flush == marks->flushes)
            return 1;
    return 0;
}

static inline lapse_gpu_zone lapse_detail_gpu_open(lapse_detail_gpu_marks *marks, uint32_t begin) {
    lapse_detail_gpu_mark *mark = &marks->all[begin];
    if (mark->zone)
        lapse_gpu_lose(lapse_detail_gpu_close(marks, begin));
    mark->zone =
        lapse_gpu_submit(marks->ring.queue, mark->site, mark->name,
                         marks->depth ? marks->all[marks->open[marks->depth - 1]].zone : 0);
    if (mark->zone && marks->depth < LAPSE_DETAIL_GPU_DEPTH)
        marks->open[marks->depth++] = begin;
    return mark->zone;
}

static inline void lapse_detail_gpu_walk(lapse_detail_gpu_marks *marks, const void *commands,
                                         int level) {
    for (uint32_t i = *lapse_detail_gpu_list(marks, commands); i; i = marks->all[i].next) {
        lapse_detail_gpu_mark *mark = &marks->all[i];
        mark->is_submitted = 1;
        if (mark->secondary) {
            if (level < LAPSE_DETAIL_GPU_LEVELS)
                lapse_detail_gpu_walk(marks, mark->secondary, level + 1);
            continue;
        }
        const lapse_gpu_zone zone = mark->begin ? lapse_detail_gpu_close(marks, mark->begin)
                                                : lapse_detail_gpu_open(marks, i);
        if (mark->flush != marks->flushes && lapse_detail_gpu_room(&marks->ring)) {
            marks->queries[lapse_detail_gpu_await(&marks->ring, zone, mark->begin != 0)] =
                (uint16_t)i;
        } else {
            lapse_gpu_lose(zone);
            marks->has_overflowed = 1;
        }
        mark->flush = marks->flushes;
    }
}

/* Whether these can only be submitted after a flush. */
static inline int lapse_detail_gpu_needs_flush(lapse_detail_gpu_marks *marks,
                                               const void *commands) {
    lapse_detail_mutex_lock(&marks->mutex);
    const int repeats = lapse_detail_gpu_repeats(marks, commands, 0);
    lapse_detail_mutex_unlock(&marks->mutex);
    return repeats;
}

static inline void lapse_detail_gpu_announce(lapse_detail_gpu_marks *marks, const void *commands) {
    lapse_detail_mutex_lock(&marks->mutex);
    lapse_detail_gpu_walk(marks, commands, 0);
    lapse_detail_mutex_unlock(&marks->mutex);
}

/* How many readings, from this one on, are in a row both in the ring and among the queries. */
static inline uint32_t lapse_detail_gpu_run(const lapse_detail_gpu_marks *marks, uint32_t from) {
    const uint32_t place = from % LAPSE_DETAIL_GPU_QUERIES;
    uint32_t count = 1;
    while (from + count != marks->ring.head && place + count < LAPSE_DETAIL_GPU_QUERIES &&
           marks->queries[place + count] == marks->queries[place] + count)
        count++;
    return count;
}

/* Follows a flush. If that did not copy, its readings are lost. */
static inline void lapse_detail_gpu_note_flush(lapse_detail_gpu_marks *marks, int has_copied) {
    while (!has_copied && marks->ring.head != marks->flushed)
        lapse_gpu_lose(lapse_detail_gpu_at(&marks->ring, --marks->ring.head)->zone &
                       ~LAPSE_GPU_END);
    marks->flushed = marks->ring.head;
    marks->flushes++;
    marks->has_overflowed = 0;
}

#endif
