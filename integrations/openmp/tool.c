/* The OpenMP tool: turns the callbacks of OMPT into zones.
 *
 * Each thread keeps a stack of the constructs that it is in. Two things differ from the callbacks,
 * so that work and waiting can be told apart. A region's zone ends where its last barrier begins.
 * And a wait is broken off while the thread runs a task.
 *
 * The runtime tells a worker of the end of a region's last barrier only when the next region
 * starts. That wait is therefore recorded afterwards, up to the time at which the region ended. */
#include "lines.h"
#include "sites.h"

#include <dlfcn.h>
#include <omp-tools.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These are of OpenMP 5.0 and 5.2, and a header has either one deprecated or the others missing. */
#define IMPLICIT_BARRIER 2
#define BARRIER_OF_REGION 9
#define FIRST_SCHEDULED_LOOP 10
#define LAST_SCHEDULED_LOOP 13

typedef struct region {
    const void *code;
    atomic_uint holders;
    _Atomic int64_t end; /* 0 while it runs */
} region;

typedef struct frame {
    lp_construct construct;
    lapse_token zone;
    lapse_site *site;
    region *region;                    /* the innermost; held by the frame that is its own */
    bool is_worker;                    /* in that region */
    const ompt_data_t *task, *resumes; /* of a task: itself, and the one that it interrupted */
    bool ends_late;                    /* a wait that is recorded afterwards, from `since` */
    int64_t since;
} frame;

/* Frames past the limit are only counted. */
enum {
    MOST_FRAMES = LAPSE_MAX_DEPTH
};

static _Thread_local struct {
    frame *frames;
    unsigned depth, capacity, ignored;
    bool has_name;
} own;

static frame *top(void) {
    return own.depth && !own.ignored ? &own.frames[own.depth - 1] : NULL;
}

static bool is_wait(const frame *candidate) {
    return candidate &&
           (candidate->construct == LP_OMP_BARRIER || candidate->construct == LP_OMP_TASK_WAIT);
}

static void begin_zone(frame *self) {
    if (self->ends_late)
        self->since = lp_client->is_recording() ? lp_client->now() : 0;
    else
        self->zone = lp_client->begin(self->site);
}

static void end_zone(frame *self) {
    int64_t end = self->since ? atomic_load(&self->region->end) : 0;
    if (self->since && (!end || end > self->since))
        lp_client->zone_at(self->site, NULL, self->since, end ? end : lp_client->now());
    lp_client->end(self->zone);
    self->zone = 0;
    self->since = 0;
}

static void release(region *self) {
    if (self && atomic_fetch_sub(&self->holders, 1) == 1)
        free(self);
}

/* A frame like the innermost one, for a construct within it. */
static frame frame_for(lp_construct construct, const void *code) {
    frame *outer = top();
    region *within = outer ? outer->region : NULL;
    return (frame){.construct = construct,
                   .site = lp_construct_site(construct, code, within ? within->code : NULL),
                   .region = within,
                   .is_worker = outer && outer->is_worker};
}

static bool has_room(void) {
    if (own.frames && own.depth < own.capacity)
        return true;
    frame *grown = own.depth < MOST_FRAMES ? calloc(2 * own.depth + 8, sizeof *grown) : NULL;
    if (!grown)
        return false;
    if (own.frames)
        memcpy(grown, own.frames, own.depth * sizeof *grown);
    free(own.frames);
    own.frames = grown;
    own.capacity = 2 * own.depth + 8;
    return true;
}

static bool push(frame entered) {
    if (own.ignored || !has_room()) {
        own.ignored++;
        return false;
    }
    if (is_wait(top()))
        end_zone(top());
    own.frames[own.depth] = entered;
    begin_zone(&own.frames[own.depth++]);
    return true;
}

static void pop(void) {
    frame *left = top();
    end_zone(left);
    if (left->construct == LP_OMP_PARALLEL)
        release(left->region);
    own.depth--;
    if (is_wait(top()))
        begin_zone(top());
}

/* A loop that was cancelled gets no end. */
static void leave(lp_construct construct) {
    if (own.ignored) {
        own.ignored--;
        return;
    }
    if (construct == LP_OMP_PARALLEL)
        while (top() && top()->construct != construct)
            pop();
    if (top() && top()->construct == construct)
        pop();
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *task_frame,
                              ompt_data_t *parallel, unsigned threads, int flags,
                              const void *code) {
    (void)task, (void)task_frame, (void)threads, (void)flags;
    region *begun = parallel->ptr = malloc(sizeof *begun);
    if (begun)
        *begun = (region){code, 1, 0};
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *code) {
    (void)task, (void)flags, (void)code;
    region *ended = parallel->ptr;
    if (ended)
        atomic_store(&ended->end, lp_client->now());
    parallel->ptr = NULL;
    release(ended);
}

