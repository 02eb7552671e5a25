#include "convert/chrome/samples.h"

#include "convert/sampled.h"
#include "convert/sorter.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_FRAMES = 1 << 20,
    SAMPLE_FAMILY = 1,
    COST_OF_A_ZONE = 32 /* in steps from a frame to its parent */
};

/* In place of a thread. */
#define OF_PROFILE UINT32_MAX

typedef struct profile {
    uint64_t id;
    lapse_id thread; /* 0 until its start is seen */
    int64_t start, elapsed;
} profile;

typedef struct stack_frame {
    uint64_t id, parent;
    lapse_id site;
    lapse_location_id location;
    lapse_stack_id stack; /* once a sample has had it */
    bool is_described, has_parent;
} stack_frame;

struct lp_samples {
    lp_importer *importer;
    /* By thread; then by tid if that is 0, or by index if it is OF_PROFILE; then by time. `order`
     * is the frame, and the body is the tid's name. */
    lp_sorter *sorter;
    lp_records frames, profiles;

    lp_imported_zone open[LAPSE_MAX_DEPTH];
    size_t depth;
    int64_t zone_count;
    lapse_event waiting;
    uint64_t cost;
};

lp_samples *lp_samples_create(lp_importer *importer) {
    lp_samples *samples = calloc(1, sizeof *samples);
    size_t memory = LP_SORTER_MIN_MEMORY + importer->sort_memory / 8;
    if (!samples || !(samples->sorter = lp_sorter_create(memory))) {
        free(samples);
        return NULL;
    }
    samples->importer = importer;
    samples->frames = LP_RECORDS_OF(uint64_t, stack_frame);
    samples->profiles = LP_RECORDS_OF(uint64_t, profile);
    return samples;
}

/* One that is left out is written to `spare`. */
static stack_frame *frame_of(lp_samples *samples, uint64_t id, stack_frame *spare) {
    if (samples->frames.count == MAX_FRAMES && !lp_records_find(&samples->frames, &id)) {
        lp_importer_warn(samples->importer, "too_many_stack_frames", 1,
                         "Stack frames beyond the first million were left out.");
        return spare;
    }
    stack_frame *found = lp_records_get(&samples->frames, &id);
    lp_importer_check(samples->importer, found ? 0 : ENOMEM);
    return found ? found : spare;
}

void lp_samples_add_frame(lp_samples *samples, uint64_t id, lapse_id site) {
    stack_frame spare, *frame = frame_of(samples, id, &spare);
    frame->site = site;
    frame->is_described = true;
}

void lp_samples_add_node(lp_samples *samples, uint64_t id, lapse_location_id location) {
    stack_frame spare, *node = frame_of(samples, id, &spare);
    node->location = location;
    node->is_described = true;
}

void lp_samples_set_parent(lp_samples *samples, uint64_t id, uint64_t parent) {
    stack_frame spare, *frame = frame_of(samples, id, &spare);
    frame->parent = parent;
    frame->has_parent = true;
}

void lp_samples_add(lp_samples *samples, lapse_id thread, const lp_chrome_event *sample) {
    lp_chrome_id tid = thread ? (lp_chrome_id){0} : sample->tid;
    lp_sort_record record = {(int64_t)tid.number, sample->time.ns,
                             (int64_t)sample->stack_frame.number, thread, (uint32_t)tid.name.size};
    void *body = lp_sorter_add(samples->sorter, &record);
    if (body && tid.name.size)
        memcpy(body, tid.name.bytes, tid.name.size);
}

static profile *profile_of(lp_samples *samples, const lp_chrome_event *event) {
    profile *found = lp_records_get(&samples->profiles, &event->id.number);
    lp_importer_check(samples->importer, found ? 0 : ENOMEM);
    return found;
}

void lp_samples_start_profile(lp_samples *samples, lapse_id thread, const lp_chrome_event *start) {
    profile *started = profile_of(samples, start);
    if (started)
        *started = (profile){started->id, thread, start->time.ns, started->elapsed};
}

void lp_samples_add_to_profile(lp_samples *samples, const lp_chrome_event *sample) {
    profile *of = profile_of(samples, sample);
    if (!of)
        return;
    of->elapsed = lp_clamp_time(of->elapsed + sample->time.ns);
    lp_sorter_add(samples->sorter,
                  &(lp_sort_record){of - (profile *)samples->profiles.all, of->elapsed,
                                    (int64_t)sample->stack_frame.number, OF_PROFILE, 0});
}

static lp_chrome_id tid_of(const lp_sort_record *sample) {
    return (lp_chrome_id){true, (uint64_t)sample->major, {lp_record_body(sample), sample->size}};
}

static void end_from_depth(lp_samples *samples, size_t depth, int64_t time) {
    while (samples->depth > depth) {
        lp_imported_zone *zone = &samples->open[--samples->depth];
        zone->end = time;
        lp_assembler_zone(samples->importer->assembler, zone);
    }
}

