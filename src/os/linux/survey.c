/* Looking at running processes through /proc. The formats are those of proc(5).
 *
 * The timer's agent has descriptors of its own. ThreadSanitizer would take them for the program's,
 * so files are opened, read and closed by plain system calls. */
#include "survey.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_process_file(uint32_t process, const char *name) {
    char path[96];
    snprintf(path, sizeof path, "/proc/%u/%s", (unsigned)lp_linux_number_in_proc(process), name);
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

bool lp_linux_each_thread(uint32_t process, lp_thread_visitor *visit, void *context) {
    LP_KEEP_ERRNO;
    int folder = open_process_file(process, "task");
    bool is_foreign = lp_linux_proc_is_foreign();
    uint64_t entries[512] = {0};
    for (long size;
         folder >= 0 && (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (long at = 0; at < size;) {
            const char *entry = (const char *)entries + at;
            unsigned short length;
            memcpy(&length, entry + offsetof(struct dirent64, d_reclen), sizeof length);
            uint32_t thread =
                (uint32_t)strtoul(entry + offsetof(struct dirent64, d_name), NULL, 10);
            thread = thread && is_foreign ? lp_linux_id_of_listed_thread(thread) : thread;
            if (thread)
                visit(context, process, thread);
            at += length;
        }
    if (folder >= 0)
        syscall(SYS_close, folder);
    return folder >= 0;
}

size_t lp_linux_read_proc_file(const char *path, char *text, size_t capacity) {
    LP_KEEP_ERRNO;
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long size = file < 0 ? 0 : syscall(SYS_read, file, text, capacity - 1);
    if (file >= 0)
        syscall(SYS_close, file);
    text[size < 0 ? 0 : size] = '\0';
    return size < 0 ? 0 : (size_t)size;
}

/* Any thread has a folder of its own in /proc, though only those of processes are listed. Some of
 * the files there are for the whole process, unlike those in its `task`. */
size_t lp_linux_read_thread_file(uint32_t thread, const char *name, char *text, size_t capacity) {
    unsigned number = lp_linux_number_in_proc(thread);
    char path[96];
    snprintf(path, sizeof path, "/proc/%u/task/%u/%s", number, number, name);
    return lp_linux_read_proc_file(path, text, capacity);
}

void lp_os_name_of(uint32_t thread, char *name, size_t capacity) {
    LP_KEEP_ERRNO;
    if (capacity >= LP_THREAD_NAME_SIZE && thread == (uint32_t)syscall(SYS_gettid) &&
        prctl(PR_GET_NAME, name) == 0)
        return;
    size_t size = lp_linux_read_thread_file(thread, "comm", name, capacity);
    if (size && name[size - 1] == '\n')
        name[size - 1] = '\0';
}

bool lp_linux_leave_programs_descriptors(void) {
    struct rlimit limit;
#ifdef SYS_close_range
    const unsigned after_unsharing = 2;
    if (syscall(SYS_close_range, 0u, ~0u, after_unsharing) == 0)
        return true;
#endif
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur > 1 << 20 ||
        unshare(CLONE_FILES) != 0)
        return false;
    for (rlim_t descriptor = 0; descriptor < limit.rlim_cur; descriptor++)
        syscall(SYS_close, descriptor);
    return true;
}

/* Threads inherit their names, so in the lapse program itself that name says nothing. */
bool lp_linux_is_profilers_thread(uint32_t process, uint32_t thread, const char *name) {
    char process_name[LP_THREAD_NAME_SIZE + 1];
    if (thread == process || strcmp(name, "lapse") != 0)
        return strcmp(name, LP_TIMER_THREAD_NAME) == 0;
    lp_os_name_of(process, process_name, sizeof process_name);
    return strcmp(process_name, name) != 0;
}

typedef struct lp_survey {
    const lp_sampler_record_sink *sink;
    int64_t time;
} lp_survey;

static void survey_thread(void *context, uint32_t process, uint32_t thread) {
    const lp_survey *survey = (const lp_survey *)context;
    char name[LP_THREAD_NAME_SIZE + 1];
    lp_os_name_of(thread, name, sizeof name);
    lp_sampler_record record = lp_new_sampler_record(LP_SAW_NAME, process, thread, survey->time);
    record.bytes = name;
    record.size = strlen(name) + 1;
    if (!lp_linux_is_profilers_thread(process, thread, name))
        survey->sink->take(survey->sink->context, &record);
}

void lp_os_survey_threads(uint32_t process, int64_t time, const lp_sampler_record_sink *sink) {
    lp_survey survey = {sink, time};
    lp_linux_each_thread(process, survey_thread, &survey);
}

/* The time is taken first, so that any switch that the reading misses comes later. */
static void survey_state(void *context, uint32_t process, uint32_t thread) {
    const int state_field = 3, core_field = 39;
    const lp_survey *survey = (const lp_survey *)context;
    int64_t time = lp_os_monotonic_ns();
    char text[1024];
    lp_linux_read_thread_file(thread, "stat", text, sizeof text);
    const char *field = strrchr(text, ')'); /* the name before it may hold anything */
    if (!field || !field[1] || strchr("ZX", field[2]))
        return;
    lp_sampler_record record = lp_new_sampler_record(
        field[2] == 'R' ? LP_SAW_SWITCH_IN : LP_SAW_SWITCH_OUT, process, thread, time);
    for (int number = state_field; field && number <= core_field; number++)
        field = strchr(field + 1, ' ');
    record.core = field ? (uint32_t)strtoul(field, NULL, 10) : 0;
    survey->sink->take(survey->sink->context, &record);
}

void lp_os_survey_states(uint32_t process, const lp_sampler_record_sink *sink) {
    lp_survey survey = {sink, 0};
    lp_linux_each_thread(process, survey_state, &survey);
}

/* The file is a list of numbers, each followed by a space. */
static void survey_children_of_thread(void *context, uint32_t process, uint32_t thread) {
    const lp_survey *survey = (const lp_survey *)context;
    char name[48], text[512];
    snprintf(name, sizeof name, "task/%u/children", (unsigned)lp_linux_number_in_proc(thread));
    int file = open_process_file(process, name);
    uint32_t child = 0;
    for (long size; file >= 0 && (size = syscall(SYS_read, file, text, sizeof text)) > 0;)
        for (long i = 0; i < size; i++) {
            if (text[i] == ' ' && lp_linux_proc_is_foreign())
                child = lp_linux_id_of_listed_thread(child);
            lp_sampler_record birth =
                lp_new_sampler_record(LP_SAW_BIRTH, child, child, survey->time);
            birth.other_process = process;
            birth.other_thread = thread;
            if (text[i] == ' ' && child)
                survey->sink->take(survey->sink->context, &birth);
            child = text[i] == ' ' ? 0 : child * 10 + (uint32_t)(text[i] - '0');
        }
    if (file >= 0)
        syscall(SYS_close, file);
}

void lp_os_survey_children(uint32_t process, int64_t time, const lp_sampler_record_sink *sink) {
    lp_survey survey = {sink, time};
    lp_linux_each_thread(process, survey_children_of_thread, &survey);
}

void lp_os_command_line_of(uint32_t process, char command_line[LP_PATH_SIZE]) {
    size_t size = lp_linux_read_thread_file(process, "cmdline", command_line, LP_PATH_SIZE);
    for (size_t i = 0; i + 1 < size; i++)
        if (!command_line[i])
            command_line[i] = ' ';
}

void lp_os_executable_of(uint32_t process, char executable[LP_PATH_SIZE]) {
    LP_KEEP_ERRNO;
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/exe", (unsigned)lp_linux_number_in_proc(process));
    ssize_t size = readlink(path, executable, LP_PATH_SIZE - 1);
    executable[size < 0 ? 0 : size] = '\0';
}

/* One that waits to be reaped has a single thread left, which is a zombie. */
bool lp_os_process_has_ended(uint32_t process) {
    char status[2048];
    return !lp_linux_read_thread_file(process, "status", status, sizeof status) ||
           (strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n"));
}

bool lp_os_process_is_stopped(uint32_t process) {
    char stat[64];
    lp_linux_read_thread_file(process, "stat", stat, sizeof stat);
    const char *after_name = strrchr(stat, ')');
    return after_name && (strncmp(after_name, ") T", 3) == 0 || strncmp(after_name, ") t", 3) == 0);
}

bool lp_os_thread_has_ended(uint32_t thread_id) {
    LP_KEEP_ERRNO;
    return syscall(SYS_tgkill, getpid(), thread_id, 0) != 0 && errno == ESRCH;
}

uint32_t lp_os_current_core(void) {
    LP_KEEP_ERRNO;
    int core = sched_getcpu();
    return core < 0 ? 0 : (uint32_t)core;
}
