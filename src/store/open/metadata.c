#include "store/open/metadata.h"

#include "store/damage.h"
#include "store/definitions.h"

/* Roughly, for the allowance. */
#define STACK_BYTES 32
#define LOCATION_BYTES 192

/* A file's highest count is its true one, and the files of a trace add up. */
static void take_warning(lapse_trace *trace, lp_trace_file *file, lapse_warning warning) {
    uint64_t *taken =
        lp_map_insert(&file->warning_counts, lp_warning_key(warning.kind, warning.text));
    if (taken && warning.count <= *taken)
        return;
    lapse_warning *sum = lp_warnings_entry(&trace->warnings, warning.kind, warning.text);
    if (!taken || !sum) {
        trace->out_of_memory = true;
        return;
    }
    sum->count += warning.count - *taken;
    *taken = warning.count;
}

/* Counts so many more bytes as taken by the file. False, with a warning, past its allowance. */
static bool allow(lapse_trace *trace, lp_trace_file *file, size_t bytes) {
    file->metadata_bytes += bytes;
    if (file->metadata_bytes <= lp_memory_allowance(file->file.size))
        return true;
    lp_report_limit(
        trace, "The names in this trace unpack to far more than its size, so some were left out.");
    return false;
}

/* The reading of one section, which stops when memory or the file's allowance runs out. */
typedef struct intake {
    lapse_trace *trace;
    lp_trace_file *file;
    lp_input records;
} intake;

static void spend(intake *taking, bool had_memory, size_t bytes) {
    taking->trace->out_of_memory |= !had_memory;
    if (!had_memory || !allow(taking->trace, taking->file, bytes))
        lp_input_fail(&taking->records);
}

static void take_locations(intake *taking) {
    lapse_trace *trace = taking->trace;
    lp_id_map *ids = &taking->file->stacks.locations;
    lp_location_record place = {0};
    for (lapse_location_id id = 0; lp_next_location(&taking->records, &id, &place);) {
        if (lp_map_id(ids, id))
            continue;
        const lapse_definition *module = lp_catalog_get(
            &trace->catalog, lp_require_definition(trace, taking->file, (lapse_id)place.module,
                                                   LAPSE_DEFINES_MODULE));
        place.module = module && module->kind == LAPSE_DEFINES_MODULE ? module->id : 0;
        lapse_location_id own = lp_add_location(trace, place);
        spend(taking, own && lp_id_map_set(ids, id, own), LOCATION_BYTES);
    }
}

static void take_stacks(intake *taking) {
    lp_file_stacks *ids = &taking->file->stacks;
    lapse_stack stack = {0};
    for (lapse_stack_id id = 0; lp_next_stack(&taking->records, &id, &stack);) {
        if (lp_map_id(&ids->stacks, id))
            continue;
        stack.caller = lp_map_id(&ids->stacks, stack.caller);
        stack.location = lp_map_id(&ids->locations, stack.location);
        if (!stack.location)
            stack.location = lp_add_location(taking->trace, (lp_location_record){0});
        lapse_stack_id own = lp_add_stack(&taking->trace->stacks, stack);
        spend(taking, own && lp_id_map_set(&ids->stacks, id, own), STACK_BYTES);
    }
}

static void take_symbols(intake *taking) {
    lapse_location_id id;
    lp_symbol_list list;
    for (size_t left = taking->records.left; lp_next_symbols(&taking->records, &id, &list);
         left = taking->records.left) {
        id = lp_map_id(&taking->file->stacks.locations, id);
        spend(taking, lp_store_set_symbols(taking->trace, id, &list),
              left - taking->records.left + list.count * sizeof(lapse_symbol));
    }
}

static bool take_stack_sections(lp_workspace *work, lp_trace_file *file, const uint8_t *block) {
    static const struct {
        lp_section section;
        void (*take)(intake *taking);
    } parts[] = {{LP_SECTION_LOCATIONS, take_locations},
                 {LP_SECTION_STACKS, take_stacks},
                 {LP_SECTION_SYMBOLS, take_symbols}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        intake taking = {work->trace, file,
                         lp_unpack_section(&work->unpacker.sections, block, parts[i].section,
                                           LP_MAX_BLOCK_SIZE, &work->unpacker.column)};
        parts[i].take(&taking);
        if (taking.records.failed)
            return false;
    }
    return true;
}

bool lp_take_metadata(lp_workspace *work, lp_trace_file *file, const uint8_t *block) {
    lp_input records = lp_unpack_section(&work->unpacker.sections, block, LP_SECTION_RECORDS,
                                         LP_MAX_BLOCK_SIZE, &work->unpacker.column);
    bool has_warnings = lp_block_read_header(block).type == LP_TYPE_WARNINGS;
    while (records.left) {
        size_t left = records.left;
        if (has_warnings) {
            lapse_warning warning = lp_get_warning(&records);
            if (!records.failed)
                take_warning(work->trace, file, warning);
        } else {
            lapse_definition definition = lp_get_definition(&records);
            if (definition.id)
                lp_take_definition(work->trace, file, definition);
        }
        if (!allow(work->trace, file, left - records.left + sizeof(lapse_definition)))
            return false;
    }
    return !records.failed && (has_warnings || take_stack_sections(work, file, block));
}
