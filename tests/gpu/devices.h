/* The drivers that run without a GPU, for PROGRAMs, and what their TESTs share. */
#ifndef LAPSE_TESTS_GPU_DEVICES_H
#define LAPSE_TESTS_GPU_DEVICES_H

#include "client/scenario.h"

/* The drivers keep memory to the end, and would fill the user's folders with their caches. */
#define ON_A_DRIVER \
    "ASAN_OPTIONS=detect_leaks=0 LIBGL_ALWAYS_SOFTWARE=1 LP_NUM_THREADS=2 XDG_CACHE_HOME=cache"

#define WARNINGS "select kind, sum(count) from warnings group by 1"
#define COUNTS "select name, count(*) from gpu_zones group by 1"
#define DEPTHS                                                                               \
    "select name, depth, count(*) from zones where thread in (select queue from gpu_zones) " \
    "group by 1, 2"
/* The DEPTHS of tracy/programs/gpu_zones.h: three end at once, and the others nest. */
#define TEN_ZONES "zone,0,1 | zone,1,4 | zone,2,1 | zone,3,1 | zone,4,1 | zone,5,1 | zone,6,1"
#define QUEUES "select distinct queue from gpu_zones"

/* In a program: what the queries of the next zone named "measured" say when they are read directly.
 */
static inline void note_direct_times(uint64_t begin, uint64_t end) {
    static uint64_t first;
    first = first ? first : begin;
    LAPSE_MESSAGEF("[%llu, %llu]", (unsigned long long)(begin - first),
                   (unsigned long long)(end - begin));
}

/* How many of those zones there are, how many have that duration, and how many that distance from
 * the first, within the errors that they state. A clock's rate may be corrected by a thousandth. */
#define AGREEMENT                                                                              \
    "with z as (select row_number() over w n, start_ns - first_value(start_ns) over w at, "    \
    "error_ns + first_value(error_ns) over w error, duration_ns from gpu_zones "               \
    "where name = 'measured' window w as (order by submitted_ns)), "                           \
    "d as (select row_number() over (order by time_ns) n, text ->> 0 at, text ->> 1 ns "       \
    "from messages) select count(*), sum(ns > 0 and abs(duration_ns - ns) <= 1 + ns / 1000), " \
    "sum(abs(z.at - d.at) <= error + 2 + d.at / 1000) from z join d using (n)"

#endif
