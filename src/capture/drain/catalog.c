/* Bringing a pool's definitions into the trace, each at its first use, and keeping up with the few
 * things about them that can change. */
#include "../sampling/code_map.h"
#include "../sampling/sampler.h"
#include "source.h"

#include <inttypes.h>
#include <stdio.h>

lapse_definition lp_plain_definition(lapse_definition_kind kind, lapse_id parent,
                                     const char *name) {
    lapse_definition definition = {0, kind, parent, 0, name, "", "", 0, 0, 0};
    return definition;
}

lapse_id lp_define_or_replace(lp_encoder *encoder, const lapse_definition *definition) {
    if (!definition->id)
        return lp_encoder_define(encoder, definition);
    lp_encoder_redefine(encoder, definition);
    return definition->id;
}

static lapse_id define_property(lp_encoder *encoder, lapse_id process, const char *name,
                                const char *value) {
    lapse_definition property = lp_plain_definition(LAPSE_DEFINES_PROPERTY, process, name);
    property.detail = value;
    return lp_encoder_define(encoder, &property);
}

static void define_number(lp_encoder *encoder, lapse_id process, const char *name, int64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    define_property(encoder, process, name, text);
}

static lapse_id add_property(lp_source *source, const char *name, const char *value) {
    return define_property(source->drain->encoder, lp_source_process(source), name, value);
}

static void add_number(lp_source *source, const char *name, int64_t value) {
    define_number(source->drain->encoder, lp_source_process(source), name, value);
}

/* The smallest step that the clock was seen to take. Here, in place of the program's start, the few
 * microseconds delay nobody. */
static void measure_clock(lp_source *source) {
    enum {
        READINGS = 500,
        TRIES = 4
    };
    uint64_t step = 0;
    bool repeats = false;
    double ns_per_tick = 0;
    for (int attempt = 0; attempt < TRIES && source->pool->clock != LP_CLOCK_MANUAL; attempt++) {
        lp_clock_pair before, after;
        lp_pool_pair_clocks(source->pool, &before.ticks, &before.ns);
        uint64_t last = lp_pool_ticks(source->pool);
        for (int i = 0; i < READINGS; i++) {
            uint64_t ticks = lp_pool_ticks(source->pool);
            /* Some counters add one to a repeated value, only to keep readings distinct. */
            repeats = repeats || ticks == last;
            if (ticks > last + !repeats && (!step || ticks - last < step))
                step = ticks - last;
            last = ticks;
        }
        lp_pool_pair_clocks(source->pool, &after.ticks, &after.ns);
        if (after.ticks > before.ticks)
            ns_per_tick = (double)(after.ns - before.ns) / (double)(after.ticks - before.ticks);
    }
    add_number(source, "timer_resolution_ns",
               LP_MAX((int64_t)((double)step * ns_per_tick + 0.5), 1));
    if (source->pool->clock == LP_CLOCK_MANUAL)
        add_number(source, "zone_cost_ns", 0);
}

/* The first run has cold caches, and any may be interrupted, so the quickest counts. */
void lp_source_time_cost_zone(lp_source *source, int64_t time) {
    uint32_t earlier = source->cost_zones++;
    if (earlier % LP_COST_RUN)
        return;
    int64_t run_ns = LP_MAX(time - source->cost_run_began, 0);
    source->quickest_cost_run = earlier ? LP_MIN(source->quickest_cost_run, run_ns) : INT64_MAX;
    source->cost_run_began = time;
    if (source->cost_zones == LP_COST_ZONES)
        add_number(source, "zone_cost_ns",
                   (source->quickest_cost_run + LP_COST_RUN / 2) / LP_COST_RUN);
}

/* The pair that was read most nearly at once. */
static int64_t clock_zero_unix_ns(void) {
    int64_t zero = 0, best = INT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        int64_t before = lp_os_monotonic_ns(), date = lp_os_unix_ns();
        int64_t spread = lp_os_monotonic_ns() - before;
        if (spread < best)
            zero = date - before - spread / 2;
        best = LP_MIN(best, spread);
    }
    return zero;
}

