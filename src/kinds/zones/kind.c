/* Zones: nested spans of a thread's time, each from a site in the source. */
#include "query/kind.h"
#include "query/table.h"

extern const struct lp_command lp_stats_command;
lp_export_mapping lp_zones_export;

extern const lp_table lp_zones_tables[];

const lp_kind lp_zones_kind = {
    .warnings = " misnested ended_twice wrong_thread stray_note too_deep backwards_zone "
                "kept_zone kept_name too_many_spans too_many_lanes too_many_names "
                "too_many_sections unmatched_end overlapping samples_as_zones "
                "lua_end_without_begin gpu_not_recorded openmp_not_recorded ",
    .command = &lp_stats_command,
    .export_items = lp_zones_export,
    .tables = lp_zones_tables,
};
