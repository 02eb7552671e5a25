/* confine [--no-perf] PROGRAM...: runs it as a user who is not root. With --no-perf, it and its
 * children are refused perf events, as in a container. Without a program, it only tells by its
 * status whether that user has them. */
#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NOBODY = 65534
};

static int forbid_perf_events(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0);
}

int main(int count, char **words) {
    int forbids = count > 1 && strcmp(words[1], "--no-perf") == 0;
    if ((geteuid() == 0 && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY))) ||
        (forbids && forbid_perf_events())) {
        perror("confine");
        return 125;
    }
    struct perf_event_attr clock = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof clock, .exclude_kernel = 1};
    if (count == 1 + forbids)
        return syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0) < 0;
    execvp(words[1 + forbids], words + 1 + forbids);
    perror(words[1 + forbids]);
    return 127;
}