/* Every rank runs the same program, so the rank is part of the name. */
void lp_define_rank(lp_encoder *encoder, lapse_id id, int32_t rank) {
    const lapse_definition *known = lp_encoder_definition(encoder, id);
    if (rank < 0 || !known || ((known->flags & LAPSE_PROCESS_HAS_RANK) && known->line == rank))
        return;
    lapse_definition process = *known;
    char name[300];
    int program = (int)strlen(known->name);
    if (known->flags & LAPSE_PROCESS_HAS_RANK)
        program -= snprintf(NULL, 0, " rank %d", (int)known->line);
    snprintf(name, sizeof name, "%.*s rank %d", LP_MIN(program, 256), known->name, (int)rank);
    process.name = name;
    process.flags |= LAPSE_PROCESS_HAS_RANK;
    process.line = rank;
    lp_encoder_redefine(encoder, &process);
}

static void update_rank(lp_source *source) {
    lp_define_rank(source->drain->encoder, source->process, LP_PEEK(&source->pool->settings.rank));
}

void lp_define_facts(lp_encoder *encoder, lapse_id process, const lp_os_facts *facts,
                     lp_clock clock, int64_t start_unix_ns) {
    define_property(encoder, process, "host", facts->host);
    define_property(encoder, process, "command_line", facts->command_line);
    define_property(encoder, process, "processor", facts->processor);
    define_property(encoder, process, "clock",
                    clock == LP_CLOCK_COUNTER  ? "counter"
                    : clock == LP_CLOCK_MANUAL ? "manual"
                                               : "monotonic");
    define_number(encoder, process, "start_unix_ns", start_unix_ns);
    if (clock != LP_CLOCK_MANUAL)
        define_number(encoder, process, "clock_zero_unix_ns", clock_zero_unix_ns());
}

lapse_id lp_source_process(lp_source *source) {
    if (source->process)
        return source->process;
    const lp_pool *pool = source->pool;
    lp_os_facts facts = pool->facts;
    facts.executable[sizeof facts.executable - 1] =
        facts.command_line[sizeof facts.command_line - 1] = '\0';
    facts.host[sizeof facts.host - 1] = facts.processor[sizeof facts.processor - 1] = '\0';
    const char *slash = strrchr(facts.executable, '/');
    lapse_definition process =
        lp_plain_definition(LAPSE_DEFINES_PROCESS, 0, slash ? slash + 1 : facts.executable);
    process.file = facts.executable;
    process.number = pool->process_id;
    lp_sampler_share_process(source, &process);
    source->process = lp_define_or_replace(source->drain->encoder, &process);
    if (!source->process)
        return 0;
    update_rank(source);
    lp_define_facts(source->drain->encoder, source->process, &facts, pool->clock,
                    pool->start_unix_ns);
    measure_clock(source);
    if (pool->was_forked) {
        lapse_event attach = lp_plain_event(LAPSE_EVENT_ATTACH, source->process, source->start_ns);
        lp_encoder_event(source->drain->encoder, &attach);
    }
    return source->process;
}

static lapse_definition describe_record(lp_source *source, const lp_record *record,
                                        lapse_definition_kind kind) {
    lapse_definition definition = lp_plain_definition(
        kind, kind == LAPSE_DEFINES_SITE ? 0 : lp_source_process(source), lp_record_name(record));
    definition.detail = lp_record_detail(record);
    definition.file = lp_record_file(record);
    definition.line = (int32_t)record->site.line;
    definition.color = record->site.color & 0xffffff;
    definition.flags = record->site.flags;
    return definition;
}

static lapse_definition describe_plot(lp_source *source, const lp_record *record, lp_import *plot) {
    lapse_definition definition = describe_record(source, record, LAPSE_DEFINES_PLOT);
    uint64_t look = plot->state.plot_look = LP_PEEK(&record->state.plot_look);
    definition.color = (uint32_t)look;
    definition.number = (int64_t)(look >> 32 & 0xff);
    definition.flags = (uint32_t)(look >> 40);
    return definition;
}

