#include "process.h"

#include "../measuring.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SAMPLE_PERIOD_MS = 50,
    TIME_LIMIT_S = 600
};

/* The number after `field` in a file of /proc/PID; 0 if there is none, as when it has ended. */
static long read_field(long process, const char *file, const char *field) {
    char path[64], text[2048];
    snprintf(path, sizeof path, "/proc/%ld/%s", process, file);
    int fd = open(path, O_RDONLY);
    if (fd < 0)
        return 0;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *found = strstr(text, field);
    return found ? strtol(found + strlen(field), NULL, 10) : 0;
}

static double pss_bytes(long process) {
    return 1024.0 * (double)read_field(process, "smaps_rollup", "\nPss:");
}

/* 0 if it has none yet. */
static long find_child(pid_t parent) {
    long child = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && !child && (entry = readdir(processes));) {
        long process = strtol(entry->d_name, NULL, 10);
        if (read_field(process, "status", "\nPPid:") == parent)
            child = process;
    }
    if (processes)
        closedir(processes);
    return child;
}

static _Noreturn void become(const command *what, int output, int errors) {
    if (what->output_file) {
        fcntl(output, F_SETFD, 0); /* the pipe still tells when the command ends */
        output = open(what->output_file, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    }
    dup2(errors, STDERR_FILENO);
    alarm(TIME_LIMIT_S);
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0)
        execvp(what->arguments[0], (char *const *)what->arguments);
    perror(what->arguments[0]);
    _exit(127);
}

static void follow(const command *what, pid_t process, int output, outcome *result) {
    size_t used = 0;
    long child = 0;
    for (;;) {
        if (what->samples_memory) {
            child = child ? child : find_child(process);
            double bytes = pss_bytes(process) + pss_bytes(child);
            if (bytes > result->peak_summed_pss_bytes)
                result->peak_summed_pss_bytes = bytes;
            if (poll(&(struct pollfd){output, POLLIN, 0}, 1, SAMPLE_PERIOD_MS) == 0)
                continue;
        }
        char excess[4096];
        size_t room = sizeof result->output - 1 - used;
        ssize_t size =
            room ? read(output, result->output + used, room) : read(output, excess, sizeof excess);
        if (size <= 0)
            return;
        used += room ? (size_t)size : 0;
    }
}

/* Waits for its end. Its clock can be read until it is reaped. */
static double processor_seconds_at_end(pid_t process) {
    siginfo_t ending;
    if (waitid(P_PID, (id_t)process, &ending, WEXITED | WNOWAIT) != 0)
        return NAN;
    return (double)processor_ns(process) / 1e9;
}

static void report_failure(const command *what, int errors) {
    fprintf(stderr, "lapse_bench: this failed:");
    for (const char *const *argument = what->arguments; *argument; argument++)
        fprintf(stderr, " %s", *argument);
    char text[4096];
    ssize_t size = pread(errors, text, sizeof text, 0);
    fprintf(stderr, "\n%.*s", size > 0 ? (int)size : 0, text);
}

outcome run_command(const command *what) {
    int output[2];
    int errors = memfd_create("errors", MFD_CLOEXEC);
    int64_t start = now_ns();
    pid_t process = errors >= 0 && pipe2(output, O_CLOEXEC) == 0 ? fork() : -1;
    if (process < 0) {
        perror("lapse_bench: cannot start a process");
        exit(1);
    }
    if (process == 0)
        become(what, output[1], errors);

    outcome result = {0};
    close(output[1]);
    follow(what, process, output[0], &result);
    int status = -1;
    struct rusage usage = {0};
    result.own_processor_seconds = processor_seconds_at_end(process);
    wait4(process, &status, 0, &usage);
    result.seconds = (double)(now_ns() - start) / 1e9;
    result.peak_resident_bytes = 1024.0 * (double)usage.ru_maxrss;
    result.succeeded = status == 0;
    if (!result.succeeded)
        report_failure(what, errors);
    close(output[0]);
    close(errors);
    return result;
}
