/* timed PROGRAM...: runs it under `lapse record`, with its output thrown away, and prints three
 * numbers of seconds: how long it ran, its processor time, and that with the recorder's meanwhile.
 * What the recorder does before and after slows no program, and is left out. */
#include "measuring.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int count, char **words) {
    const int64_t recorder_before = processor_ns(getppid()), start = now_ns();
    pid_t child = count > 1 ? fork() : -1;
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execvp(words[1], words + 1);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status)
        return 1;
    const double own = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    printf("%.6f %.6f %.6f\n", (double)(now_ns() - start) / 1e9, own,
           own + (double)(processor_ns(getppid()) - recorder_before) / 1e9);
    return 0;
}
