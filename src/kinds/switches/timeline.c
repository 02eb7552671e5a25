/* An item is an interval. high: its length, so that a summary knows the longest. flags: its state.
 * tag: its core, or on a core's row its thread. text: what ran instead.
 *
 * Summaries have no sums, so each item also has its row's totals up to its end (key: running time;
 * detail: preempted time; low: migrations), and a tile takes differences. */
#include "kinds/switches/timeline.h"

#include "query/names.h"
#include "query/overview.h"

#include <inttypes.h>
#include <stdlib.h>

#define CORE_BITS 14
#define CORE_MASK ((1u << CORE_BITS) - 1)
#define MOST_MACHINES (LP_FIRST_CORE_ROW >> CORE_BITS)

/* A thread or a core. */
typedef struct row_state {
    uint32_t row;
    lp_item last;
    lp_switch_follower follower; /* of a thread */
    lapse_id occupant;           /* of a core */
} row_state;

/* Kept for one step, since the trace may grow between two. */
typedef struct switched_process {
    lapse_id id;
    uint32_t first_core_row;
    lp_switch_cover cover;
} switched_process;

typedef struct schedule {
    lp_event_replay replay;
    lp_records rows;
    lp_records processes;
    lp_event_index *event_index;
} schedule;

static void forget_processes(schedule *self) {
    for (size_t i = 0; i < self->processes.count; i++)
        free(((switched_process *)self->processes.all)[i].cover.spans);
    lp_records_free(&self->processes);
}

static void *create(lapse_trace *trace) {
    schedule *self = malloc(sizeof *self);
    if (self)
        *self = (schedule){.replay = LP_REPLAY_OF(trace, LAPSE_FAMILY_SWITCHES),
                           .rows = LP_RECORDS_OF(uint32_t, row_state),
                           .processes = LP_RECORDS_OF(lapse_id, switched_process)};
    return self;
}

static void destroy(void *context) {
    schedule *self = context;
    lp_replay_free(&self->replay);
    lp_records_free(&self->rows);
    forget_processes(self);
    free(self);
}

static void *copy(const void *context) {
    const schedule *original = context;
    schedule *self = create(original->replay.trace);
    if (!self)
        return NULL;
    self->replay = lp_replay_copy(&original->replay);
    if (lp_records_copy(&self->rows, &original->rows))
        return self;
    destroy(self);
    return NULL;
}

static bool is_host(const lapse_definition *definition) {
    return definition->kind == LAPSE_DEFINES_PROPERTY && strcmp(definition->name, "host") == 0;
}

/* A machine is known by the place of its first mention among the hosts of the trace's processes,
 * counted from 1; 0 stands for one with no name. */
static uint32_t machine_of(const lapse_trace *trace, lapse_id process) {
    const char *host = lp_property(trace, process, "host");
    uint32_t place = 1;
    const lapse_definition *other;
    for (lapse_id id = 1;
         host && place < MOST_MACHINES && (other = lapse_trace_definition(trace, id)); id++) {
        if (is_host(other) && strcmp(other->detail, host) == 0)
            return place;
        place += is_host(other);
    }
    return 0;
}

void lp_name_core(const lp_event_index *event_index, uint32_t row, lp_core_name *name) {
    uint32_t left = (row - LP_FIRST_CORE_ROW) >> CORE_BITS;
    name->number = (row & CORE_MASK) - 1;
    if (name->host && name->machine == left)
        return;
    name->machine = left;
    name->host = "";
    const lapse_definition *other;
    for (lapse_id id = 1;
         left && (other = lapse_trace_definition(lp_event_index_trace(event_index), id)); id++)
        if (is_host(other) && --left == 0)
            name->host = other->detail;
}

static const switched_process *facts_of(schedule *self, lapse_id thread) {
    lapse_trace *trace = self->replay.trace;
    lapse_id id = lp_process_of(trace, thread);
    switched_process *facts = lp_records_get(&self->processes, &id);
    if (!facts || facts->first_core_row)
        return facts;
    facts->first_core_row = LP_FIRST_CORE_ROW + (machine_of(trace, id) << CORE_BITS);
    return lp_switch_cover_load(trace, id, &facts->cover) ? facts : NULL;
}

static uint64_t keep_instead(schedule *self, const lp_sched_interval *wait) {
    if (!wait->has_next)
        return 0;
    char text[LP_MAX_TASK_NAME + 40] = "nothing";
    if (wait->next_thread)
        (void)snprintf(text, sizeof text, "%s (%" PRId64 ")",
                       *wait->next_name ? wait->next_name : "thread", wait->next_thread);
    return lp_event_index_keep_text(self->event_index, lp_text_of(text));
}

static bool add_item(schedule *self, row_state *to, const lp_sched_interval *interval,
                     uint32_t tag) {
    int64_t begin = LP_MAX(interval->begin, to->last.end), length = interval->end - begin;
    if (length < 0)
        return true;
    to->last = (lp_item){begin,
                         interval->end,
                         .key = to->last.key + (interval->state == LP_RUNNING ? length : 0),
                         .low = to->last.low + interval->has_migrated,
                         .high = (double)length,
                         .detail = to->last.detail +
                                   (uint64_t)(interval->state == LP_PREEMPTED ? length : 0),
                         .text = keep_instead(self, interval),
                         .tag = tag,
                         .flags = interval->state};
    return lp_event_index_add(self->event_index, to->row, &to->last);
}

static row_state *core_state(schedule *self, uint32_t first_core_row, lapse_core_id core) {
    return lp_records_get(&self->rows, &(uint32_t){first_core_row + core});
}

