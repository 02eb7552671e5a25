/* Which module lies where in one process, as seen from outside, and so what its addresses mean.
 * The process need not have a client. A module enters the trace when a stack first passes through.
 */
#ifndef LAPSE_CAPTURE_SAMPLING_CODE_MAP_H
#define LAPSE_CAPTURE_SAMPLING_CODE_MAP_H

#include "../../format/encoder.h"
#include "code_files.h"

typedef struct lp_code_map lp_code_map;

/* Both give null if memory runs out. The copy is for a forked child. */
lp_code_map *lp_code_map_create(lp_code_files *files, lp_encoder *encoder, lapse_id process,
                                uint32_t os_id);
lp_code_map *lp_code_map_copy(const lp_code_map *map, lapse_id process, uint32_t os_id);
/* For a process that has replaced its program. These two accept null. */
void lp_code_map_clear(lp_code_map *map);
void lp_code_map_destroy(lp_code_map *map);

/* An executable mapping, of a file or not, which replaces whatever it overlaps. `thread_id` is any
 * of the process's. */
void lp_code_map_add_file(lp_code_map *map, int64_t time, uint32_t thread_id,
                          const lp_os_code_mapping *mapping);
/* All that the process has now. Mappings that have not changed cost little. */
void lp_code_map_add_process(lp_code_map *map, int64_t time, uint32_t thread_id);

/* Whether a module lies there, or generated code that has a name. */
bool lp_code_map_has(const lp_code_map *map, uint64_t address);
/* Whether the function there is one in which threads begin. */
bool lp_code_map_is_outermost(lp_code_map *map, uint64_t address);

/* 0 if memory runs out. */
lapse_location_id lp_code_map_locate(lp_code_map *map, int64_t time, uint64_t address);
/* Finds a stack's addresses by the modules' unwind tables, and returns how many. */
size_t lp_code_map_unwind(lp_code_map *map, const lp_thread_copy *thread, uint64_t *addresses,
                          size_t most);

/* Defines a module, and records that the process has it. 0 if memory runs out. */
lapse_id lp_define_module(lp_encoder *encoder, lapse_id process, int64_t time,
                          const lp_os_module *module);

#endif