static lapse_id define_module_record(lp_source *source, const lp_record *record) {
    lp_os_module module;
    module.bias = (uint64_t)record->site.color << 32 | record->site.line;
    module.modified_ns = LP_PEEK(&record->state.modified_ns);
    snprintf(module.build_id, sizeof module.build_id, "%s", lp_record_detail(record));
    snprintf(module.path, sizeof module.path, "%s", lp_record_file(record));
    return lp_define_module(source->drain->encoder, lp_source_process(source), source->now,
                            &module);
}

static lapse_id define_record(lp_source *source, lapse_id id, const lp_record *record) {
    lp_import *import = &source->imports[id];
    lapse_definition definition;
    switch (import->kind) {
    case LP_RECORD_ABOUT:
        return add_property(source, *lp_record_detail(record) ? lp_record_detail(record) : "about",
                            lp_record_name(record));
    case LP_RECORD_MODULE:
        return define_module_record(source, record);
    case LP_RECORD_FIBER:
        definition = describe_record(source, record, LAPSE_DEFINES_FIBER);
        import->state.fiber.time = INT64_MIN;
        break;
    case LP_RECORD_PLOT:
        definition = describe_plot(source, record, import);
        break;
    case LP_RECORD_FRAME_SET:
        definition = describe_record(source, record, LAPSE_DEFINES_FRAME_SET);
        break;
    case LP_RECORD_LOCK:
        definition = describe_record(source, record, LAPSE_DEFINES_LOCK);
        break;
    case LP_RECORD_MEMORY_POOL:
        definition = describe_record(source, record, LAPSE_DEFINES_MEMORY_POOL);
        break;
    default:
        definition = describe_record(source, record, LAPSE_DEFINES_SITE);
        break;
    }
    return lp_encoder_define(source->drain->encoder, &definition);
}

static bool make_room_for_id(lp_source *source, lapse_id id) {
    size_t before = source->id_capacity;
    if (id < before)
        return true;
    size_t capacity = before;
    if (!LP_RESERVE(source->ids, capacity, (size_t)id + 1) ||
        !LP_RESERVE(source->imports, source->import_capacity, capacity))
        return false;
    memset(source->ids + before, 0, (capacity - before) * sizeof *source->ids);
    memset(source->imports + before, 0, (capacity - before) * sizeof *source->imports);
    source->id_capacity = capacity;
    return true;
}

lapse_id lp_source_import(lp_source *source, lapse_id id, lp_record_kind kind) {
    if (id < source->id_capacity && source->ids[id])
        return source->imports[id].kind == kind ? source->ids[id] : 0;
    const lp_record *record = lp_pool_record(source->pool, id, kind);
    if (!record || !make_room_for_id(source, id))
        return 0;
    source->imports[id].kind = kind;
    source->ids[id] = define_record(source, id, record);
    return source->ids[id];
}

lapse_id lp_source_site(lp_source *source, lapse_id id) {
    lapse_id site = lp_source_import(source, id, LP_RECORD_SITE);
    return site ? site : lp_source_import(source, LP_OVERFLOW_SITE, LP_RECORD_SITE);
}

static void update_plot(lp_source *source, lapse_id id) {
    if (id >= source->id_capacity || !source->ids[id] || source->imports[id].kind != LP_RECORD_PLOT)
        return;
    const lp_record *record = lp_pool_record(source->pool, id, LP_RECORD_PLOT);
    if (!record || LP_PEEK(&record->state.plot_look) == source->imports[id].state.plot_look)
        return;
    lapse_definition definition = describe_plot(source, record, &source->imports[id]);
    definition.id = source->ids[id];
    lp_encoder_redefine(source->drain->encoder, &definition);
}