static void name_worker(unsigned index) {
    char name[32];
    (void)snprintf(name, sizeof name, "OpenMP %u", index);
    lp_client->thread_name(name);
    own.has_name = true;
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned threads, unsigned index, int flags) {
    (void)task, (void)threads;
    if (flags & ompt_task_initial)
        return;
    if (endpoint != ompt_scope_begin) {
        leave(LP_OMP_PARALLEL);
        return;
    }
    if (index && !own.has_name)
        name_worker(index);
    region *within = parallel ? parallel->ptr : NULL;
    frame entered = {.construct = LP_OMP_PARALLEL,
                     .site = lp_construct_site(LP_OMP_PARALLEL, within ? within->code : NULL, NULL),
                     .region = within,
                     .is_worker = index != 0};
    if (push(entered) && within)
        atomic_fetch_add(&within->holders, 1);
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *code) {
    (void)parallel, (void)task, (void)count;
    if (kind != ompt_work_loop &&
        ((int)kind < FIRST_SCHEDULED_LOOP || (int)kind > LAST_SCHEDULED_LOOP))
        return;
    if (endpoint == ompt_scope_begin)
        push(frame_for(LP_OMP_LOOP, code));
    else
        leave(LP_OMP_LOOP);
}

/* Before OpenMP 5.1 only its address tells it from the barrier at the end of a loop. */
static bool is_last_barrier(ompt_sync_region_t kind, const void *code, const region *within) {
    return within && ((int)kind == BARRIER_OF_REGION ||
                      ((int)kind == IMPLICIT_BARRIER && (!code || code == within->code)));
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *code) {
    (void)parallel, (void)task;
    lp_construct construct = kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup
                                 ? LP_OMP_TASK_WAIT
                                 : LP_OMP_BARRIER;
    if (endpoint != ompt_scope_begin) {
        leave(construct);
        return;
    }
    if (construct == LP_OMP_BARRIER && top())
        leave(LP_OMP_LOOP);
    frame wait = frame_for(construct, code);
    if (is_last_barrier(kind, code, wait.region)) {
        end_zone(top());
        wait.ends_late = wait.is_worker;
    }
    push(wait);
}

static void on_task_create(ompt_data_t *creator, const ompt_frame_t *creator_frame,
                           ompt_data_t *task, int flags, int has_dependences, const void *code) {
    (void)creator, (void)creator_frame, (void)has_dependences;
    /* For gcc's programs, libomp 14 gives the main thread's first task the region's address. */
    if (top() && top()->region && code == top()->region->code)
        code = lp_caller_of_runtime();
    task->ptr = flags & ompt_task_explicit ? frame_for(LP_OMP_TASK, code).site : NULL;
}

/* An untied task also goes back to the one that it interrupted without being complete. */
static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
    if (status == ompt_task_early_fulfill || status == ompt_task_late_fulfill)
        return;
    bool is_over = status != ompt_task_switch && status != ompt_task_yield;
    frame *running = top();
    if (own.ignored ? is_over
                    : running && running->task == prior && (is_over || running->resumes == next)) {
        leave(LP_OMP_TASK);
    } else if (!is_over && next && next->ptr && next != prior) {
        push((frame){.construct = LP_OMP_TASK,
                     .site = next->ptr,
                     .region = running ? running->region : NULL,
                     .task = next,
                     .resumes = prior});
    }
}

static void on_thread_end(ompt_data_t *thread) {
    (void)thread;
    for (own.ignored = 0; own.depth;)
        pop();
    free(own.frames);
    own.frames = NULL;
    own.capacity = 0;
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *tool) {
    (void)device, (void)tool;
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    lp_client = set ? lp_find_client() : NULL;
    if (!lp_client)
        return 0;
    lp_lines_start((uintptr_t)set);
    set(ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin);
    set(ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end);
    set(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
    set(ompt_callback_work, (ompt_callback_t)on_work);
    set(ompt_callback_sync_region_wait, (ompt_callback_t)on_wait);
    set(ompt_callback_task_create, (ompt_callback_t)on_task_create);
    set(ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule);
    set(ompt_callback_thread_end, (ompt_callback_t)on_thread_end);
    return 1;
}

static void finalize(ompt_data_t *tool) {
    (void)tool;
}

__attribute__((visibility("default"))) ompt_start_tool_result_t *
ompt_start_tool(unsigned version, const char *runtime);

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    (void)version, (void)runtime;
    return &tool;
}

/* libgomp never looks for a tool, so without this nothing would say why the trace has no regions.
 */
__attribute__((constructor)) static void warn_of_libgomp(void) {
    static const char text[] = "OpenMP is not recorded: the program runs on gcc's libgomp, which "
                               "has no tool interface. Install LLVM's libomp, or name it in "
                               "LAPSE_LIBOMP";
    if (!dlsym(RTLD_DEFAULT, "GOMP_parallel") || dlsym(RTLD_DEFAULT, "__kmpc_fork_call"))
        return;
    (void)fprintf(stderr, "lapse: %s\n", text);
    const lapse_client *client = lp_find_client();
    if (client)
        client->warn("openmp_not_recorded", text);
}
