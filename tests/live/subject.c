/* An instrumented program that does what each line of its input says, and answers the Nth line with
 * "[N] RESULT.". It exits at the end of its input. */
#include <lapse/live.h>

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char text[256];
static long number;
static char *own_path;
static lapse_id gravity;
static pthread_barrier_t thread_has_begun;

static lapse_token begin_named(const char *name) {
    lapse_site site = {name, "subject", "subject.c", 7, 0, LAPSE_ON, 0, 0};
    return lapse_begin(lapse_site_define(&site));
}

static long stop_listening(void) {
    lapse_stop_listening();
    return 0;
}

static long make_zones(void) {
    for (long i = 0; i < number; i++)
        lapse_end(begin_named(text));
    return 0;
}

static long make_sites(void) {
    for (long i = 0; i < number; i++) {
        char name[300];
        snprintf(name, sizeof name, "%s %06ld", text, i);
        lapse_end(begin_named(name));
    }
    return 0;
}

/* Zones with a kilobyte of text each that does not compress. They come in batches that the pool has
 * room for, so that only a reader can lose any. */
static long make_noise_in_batches(long batch) {
    static uint64_t random = 1;
    for (long i = 0; i < number; i++) {
        uint64_t noise[128];
        for (size_t at = 0; at < sizeof noise / sizeof *noise; at++) {
            random = random * 6364136223846793005u + 1442695040888963407u;
            noise[at] = random ^ random >> 32;
        }
        LAPSE_BEGIN(zone, "noise");
        lapse_zone_text(zone, (const char *)noise, sizeof noise);
        LAPSE_END(zone);
        if (i % batch == batch - 1)
            lapse_flush();
    }
    return 0;
}

/* It waits for the drain now and then, which may be slowed by a sanitizer and must not fall behind.
 */
static void *work_for_ever(void *unused) {
    LAPSE_ZONE("worker");
    pthread_barrier_wait(&thread_has_begun);
    for (unsigned batch = 1;; batch++) {
        LAPSE_ZONE("batch");
        for (int i = 0; i < 100; i++) {
            LAPSE_ZONE("item");
        }
        usleep(500);
        if (batch % 8 == 0)
            lapse_flush();
    }
    return unused;
}

static void *speak_and_idle(void *unused) {
    LAPSE_ZONE("idle");
    LAPSE_MESSAGE(text);
    pthread_barrier_wait(&thread_has_begun);
    for (;;)
        pause();
    return unused;
}

static long start_thread(void *(*run)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    pthread_barrier_wait(&thread_has_begun);
    return pthread_detach(thread);
}

/* These two need LAPSE_CLOCK=manual, and count in milliseconds. */
static long pass_time(void) {
    lapse_detail_advance_clock(number * 1000000);
    return lapse_flush();
}

static long make_frames(void) {
    for (int i = 0; i < 5; i++) {
        lapse_detail_advance_clock(number * 1000000);
        LAPSE_FRAME();
    }
    return 0;
}

static void tell_of_parameter(void *name, int64_t value) {
    static int calls;
    LAPSE_MESSAGE("parameter changed");
    printf("call %d: %s is %ld\n", ++calls, (const char *)name, (long)value);
}

static long define_parameters(void) {
    static char names[][16] = {"gravity", "reset"};
    gravity =
        lapse_parameter_define(names[0], LAPSE_PARAMETER_INTEGER, 10, tell_of_parameter, names[0]);
    lapse_parameter_define("fog", LAPSE_PARAMETER_BOOL, 7, NULL, NULL);
    lapse_parameter_define(names[1], LAPSE_PARAMETER_TRIGGER, 0, tell_of_parameter, names[1]);
    return 0;
}

static long define_many_parameters(void) {
    long defined = 0;
    for (long i = 0; i < number; i++) {
        snprintf(text, sizeof text, "p%ld", i);
        defined += lapse_parameter_define(text, LAPSE_PARAMETER_INTEGER, i, NULL, NULL) != 0;
    }
    return defined;
}