/* False if the sample's frame is not known. */
static bool take_sample(lp_samples *samples, lapse_id thread, int64_t time, uint64_t innermost) {
    lapse_id sites[LAPSE_MAX_DEPTH]; /* innermost first */
    size_t count = 0;
    const stack_frame *frame = lp_records_find(&samples->frames, &innermost);
    while (frame && frame->site && count < LAPSE_MAX_DEPTH) {
        sites[count++] = frame->site;
        frame = frame->has_parent ? lp_records_find(&samples->frames, &frame->parent) : NULL;
    }
    size_t shared = 0;
    while (shared < LP_MIN(count, samples->depth) &&
           samples->open[shared].site == sites[count - 1 - shared])
        shared++;
    samples->cost += count + (count - shared) * COST_OF_A_ZONE;
    end_from_depth(samples, shared, time);
    for (; samples->depth < count; samples->depth++)
        samples->open[samples->depth] =
            (lp_imported_zone){.track = thread,
                               .site = sites[count - 1 - samples->depth],
                               .begin = time,
                               .order = samples->zone_count++,
                               .family = SAMPLE_FAMILY};
    return count > 0;
}

static lapse_stack_id stack_of(lp_samples *samples, const stack_frame *node) {
    lapse_location_id locations[LP_IMPORT_STACK_DEPTH];
    size_t count = 0;
    while (node && node->location && count < LP_IMPORT_STACK_DEPTH - 1) {
        locations[count++] = node->location;
        node = node->has_parent ? lp_records_find(&samples->frames, &node->parent) : NULL;
    }
    if (node && (node->location || !node->is_described))
        locations[count++] = lp_import_cut_location(samples->importer);
    samples->cost += count;
    return lp_encoder_stack(samples->importer->encoder, locations, count);
}

/* Gives out the sample that waits for its end, if there is one. */
static void end_profile_sample(lp_samples *samples, int64_t end) {
    lapse_event *sample = &samples->waiting;
    sample->number = (uint64_t)(end - sample->time);
    if (sample->track) {
        lp_import_property(samples->importer, sample->track, "sampling", "V8's profiler");
        lp_assembler_event(samples->importer->assembler, sample);
    }
    sample->track = 0;
}

/* False if the sample's node is not known. */
static bool take_profile_sample(lp_samples *samples, lapse_id thread, int64_t time, uint64_t id) {
    end_profile_sample(samples, time);
    stack_frame *node = lp_records_find(&samples->frames, &id);
    if (node && node->location) {
        node->stack = node->stack ? node->stack : stack_of(samples, node);
        samples->waiting = (lapse_event){
            .type = LAPSE_EVENT_SAMPLE, .time = time, .track = thread, .stack = node->stack};
    }
    lp_assembler_reach(samples->importer->assembler, time);
    return node && node->is_described;
}

static void end_thread(lp_samples *samples, int64_t time) {
    end_from_depth(samples, 0, time);
    end_profile_sample(samples, time);
}

void lp_samples_finish(lp_samples *samples, lp_thread_finder *find_thread, void *context) {
    if (!samples)
        return;
    lp_importer *importer = samples->importer;
    uint64_t drawn = 0, unknown = 0;
    uint64_t most_cost = lp_input_file_allowance(importer->source);
    lp_sort_record last = {0};
    profile owner = {0};
    int64_t last_end = 0; /* a thread's last sample lasts as long as the one before */
    for (const lp_sort_record *sample;
         !importer->failed && (sample = lp_sorter_next(samples->sorter)); last = *sample) {
        const bool is_of_profile = sample->group == OF_PROFILE,
                   same_thread =
                       owner.thread && sample->group == last.group && sample->major == last.major;
        if (!same_thread) {
            end_thread(samples, last_end);
            owner = is_of_profile
                        ? ((profile *)samples->profiles.all)[sample->major]
                        : (profile){.thread = sample->group ? sample->group
                                                            : find_thread(context, tid_of(sample))};
        }
        int64_t time = lp_clamp_time(owner.start + sample->minor);
        int64_t interval = same_thread ? lp_clamp_time(sample->minor - last.minor) : 0;
        last_end = lp_clamp_time(time + interval);
        if (owner.thread && (is_of_profile ? take_profile_sample : take_sample)(
                                samples, owner.thread, time, (uint64_t)sample->order))
            drawn += !is_of_profile;
        else
            unknown++;
        if (samples->cost > most_cost)
            lp_importer_fail(importer, "its samples stand for far more calls than a real file of "
                                       "its size has");
    }
    end_thread(samples, last_end);
    lp_importer_check(importer, lp_sorter_error(samples->sorter));
    lp_importer_warn(importer, "samples_as_zones", drawn,
                     "Samples are shown as zones on a lane, each lasting until the next.");
    lp_importer_warn(importer, "bad_event", unknown,
                     "Samples whose stack or profile is not in the file were left out.");
    lp_sorter_destroy(samples->sorter);
    lp_records_free(&samples->frames);
    lp_records_free(&samples->profiles);
    free(samples);
}