static bool has_row(lapse_core_id core) {
    return core && core <= CORE_MASK;
}

static bool add_to_core(schedule *self, uint32_t first_core_row, lapse_id thread,
                        const lp_sched_interval *interval) {
    if (!has_row(interval->core))
        return true;
    row_state *core = core_state(self, first_core_row, interval->core);
    if (!core)
        return false;
    if (interval->state == LP_RUNNING) {
        /* One that was cut short has been added already if another thread has taken the core. */
        if (interval->is_cut && core->occupant != thread)
            return true;
        core->occupant = core->occupant == thread ? 0 : core->occupant;
        return add_item(self, core, interval, thread);
    }
    bool was_kept_off = interval->state == LP_PREEMPTED && interval->next_thread &&
                        interval->next_core == interval->core &&
                        core->last.end == interval->begin && !core->occupant;
    return !was_kept_off || add_item(self, core, interval, 0);
}

/* A thread that ends, or stops being recorded, leaves its core without a switch. */
static bool end_open_interval(schedule *self, lapse_id thread, int64_t until, bool only_on_core) {
    const switched_process *facts = facts_of(self, thread);
    row_state *state = lp_records_find(&self->rows, &thread);
    lp_sched_interval interval;
    if (!facts || !lp_open_interval(&state->follower, &facts->cover, self->replay.trace, thread,
                                    until, &interval))
        return facts;
    return (only_on_core || add_item(self, state, &interval, interval.core)) &&
           add_to_core(self, facts->first_core_row, thread, &interval);
}

static bool take_core(schedule *self, uint32_t first_core_row, const lapse_event *event) {
    const row_state *before = core_state(self, first_core_row, event->core);
    if (!before || (before->occupant && before->occupant != event->track &&
                    !end_open_interval(self, before->occupant, event->time, true)))
        return false;
    core_state(self, first_core_row, event->core)->occupant = event->track;
    return true;
}

static bool take_event(schedule *self, const lapse_event *event) {
    const lapse_definition *track = lapse_trace_definition(self->replay.trace, event->track);
    if (!track || track->kind != LAPSE_DEFINES_THREAD)
        return true;
    const switched_process *facts = facts_of(self, track->id);
    row_state *thread = facts ? lp_records_get(&self->rows, &track->id) : NULL;
    if (!thread)
        return false;
    lp_sched_interval ended[LP_MAX_INTERVALS_PER_SWITCH];
    unsigned count = lp_follow_switch(&thread->follower, &facts->cover, event, ended);
    bool going = true;
    for (unsigned i = 0; going && i < count; i++)
        going = add_item(self, thread, &ended[i], ended[i].core);
    /* From here on new cores may move `thread`. */
    for (unsigned i = 0; going && i < count; i++)
        going = add_to_core(self, facts->first_core_row, track->id, &ended[i]);
    return going && (event->type != LAPSE_EVENT_SWITCH_IN || !has_row(event->core) ||
                     take_core(self, facts->first_core_row, event));
}

static bool replay(lp_event_index *event_index, void *context, int64_t until, lp_step *step) {
    schedule *self = context;
    self->event_index = event_index;
    bool going = lp_replay_step_to(&self->replay, until);
    while (going) {
        const lapse_event *event = lp_replay_next_event(&self->replay);
        while (lp_replay_next_break(&self->replay, event))
            continue;
        if (!event)
            break;
        going = take_event(self, event);
    }
    lp_replay_end_step(&self->replay);
    for (size_t i = 0; going && self->replay.until == INT64_MAX && i < self->rows.count; i++) {
        uint32_t row = ((const row_state *)self->rows.all)[i].row;
        going = row >= LP_FIRST_CORE_ROW || end_open_interval(self, row, INT64_MAX, false);
    }
    forget_processes(self);
    *step = self->replay.step;
    return going;
}

const lp_event_indexer lp_switches_rows = {.family = LAPSE_FAMILY_SWITCHES,
                                           .replay = replay,
                                           .create = create,
                                           .copy = copy,
                                           .destroy = destroy};

typedef struct schedule_painter {
    const lp_event_index *event_index;
    const lp_window *window;
    bool is_core;
    lp_item before;
    void (*visit)(void *context, const lp_schedule_span *span);
    void *context;
} schedule_painter;

static void paint(void *context, const lp_run *run) {
    schedule_painter *self = context;
    lp_item before = self->before;
    self->before = run->last;
    if (!lp_window_touches(self->window, run->begin, run->end))
        return;
    lp_item_text room;
    self->visit(self->context,
                &(lp_schedule_span){
                    run->begin, run->end, run->count, .running_ns = run->last.key - before.key,
                    .preempted_ns = (int64_t)(run->last.detail - before.detail),
                    .migrations = (uint64_t)(run->last.low - before.low),
                    .state = (lp_thread_state)run->peak.flags,
                    .core = self->is_core ? 0 : run->peak.tag,
                    .thread = self->is_core ? run->peak.tag : 0,
                    .instead = lp_event_index_text(self->event_index, &run->peak, &room)});
}

bool lp_schedule_tile(const lp_event_index *event_index, uint32_t row, const lp_window *window,
                      void (*visit)(void *context, const lp_schedule_span *span), void *context) {
    schedule_painter painting = {event_index, window, row >= LP_FIRST_CORE_ROW, .visit = visit,
                                 .context = context};
    return lp_tile(event_index, row, window, true, paint, &painting);
}
