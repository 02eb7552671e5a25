/* The ids of processes and threads that are in a PID namespace below the recorder's.
 *
 * Pools and the timer give inner ids, but the sampler goes by outer ones, which perf events give
 * and which no two namespaces share. A process's comes from its socket. A thread's comes from its
 * announcement, or from a survey while it lives. */
#include "sampled.h"

/* Above the system's: for a thread that was gone before it could be asked. */
#define LP_MADE_UP_IDS 0x40000000u

static uint64_t key_of_inner_id(uint32_t process, uint32_t inner) {
    return (uint64_t)process << 32 | inner;
}

void lp_sampler_place_source(lp_source *source, uint32_t process_id) {
    lp_sampler *sampler = source->drain->sampler;
    uint64_t *outer = process_id && process_id != source->pool->process_id
                          ? lp_map_insert(&sampler->outer_processes, (uintptr_t)source)
                          : NULL;
    if (outer)
        *outer = process_id;
    uint64_t root;
    lp_code_files_find_root(&sampler->files, process_id, &root);
}

uint32_t lp_outer_process_id(const lp_source *source) {
    const uint64_t *outer =
        lp_map_find(&source->drain->sampler->outer_processes, (uintptr_t)source);
    return outer ? (uint32_t)*outer : source->pool->process_id;
}

void lp_note_inner_id(lp_sampler *sampler, uint32_t process, uint32_t thread, uint32_t inner) {
    lp_forget_inner_id(sampler, thread);
    uint64_t *key = lp_map_insert(&sampler->inner_ids, thread);
    uint64_t *outer =
        key ? lp_map_insert(&sampler->outer_threads, key_of_inner_id(process, inner)) : NULL;
    if (!outer)
        return;
    *key = key_of_inner_id(process, inner);
    *outer = thread;
}

void lp_forget_inner_id(lp_sampler *sampler, uint32_t thread) {
    const uint64_t *key = lp_map_find(&sampler->inner_ids, thread);
    const uint64_t *outer = key ? lp_map_find(&sampler->outer_threads, *key) : NULL;
    if (outer && *outer == thread)
        lp_map_remove(&sampler->outer_threads, *key);
    lp_map_remove(&sampler->inner_ids, thread);
}

uint32_t lp_known_outer_id(const lp_sampler *sampler, uint32_t process, uint32_t inner) {
    const uint64_t *outer = lp_map_find(&sampler->outer_threads, key_of_inner_id(process, inner));
    return outer ? (uint32_t)*outer : 0;
}

static uint32_t inner_id_of(lp_sampler *sampler, uint32_t process, uint32_t thread) {
    const uint64_t *key = lp_map_find(&sampler->inner_ids, thread);
    uint32_t inner = key ? (uint32_t)*key : lp_os_inner_id(thread);
    if (inner && !key)
        lp_note_inner_id(sampler, process, thread, inner);
    return inner;
}

static void ask_for_inner_id(void *sampler, const lp_sampler_record *named) {
    inner_id_of((lp_sampler *)sampler, named->process, named->thread);
}

uint32_t lp_surveyed_outer_id(lp_sampler *sampler, uint32_t process, uint32_t inner) {
    lp_sampler_record_sink sink = {ask_for_inner_id, sampler};
    if (!lp_known_outer_id(sampler, process, inner))
        lp_os_survey_threads(process, 0, &sink);
    return lp_known_outer_id(sampler, process, inner);
}

uint32_t lp_find_outer_id(lp_sampler *sampler, uint32_t process, uint32_t inner) {
    if (!lp_surveyed_outer_id(sampler, process, inner))
        lp_note_inner_id(sampler, process, LP_MADE_UP_IDS | sampler->made_up_ids++ % LP_MADE_UP_IDS,
                         inner);
    return lp_known_outer_id(sampler, process, inner);
}

uint32_t lp_known_id_of_pools_thread(const lp_source *source, uint32_t inner) {
    uint32_t process = lp_outer_process_id(source);
    if (process == source->pool->process_id || !inner)
        return inner;
    return inner == source->pool->process_id
               ? process
               : lp_known_outer_id(source->drain->sampler, process, inner);
}

uint32_t lp_id_of_pools_thread(const lp_source *source, uint32_t inner) {
    lp_sampler *sampler = source->drain->sampler;
    uint32_t known = lp_known_id_of_pools_thread(source, inner);
    if (known || !inner)
        return known;
    lp_read_sampler_records(sampler);
    return lp_find_outer_id(sampler, lp_outer_process_id(source), inner);
}

uint32_t lp_id_in_pool(const lp_source *source, uint32_t thread) {
    uint32_t process = lp_outer_process_id(source);
    if (process == source->pool->process_id)
        return thread;
    return thread == process ? source->pool->process_id
                             : inner_id_of(source->drain->sampler, process, thread);
}

uint32_t lp_shown_thread_id(const lp_sampler *sampler, uint32_t thread) {
    const uint64_t *key = thread & LP_MADE_UP_IDS ? lp_map_find(&sampler->inner_ids, thread) : NULL;
    return key ? (uint32_t)*key : thread;
}
