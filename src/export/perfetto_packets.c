/* Samples go out as those of Perfetto's traced_perf do, and runs as the kernel's sched_switch.
 *
 * A stack's iid is its id, and so is a function's. A frame's is its location's id and its level of
 * inlining. A mapping's and its path's are one more than the module's, which may be 0. */
#include "export/perfetto_packets.h"

#include "query/overview.h"
#include "store/calls.h"

enum {
    USUAL_PRIORITY = 120,
    STATE_RUNNABLE = 0,
    STATE_SLEEPING = 1
};

/* True the first time, after which the caller interns it. */
static bool is_new(lp_system_writer *self, lp_buffer *out, unsigned field, uint64_t iid) {
    uint64_t *is_known = lp_map_insert(&self->interned, iid << 8 | field);
    out->failed |= !is_known;
    return is_known && !(*is_known)++;
}

static void intern_text(lp_buffer *out, unsigned field, uint64_t iid, const char *text) {
    const size_t entry = lp_open_field(out, field);
    lp_put_number_field(out, IID, iid);
    lp_put_text_field(out, IID_TEXT, lp_text_of(text));
    lp_close_field(out, entry);
}

static void intern_mapping(lp_buffer *out, uint64_t iid, const lapse_definition *module) {
    if (module) {
        intern_text(out, INTERNED_PATH, iid, module->file + (module->file[0] == '/'));
        intern_text(out, INTERNED_BUILD_ID, iid, module->detail);
    }
    const size_t mapping = lp_open_field(out, INTERNED_MAPPING);
    lp_put_number_field(out, IID, iid);
    if (module) {
        lp_put_number_field(out, MAPPING_BUILD_ID_IID, iid);
        lp_put_number_field(out, MAPPING_PATH_IID, iid);
    }
    lp_close_field(out, mapping);
}

static uint64_t frame_iid(lp_call call) {
    return (uint64_t)call.place.location * LAPSE_MAX_INLINE_DEPTH + call.place.level;
}

static void intern_frame(lp_system_writer *self, lp_buffer *out, lp_call call) {
    const lapse_location *location = lapse_trace_location(self->trace, call.place.location);
    const lapse_symbol *symbol = call.symbol;
    const uint64_t iid = frame_iid(call), mapping = (uint64_t)location->module + 1;
    if (is_new(self, out, INTERNED_MAPPING, mapping))
        intern_mapping(out, mapping, lapse_trace_definition(self->trace, location->module));
    if (is_new(self, out, INTERNED_FUNCTION, symbol->function))
        intern_text(out, INTERNED_FUNCTION, symbol->function,
                    lp_function_of(self->trace, symbol->function)->name);
    if (*symbol->file)
        intern_text(out, INTERNED_SOURCE_PATH, iid, symbol->file);
    const size_t frame = lp_open_field(out, INTERNED_FRAME);
    lp_put_number_field(out, IID, iid);
    lp_put_number_field(out, FRAME_FUNCTION_IID, symbol->function);
    lp_put_number_field(out, FRAME_MAPPING_IID, mapping);
    lp_put_number_field(out, FRAME_ADDRESS, location->address);
    if (*symbol->file) {
        lp_put_number_field(out, FRAME_SOURCE_IID, iid);
        lp_put_number_field(out, FRAME_LINE, (uint32_t)symbol->line);
    }
    lp_close_field(out, frame);
}

static void intern_stack(lp_system_writer *self, lp_buffer *out, lapse_stack_id id) {
    uint64_t frames[LP_MAX_CALLS];
    size_t count = 0;
    const size_t interned = lp_open_field(out, PACKET_INTERNED);
    for (lp_call call = lp_innermost_call(self->trace, id); call.symbol;
         call = lp_outer_call(self->trace, call))
        if (is_new(self, out, INTERNED_FRAME, frames[count++] = frame_iid(call)))
            intern_frame(self, out, call);
    const size_t stack = lp_open_field(out, INTERNED_STACK);
    lp_put_number_field(out, IID, id);
    while (count)
        lp_put_number_field(out, STACK_FRAME_IID, frames[--count]);
    lp_close_field(out, stack);
    lp_close_field(out, interned);
}

