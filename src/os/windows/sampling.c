/* Windows has neither samples nor context switches here. Zones can still record their cores. */
#include "../waits.h"
#include "windows.h"

#include <stdio.h>

uint32_t lp_os_current_core(void) {
    PROCESSOR_NUMBER core;
    GetCurrentProcessorNumberEx(&core);
    return core.Group * 64u + core.Number;
}

void lp_os_survey_threads(uint32_t process, int64_t time, const lp_sampler_record_sink *sink) {
    (void)process, (void)time, (void)sink;
}

void lp_os_survey_states(uint32_t process, const lp_sampler_record_sink *sink) {
    (void)process, (void)sink;
}

void lp_os_survey_children(uint32_t process, int64_t time, const lp_sampler_record_sink *sink) {
    (void)process, (void)time, (void)sink;
}

void lp_os_command_line_of(uint32_t process, char command_line[LP_PATH_SIZE]) {
    (void)process;
    command_line[0] = '\0';
}

void lp_os_executable_of(uint32_t process, char executable[LP_PATH_SIZE]) {
    (void)process;
    executable[0] = '\0';
}

bool lp_os_process_has_ended(uint32_t process) {
    return process != lp_os_process_id();
}

bool lp_os_process_is_stopped(uint32_t process) {
    (void)process;
    return false;
}

uint32_t lp_os_inner_id(uint32_t thread) {
    return thread;
}

int lp_os_perf_create(lp_os_perf **created, const lp_sampling_plan *plan) {
    (void)created, (void)plan;
    return ENOSYS;
}

int lp_os_perf_try(const lp_sampling_plan *plan) {
    (void)plan;
    return ENOSYS;
}

int lp_os_perf_watch(lp_os_perf *perf, uint32_t process, bool from_next_program) {
    (void)perf, (void)process, (void)from_next_program;
    return ENOSYS;
}

bool lp_os_perf_sees_others(const lp_os_perf *perf) {
    (void)perf;
    return false;
}

bool lp_os_perf_sees_kernel(const lp_os_perf *perf) {
    (void)perf;
    return false;
}

const char *lp_os_perf_why_no_wake_ups(const lp_os_perf *perf) {
    (void)perf;
    return "";
}

uint32_t lp_os_perf_copy_size(const lp_os_perf *perf) {
    (void)perf;
    return 0;
}

bool lp_os_perf_read(lp_os_perf *perf, const lp_sampler_record_sink *sink) {
    (void)perf, (void)sink;
    return false;
}

void lp_os_perf_close(lp_os_perf *perf, const lp_sampler_record_sink *sink) {
    (void)perf, (void)sink;
}

void lp_os_perf_abandon(lp_os_perf *perf) {
    (void)perf;
}

void lp_os_explain_perf_failure(int error, char *text, size_t capacity) {
    (void)error;
    snprintf(text, capacity, "Lapse has them only on Linux");
}

int lp_os_timer_create(lp_os_timer **timer, bool serves_others,
                       char address[LP_TIMER_ADDRESS_SIZE]) {
    (void)timer, (void)serves_others;
    address[0] = '\0';
    return ENOSYS;
}

void lp_os_timer_follow(lp_os_timer *timer, const lp_sampling_plan *plan) {
    (void)timer, (void)plan;
}

void lp_os_timer_read(lp_os_timer *timer, const lp_sampler_record_sink *sink) {
    (void)timer, (void)sink;
}

void lp_os_timer_close(lp_os_timer *timer) {
    (void)timer;
}

int lp_os_start_timer_agent(const char *address) {
    (void)address;
    return ENOSYS;
}

void lp_os_list_kernel_functions(lp_kernel_function_visitor *visit, void *context) {
    (void)visit, (void)context;
}

int lp_os_wait_watcher_start(lp_os_wait_watcher **started, const uint32_t *processes, size_t count,
                             bool follows_children, bool from_next_program) {
    (void)started, (void)processes, (void)count, (void)follows_children, (void)from_next_program;
    return ENOSYS;
}

bool lp_os_wait_watcher_read(lp_os_wait_watcher *watcher, const lp_sampler_record_sink *sink) {
    (void)watcher, (void)sink;
    return false;
}

void lp_os_wait_watcher_stop(lp_os_wait_watcher *watcher) {
    (void)watcher;
}

const char *lp_os_explain_refused_look(void) {
    return "";
}
