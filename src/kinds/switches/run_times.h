/* How much of a zone its thread spent on a processor, and how much waiting. */
#ifndef LAPSE_KINDS_SWITCHES_RUN_TIMES_H
#define LAPSE_KINDS_SWITCHES_RUN_TIMES_H

#include <lapse/reader.h>
#include <stdbool.h>

/* Running, waiting and unknown add up to the whole. */
typedef struct lp_run_times {
    int64_t running_ns, waiting_ns;
    int64_t unknown_ns;               /* switches were not recorded, or the track is no thread */
    int64_t preempted_ns, blocked_ns; /* the waits whose reason is known */
    int64_t waits, migrations;
} lp_run_times;

/* Adds `times`, or with a sign of -1 takes them away. */
void lp_run_times_add(lp_run_times *sum, const lp_run_times *times, int sign);

/* Answers for any number of zones, in any order, though fastest in that of a cursor. It is for one
 * thread at a time, and must be gone before the trace is refreshed. */
typedef struct lp_run_meter lp_run_meter;

/* For zones that lie within [from, to]. It reads nothing yet. Null if memory runs out. */
lp_run_meter *lp_run_meter_create(lapse_trace *trace, int64_t from, int64_t to);
/* For one zone, whose cores it also finds if the thread did not switch during it. */
lp_run_meter *lp_run_meter_for_zone(lapse_trace *trace, const lapse_zone *zone);
void lp_run_meter_destroy(lp_run_meter *meter);

typedef struct lp_zone_schedule {
    lp_run_times times;
    lapse_core_id begin_core, end_core; /* as the zone recorded them, or else by the switches */
} lp_zone_schedule;

/* False if memory ran out or the work was cancelled. */
bool lp_run_meter_measure(lp_run_meter *meter, const lapse_zone *zone, lp_zone_schedule *run);

typedef struct lp_unbroken_run {
    int64_t begin, end;
    lapse_id thread;
} lp_unbroken_run;

/* One that the last measurement came across, if any did. A zone inside it needs none. */
lp_unbroken_run lp_run_meter_last_run(const lp_run_meter *meter);

#endif