/* A sample has no weight but the period in its sequence's defaults. */
static void put_period(lp_system_writer *self, lp_buffer *out, int64_t weight) {
    const size_t packet = lp_open_packet(out, LP_SAMPLE_SEQUENCE);
    lp_put_number_field(out, PACKET_FLAGS, self->weight ? NEEDS_STATE : STATE_CLEARED);
    const size_t defaults = lp_open_field(out, PACKET_DEFAULTS),
                 sampling = lp_open_field(out, DEFAULTS_SAMPLE),
                 timebase = lp_open_field(out, SAMPLING_TIMEBASE);
    lp_put_number_field(out, TIMEBASE_PERIOD, (uint64_t)weight);
    lp_put_number_field(out, TIMEBASE_COUNTER, COUNTER_CPU_CLOCK);
    lp_close_field(out, timebase);
    lp_close_field(out, sampling);
    lp_close_field(out, defaults);
    lp_close_field(out, packet);
    self->weight = weight;
}

void lp_put_perfetto_sample(lp_system_writer *self, lp_buffer *out, const lp_export_item *sample) {
    const lp_track_label *label = &self->labels[sample->track];
    if (sample->duration != self->weight)
        put_period(self, out, sample->duration);
    const size_t packet = lp_open_packet(out, LP_SAMPLE_SEQUENCE);
    lp_put_number_field(out, PACKET_TIMESTAMP, (uint64_t)sample->time);
    lp_put_number_field(out, PACKET_FLAGS, NEEDS_STATE);
    if (sample->stack && is_new(self, out, INTERNED_STACK, sample->stack))
        intern_stack(self, out, sample->stack);
    const size_t content = lp_open_field(out, PACKET_SAMPLE);
    if (sample->core)
        lp_put_number_field(out, SAMPLE_CPU, sample->core - 1);
    lp_put_number_field(out, SAMPLE_PID, (uint64_t)label->pid);
    lp_put_number_field(out, SAMPLE_TID, (uint64_t)label->tid);
    if (sample->stack)
        lp_put_number_field(out, SAMPLE_STACK_IID, sample->stack);
    lp_put_number_field(out, SAMPLE_MODE, sample->is_in_kernel ? MODE_KERNEL : MODE_USER);
    lp_close_field(out, content);
    lp_close_field(out, packet);
}

typedef struct switch_side {
    int32_t tid;
    lapse_text name;
} switch_side;

static void put_switch(lp_buffer *out, int64_t time, switch_side from, unsigned state,
                       switch_side to) {
    const size_t event = lp_open_field(out, FTRACE_EVENT);
    lp_put_number_field(out, FTRACE_TIMESTAMP, (uint64_t)time);
    lp_put_number_field(out, FTRACE_TID, (uint64_t)from.tid);
    const size_t content = lp_open_field(out, FTRACE_SWITCH);
    lp_put_text_field(out, SWITCH_PREVIOUS_NAME, from.name);
    lp_put_number_field(out, SWITCH_PREVIOUS_TID, (uint64_t)from.tid);
    lp_put_number_field(out, SWITCH_PREVIOUS_PRIORITY, USUAL_PRIORITY);
    lp_put_number_field(out, SWITCH_PREVIOUS_STATE, state);
    lp_put_text_field(out, SWITCH_NEXT_NAME, to.name);
    lp_put_number_field(out, SWITCH_NEXT_TID, (uint64_t)to.tid);
    lp_put_number_field(out, SWITCH_NEXT_PRIORITY, USUAL_PRIORITY);
    lp_close_field(out, content);
    lp_close_field(out, event);
}

/* The view is of one machine. What ran between the trace's own threads shows as idle. */
void lp_put_perfetto_run(lp_system_writer *self, lp_buffer *out, const lp_export_item *run) {
    const lp_track_label *label = &self->labels[run->track];
    if (run->track != self->thread) {
        const char *host = lp_property(self->trace, label->process, "host");
        self->host = self->host ? self->host : host;
        self->is_elsewhere = host && strcmp(host, self->host) != 0;
        self->thread = run->track;
        self->name.size = 0;
        lp_put_track_label(&self->name, self->trace,
                           lapse_trace_definition(self->trace, run->track));
        out->failed |= self->name.failed;
    }
    if (self->is_elsewhere || run->duration <= 0)
        return;
    const switch_side idle = {0, lp_text_of("swapper")},
                      thread = {label->tid, lp_buffer_text(&self->name)};
    const size_t packet = lp_open_packet(out, LP_EVENT_SEQUENCE),
                 bundle = lp_open_field(out, PACKET_FTRACE);
    lp_put_number_field(out, FTRACE_CPU, run->core - 1);
    put_switch(out, run->time, idle, STATE_RUNNABLE, thread);
    put_switch(out, run->time + run->duration, thread,
               run->ends_preempted ? STATE_RUNNABLE : STATE_SLEEPING, idle);
    lp_close_field(out, bundle);
    lp_close_field(out, packet);
}

void lp_system_writer_free(lp_system_writer *self) {
    lp_map_free(&self->interned);
    lp_buffer_free(&self->name);
}
