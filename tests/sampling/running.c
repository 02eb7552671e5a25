/* A program to attach to. One thread spins and one sleeps from the start, and each line of input
 * starts something more. It ends with its input, or with 1 if one of its calls was interrupted. */
#include <lapse/lapse.h>

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <netinet/in.h>

/* Each has an addend of its own, so that the compiler keeps them apart. */
#define SPINNER(name, addend)                                 \
    __attribute__((noinline)) static void name(void) {        \
        LAPSE_ZONE(#name);                                    \
        for (volatile int i = 0; i < 2000000; i = i + addend) \
            continue;                                         \
    }

SPINNER(from_the_start, 1)
SPINNER(in_later_thread, 2)
SPINNER(in_child, 3)

static void *spin(void *is_later) {
    prctl(PR_SET_NAME, is_later ? "later" : "spinner");
    for (;; usleep(2000))
        (is_later ? in_later_thread : from_the_start)();
    return NULL;
}

/* On a port of the program's own, to which nobody is to connect. */
static void *sleep_for_ever(void *unused) {
    (void)unused;
    prctl(PR_SET_NAME, "sleeper");
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct pollfd port = {.fd = socket(AF_INET, SOCK_STREAM, 0), .events = POLLIN};
    if (!bind(port.fd, (struct sockaddr *)&address, sizeof address) && !listen(port.fd, 1)) {
        puts("ready");
        poll(&port, 1, -1);
    }
    _exit(1);
}

int main(int count, char **words) {
    pthread_t thread;
    setvbuf(stdout, NULL, _IONBF, 0);
    if (count > 1 && strcmp(words[1], "undumpable") == 0)
        prctl(PR_SET_DUMPABLE, 0);
    pthread_create(&thread, NULL, spin, NULL);
    pthread_create(&thread, NULL, sleep_for_ever, NULL);
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "thread\n") == 0)
            pthread_create(&thread, NULL, spin, line);
        if (strcmp(line, "child\n") == 0 && fork() == 0)
            for (prctl(PR_SET_PDEATHSIG, SIGKILL);; usleep(2000))
                in_child();
    }
    _exit(0);
}
