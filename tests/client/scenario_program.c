/* The half of scenario.h that programs use, which is also built for other platforms. */
#include "scenario.h"

#define MOST_PROGRAMS 128

static struct {
    const char *name;
    void (*run)(void);
} programs[MOST_PROGRAMS];
static size_t program_count;

const char *program_argument = "";

void add_program(const char *name, void (*run)(void)) {
    programs[program_count].name = name;
    programs[program_count++].run = run;
}

bool run_program(int count, char **words) {
    for (size_t i = 0; count > 1 && i < program_count; i++) {
        if (strcmp(words[1], programs[i].name) == 0) {
            program_argument = count > 2 ? words[2] : "";
            programs[i].run();
            return true;
        }
    }
    return false;
}

void requirement_failed(const char *condition, int line) {
    fprintf(stderr, "line %d: not so: %s\n", line, condition);
    _exit(99);
}

void announce(const char *word) {
    REQUIRE(write(STDOUT_FILENO, word, strlen(word)) >= 0 && write(STDOUT_FILENO, "\n", 1) == 1);
}

void await_input(void) {
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
}

void await_file(const char *path) {
    for (int waited_ms = 0; !file_exists(path); waited_ms++) {
        REQUIRE(waited_ms < 180000);
        sleep_ms(1);
    }
}

typedef struct job {
    void (*plain)(void);
    void (*indexed)(int index);
    int index;
    pthread_t thread;
} job;

static void *run_job(void *argument) {
    job *it = argument;
    if (it->plain)
        it->plain();
    else
        it->indexed(it->index);
    return NULL;
}

void run_on_thread(void (*work)(void)) {
    job it = {.plain = work};
    REQUIRE(pthread_create(&it.thread, NULL, run_job, &it) == 0);
    pthread_join(it.thread, NULL);
}

void run_on_threads(int count, void (*work)(int index)) {
    job *jobs = calloc((size_t)count, sizeof *jobs);
    for (int i = 0; i < count; i++) {
        jobs[i] = (job){.indexed = work, .index = i};
        REQUIRE(pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]) == 0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(jobs[i].thread, NULL);
    free(jobs);
}

void make_zones(int count) {
    for (int i = 0; i < count; i++) {
        LAPSE_ZONE("good");
    }
}