/* False if the record is no warning. */
static bool update_warning(lp_source *source, lapse_id id) {
    lp_record *warning = lp_pool_record(source->pool, id, LP_RECORD_WARNING);
    uint64_t count = warning ? LP_LOAD(&warning->state.warning.count) : 0;
    if (warning && count > LP_PEEK(&warning->state.warning.reported)) {
        lp_encoder_warn(source->drain->encoder, lp_record_detail(warning), lp_record_name(warning),
                        count - warning->state.warning.reported);
        LP_POKE(&warning->state.warning.reported, count);
    }
    return warning != NULL;
}

/* The list runs from the newest, and texts about the program should keep their order. */
static void update_all_records(lp_source *source) {
    lp_pool *pool = source->pool;
    lapse_id id = LP_LOAD(&pool->first_metadata), oldest_new = UINT32_MAX, newest_new = 0;
    for (uint32_t seen = 0; id && seen < LP_MAX_RECORDS; seen++) {
        bool is_warning = update_warning(source, id);
        if (!is_warning && (id >= source->id_capacity || !source->ids[id])) {
            oldest_new = LP_MIN(oldest_new, id);
            newest_new = LP_MAX(newest_new, id);
        }
        const lp_record *record =
            lp_pool_record(pool, id, is_warning ? LP_RECORD_WARNING : LP_RECORD_ABOUT);
        id = record ? record->next_metadata : 0;
    }
    for (id = oldest_new; id <= newest_new && id < LP_MAX_RECORDS; id++)
        lp_source_import(source, id, LP_RECORD_ABOUT);
    for (id = 1; id < source->id_capacity; id++)
        update_plot(source, id);
}

/* False if the log lacks a change: it has been written over, or is only now being written. */
static bool follow_changes(lp_source *source, uint32_t changes) {
    for (uint32_t change = source->record_changes; change != changes; change++) {
        uint64_t logged = LP_PEEK(&source->pool->change_log[change % LP_CHANGE_LOG]);
        if (logged >> 32 != (uint32_t)(change + 1))
            return false;
        update_plot(source, (lapse_id)logged);
        update_warning(source, (lapse_id)logged);
        lp_source_import(source, (lapse_id)logged, LP_RECORD_ABOUT);
    }
    return true;
}

/* Records that stay as they are cost nothing here, however many there are. */
void lp_source_update_catalog(lp_source *source) {
    update_rank(source);
    /* Pairs with the add in lp_pool_note_change. */
    uint32_t changes = LP_LOAD(&source->pool->record_changes);
    if (!source->has_seen_all_records || !follow_changes(source, changes))
        update_all_records(source);
    source->has_seen_all_records = true;
    source->record_changes = changes;
}

void lp_reader_describe(lp_reader *reader) {
    const lp_thread_slot *thread = reader->thread;
    lapse_id name = LP_ACQUIRE(&thread->name); /* pairs with the release in lapse_thread_name */
    int32_t group = LP_PEEK(&thread->group);
    lp_reader_follow_system_name(reader);
    if (reader->own_track && name == reader->name && group == reader->group &&
        !reader->system_name_is_new)
        return;
    reader->system_name_is_new = false;
    reader->name = name;
    reader->group = group;
    const lp_record *named = lp_pool_record(reader->source->pool, name, LP_RECORD_THREAD_NAME);
    lapse_definition definition =
        lp_plain_definition(LAPSE_DEFINES_THREAD, lp_source_process(reader->source),
                            named ? lp_record_name(named) : reader->system_name);
    definition.flags = thread->is_main ? LAPSE_THREAD_IS_MAIN : 0;
    definition.line = group;
    definition.number = LP_PEEK(&thread->os_id);
    definition.id = reader->own_track ? reader->own_track->id : 0;
    lp_sampler_share_thread(reader->source, &definition);
    if (reader->own_track) {
        lp_encoder_redefine(reader->own_track->encoder, &definition);
        return;
    }
    reader->track = reader->own_track = lp_track_create(reader->source, &definition);
    if (reader->track)
        reader->track->owner = lp_thread_owner(reader->slot);
}