/* Of the entries of a folder in /proc, those that are links to something that starts so. */
static long count_entries(const char *folder, const char *target) {
    long count = 0;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        char link[64] = "";
        if (readlinkat(dirfd(entries), entry->d_name, link, sizeof link - 1) < 0)
            link[0] = '\0';
        count += entry->d_name[0] != '.' && strncmp(link, target, strlen(target)) == 0;
    }
    if (entries)
        closedir(entries);
    return count;
}

static long count_sockets(void) {
    return count_entries("/proc/self/fd", "socket:");
}

static long status_of(pid_t child) {
    int status;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

static long count_sockets_in_child(void) {
    pid_t child = fork();
    if (child == 0) {
        lapse_end(begin_named("in the child"));
        _exit((int)count_sockets() + lapse_is_listening());
    }
    return status_of(child);
}

static long run_another(void) {
    pid_t child = vfork();
    if (child == 0) {
        execl(own_path, own_path, "at once", (char *)NULL);
        _exit(1);
    }
    return status_of(child);
}

static long close_everything(void) {
    for (int descriptor = 3; descriptor < 64; descriptor++)
        close(descriptor);
    return 0;
}

static long obey(const char *order) {
    if (strcmp(order, "listen") == 0)
        return lapse_listen(text, (unsigned)number);
    if (strcmp(order, "stop") == 0)
        return stop_listening();
    if (strcmp(order, "zones") == 0)
        return make_zones();
    if (strcmp(order, "open") == 0)
        return begin_named(text) != 0;
    if (strcmp(order, "sites") == 0)
        return make_sites();
    if (strcmp(order, "noise") == 0)
        return make_noise_in_batches(256) + lapse_flush();
    if (strcmp(order, "burst") == 0)
        return make_noise_in_batches(number + 1);
    if (strcmp(order, "worker") == 0)
        return start_thread(work_for_ever);
    if (strcmp(order, "idler") == 0)
        return start_thread(speak_and_idle);
    if (strcmp(order, "pass") == 0)
        return pass_time();
    if (strcmp(order, "frames") == 0)
        return make_frames();
    if (strcmp(order, "parameters") == 0)
        return define_parameters();
    if (strcmp(order, "many-parameters") == 0)
        return define_many_parameters();
    if (strcmp(order, "gravity") == 0)
        return (long)lapse_parameter_value(gravity);
    if (strcmp(order, "listening") == 0)
        return lapse_is_listening();
    if (strcmp(order, "connected") == 0)
        return lapse_is_connected();
    if (strcmp(order, "recording") == 0)
        return lapse_is_recording();
    if (strcmp(order, "connections") == 0)
        return (long)lapse_connection_count();
    if (strcmp(order, "threads") == 0)
        return count_entries("/proc/self/task", "");
    if (strcmp(order, "sockets") == 0)
        return count_sockets();
    if (strcmp(order, "fork") == 0)
        return count_sockets_in_child();
    if (strcmp(order, "exec") == 0)
        return run_another();
    if (strcmp(order, "close") == 0)
        return close_everything();
    if (strcmp(order, "crash") == 0)
        return raise(SIGABRT);
    if (strcmp(order, "exit") == 0)
        exit(0);
    if (strcmp(order, "leave") == 0)
        pthread_exit(NULL);
    abort();
}

/* A line is a command, perhaps with a number and then a text. With any argument, the program only
 * makes a zone of that name. */
int main(int count, char **words) {
    own_path = words[0];
    if (count > 1) {
        lapse_end(begin_named(words[1]));
        return 0;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    pthread_barrier_init(&thread_has_begun, NULL, 2);
    char line[256];
    for (int lines = 1; fgets(line, sizeof line, stdin); lines++) {
        size_t name_size = strcspn(line, " \n");
        char *rest;
        number = strtol(line + name_size, &rest, 10);
        rest += *rest == ' ';
        snprintf(text, sizeof text, "%.*s", (int)strcspn(rest, "\n"), rest);
        line[name_size] = '\0';
        printf("[%d] %ld.\n", lines, obey(line));
    }
    return 0;
}
