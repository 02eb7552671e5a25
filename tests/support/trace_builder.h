/* Writes a trace for a test, through the real encoder and writer. Link with lapse_trace_builder.
 *
 * The ids that it returns are also the ids in the opened trace, and with a start time of 0 so are
 * the times. Any failure aborts. */
#ifndef LAPSE_TESTS_TRACE_BUILDER_H
#define LAPSE_TESTS_TRACE_BUILDER_H

#include "index/writer.h"
#include "store/store.h"

typedef struct trace_builder trace_builder;

/* Replaces the file at `path`. The first form has start time 0 and no recording id. */
trace_builder *trace_builder_create(const char *path);
trace_builder *trace_builder_create_as(const char *path, const lp_file_identity *identity);

/* For whatever has no shorthand here: full definitions, warnings. */
lp_encoder *trace_builder_encoder(trace_builder *builder);
lp_writer *trace_builder_writer(trace_builder *builder);

/* What is defined next belongs to this process. Without a call, one named "test" is made. */
lapse_id trace_builder_process(trace_builder *builder, const char *name, int64_t pid);
/* A process's first thread is its main one. The OS thread id is 1000 plus the id. */
lapse_id trace_builder_thread(trace_builder *builder, const char *name);
/* In "test.c" at line 1; the same name gives the same id. */
lapse_id trace_builder_site(trace_builder *builder, const char *name);
/* A fiber, lane, frame set, plot, lock or pool of the process. */
lapse_id trace_builder_define(trace_builder *builder, lapse_definition_kind kind, const char *name);

/* A resolved stack from its functions, outermost first, as in "main:7;update:31;+clamp:5". A number
 * is the line, 1 by default; + marks a function that is inlined into the one before; and "0x1234"
 * is an address without symbols. The file is "test.c" and the module "test". */
lapse_stack_id trace_builder_stack(trace_builder *builder, const char *functions);

/* Per track, times must not decrease, except on a lane with no zone open. */
void trace_builder_begin(trace_builder *builder, lapse_id track, lapse_id site, int64_t time);
void trace_builder_end(trace_builder *builder, lapse_id track, int64_t time);
/* `step` is one of LP_STEP_*. The notes, which may be null, are copied. */
void trace_builder_end_with(trace_builder *builder, lapse_id track, int64_t time, uint32_t step,
                            const lapse_zone_notes *notes);
void trace_builder_zone(trace_builder *builder, lapse_id track, lapse_id site, int64_t begin,
                        int64_t end);
/* A zone under the innermost open one that was left out, as a conditional zone is. */
void trace_builder_discard(trace_builder *builder, lapse_id track, lapse_id site, int64_t begin,
                           int64_t end);

void trace_builder_event(trace_builder *builder, const lapse_event *event);

/* These take any further members last, as in ADD_EVENT(b, GAP, thread, 70, .duration = 5). */
#define ADD_EVENT(builder, what, on, at, ...) \
    trace_builder_event(                      \
        builder,                              \
        &(lapse_event){.type = LAPSE_EVENT_##what, .track = (on), .time = (at), __VA_ARGS__})
#define ADD_DEFINITION(builder, what, ...)            \
    lp_encoder_define(trace_builder_encoder(builder), \
                      &(lapse_definition){.kind = LAPSE_DEFINES_##what, __VA_ARGS__})

/* Ends zone blocks after this many begins and ends, so that a small trace has a deep index. */
void trace_builder_set_block_steps(trace_builder *builder, uint32_t steps);

/* Puts everything so far in the file, as a live recording does. */
void trace_builder_flush(trace_builder *builder);

/* Both free the builder. Zones that are still open are left so, and read as unfinished. */
void trace_builder_close(trace_builder *builder, bool complete);
/* Closes the file as complete and opens it. */
lapse_trace *trace_builder_finish(trace_builder *builder);

#endif
