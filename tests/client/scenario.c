#include "scenario.h"

enum {
    MAX_ENTRIES = 128
};

static struct {
    const char *name;
    void (*run)(void);
} programs[MAX_ENTRIES];
static struct CMUnitTest tests[MAX_ENTRIES];
static size_t program_count, test_count;

char self[4096];
process recorded;
const char *program_argument = "";

void add_program(const char *name, void (*run)(void)) {
    programs[program_count].name = name;
    programs[program_count++].run = run;
}

void add_test(const char *name, void (*run)(void **state)) {
    tests[test_count++] =
        (struct CMUnitTest){name, run, enter_scratch_folder, leave_scratch_folder, NULL};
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

void start_recording(int where, const char *variables, const char *program) {
    remove(TRACE);
    const char *launcher =
        where == IN_RECORDER ? LAPSE_PROGRAM " record -o " TRACE " --" : "LAPSE_OUTPUT=" TRACE;
    process_start(&recorded, "%s %s %s %s", variables, launcher, self, program);
}

static void require_success(process *running) {
    if (process_wait(running) != 0)
        fail_msg("exit status %d:\n%s%s", running->status, running->output, running->error);
}

void record(int where, const char *variables, const char *program) {
    start_recording(where, variables, program);
    require_success(&recorded);
}

void run_alone(const char *variables, const char *program) {
    process_start(&recorded, "%s %s %s", variables, self, program);
    require_success(&recorded);
}

const char *ask(const char *trace, const char *sql) {
    static process query;
    static char rows[2 * sizeof query.output];
    process_start(&query, LAPSE_PROGRAM " query %s - --format csv", trace);
    process_tell(&query, sql);
    require_success(&query);
    char *end = rows;
    *end = '\0';
    for (char *row = strstr(query.output, "\r\n"), *next; row && (next = strstr(row + 2, "\r\n"));
         row = next)
        end += sprintf(end, "%s%.*s", end == rows ? "" : " | ", (int)(next - row - 2), row + 2);
    return rows;
}

long long ask_number(const char *trace, const char *sql) {
    const char *rows = ask(trace, sql);
    char *end;
    long long number = strtoll(rows, &end, 10);
    if (end == rows || *end)
        fail_msg("'%s' is no number", rows);
    return number;
}

long long reported(const char *command, const char *key) {
    static process report;
    char quoted[64];
    process_start(&report, LAPSE_PROGRAM " %s --format json", command);
    require_success(&report);
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    assert_contains(report.output, quoted);
    const char *value = strstr(report.output, quoted) + strlen(quoted);
    value += strspn(value, " ");
    return *value == 't' ? 1 : strtoll(value, NULL, 10);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part))
        return;
    print_error("'%s' is not in:\n%s\n", part, text);
    _fail(file, line);
}

/* With no arguments, runs the tests; with the name of a program, that; else the tests that match.
 */
int main(int count, char **words) {
    REQUIRE(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    for (size_t i = 0; count > 1 && i < program_count; i++) {
        if (strcmp(words[1], programs[i].name) == 0) {
            program_argument = count > 2 ? words[2] : "";
            programs[i].run();
            return 0;
        }
    }
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return _cmocka_run_group_tests(words[0], tests, test_count, NULL, NULL) != 0;
}
