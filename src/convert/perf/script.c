#include "convert/perf/script.h"

#include "convert/json/numbers.h"
#include "convert/sampled.h"
#include "convert/sorter.h"
#include "format/counter_names.h"
#include "text/text.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MOST_EVENTS = 64,
    NO_COUNTER = LP_COUNTERS,
    LINES_PER_CHECK = 1 << 12,
    MOST_RATES = 1 << 16
};

#define KERNEL_START 0xffff800000000000u

typedef struct perf_event {
    char name[64]; /* without its unit and modifiers */
    unsigned counter;
    uint64_t samples;
    /* Nanoseconds for each of its units, between samples that follow each other on a thread. */
    double *rates;
    size_t rate_count, rate_capacity;
} perf_event;

typedef struct perf_sample {
    uint64_t period;
    lapse_stack_id stack;
    uint32_t flags;
} perf_sample;

typedef struct script_reader {
    lp_importer *importer;
    lp_sorter *sorter; /* by thread; then by event, time; the body is a perf_sample */
    perf_event events[MOST_EVENTS];
    size_t event_count;
    lp_map last_times; /* by thread and event */
    uint64_t samples, bad_lines;

    lp_sort_record open; /* the sample whose stack is being read, if it has a thread */
    perf_sample sample;
    lapse_location_id stack[LP_IMPORT_STACK_DEPTH];
    size_t depth;
} script_reader;

static lapse_text trimmed(const char *start, const char *end) {
    while (start < end && (*start == ' ' || *start == '\t'))
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    return (lapse_text){start, (size_t)(end - start)};
}

/* "ADDRESS FUNCTION (MODULE)". Either name may have brackets of its own, but a module's starts with
 * a slash or a square bracket. */
static void read_place(script_reader *self, const char *text) {
    char *function;
    const uint64_t address = strtoull(text, &function, 16);
    const char *end = text + strlen(text), *module = strstr(function, " (/");
    module = module ? module : strstr(function, " ([");
    module = module ? module : strstr(function, " (");
    if (function == text || !module || end[-1] != ')' || !self->open.group) {
        self->bad_lines++;
        return;
    }
    lapse_text name = trimmed(function, module), path = trimmed(module + 2, end - 1);
    if (address >= KERNEL_START) {
        path = lp_text_of(LP_KERNEL_MODULE);
        self->sample.flags |= self->depth ? 0 : LAPSE_SAMPLE_IN_KERNEL;
    }
    const bool has_module = lp_text_compare(path, lp_text_of("[unknown]")) != 0;
    if (!name.size || lp_text_compare(name, lp_text_of("[unknown]")) == 0)
        name = lp_text_of("(unknown)");
    if (self->depth == LP_IMPORT_STACK_DEPTH)
        self->stack[self->depth - 1] = lp_import_cut_location(self->importer);
    else
        self->stack[self->depth++] = lp_import_location(
            self->importer, has_module ? lp_import_module(self->importer, path, "") : 0, name,
            lp_text_of(""), 0, 0);
}

static void close_sample(script_reader *self) {
    perf_sample *body = self->open.group ? lp_sorter_add(self->sorter, &self->open) : NULL;
    if (body) {
        *body = self->sample;
        body->stack = lp_encoder_stack(self->importer->encoder, self->stack, self->depth);
    }
    self->open.group = 0;
    self->depth = 0;
}

static unsigned counter_named(const char *name) {
    static const struct {
        const char *name;
        lapse_counter counter;
    } aliases[] = {{"faults", LAPSE_COUNTER_PAGE_FAULTS},
                   {"cpu-cycles", LAPSE_COUNTER_CYCLES},
                   {"branch-instructions", LAPSE_COUNTER_BRANCHES}};
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (strcmp(name, aliases[i].name) == 0)
            return aliases[i].counter;
    unsigned counter = 0;
    while (counter < NO_COUNTER && strcmp(name, lp_counter_name(counter)) != 0)
        counter++;
    return counter;
}

static bool is_clock(const char *name) {
    return strcmp(name, "cpu-clock") == 0 || strcmp(name, "task-clock") == 0;
}

/* "cycles:pp", "cycles/freq=99/u" and "cpu_core/cycles/" are all "cycles". Null if there are too
 * many. */
static perf_event *event_named(script_reader *self, lapse_text text) {
    perf_event found = {0};
    char whole[sizeof found.name];
    (void)snprintf(whole, sizeof whole, "%.*s", (int)LP_MIN(text.size, sizeof whole), text.bytes);
    for (const char *part = whole; *part && !*found.name; part += *part != '\0') {
        const size_t size = strcspn(part, ":/,");
        memcpy(found.name, part, size);
        found.counter = counter_named(found.name);
        if (found.counter == NO_COUNTER && !is_clock(found.name))
            memset(found.name, 0, size);
        part += size;
    }
    if (!*found.name) {
        memcpy(found.name, whole, sizeof whole);
        found.counter = NO_COUNTER;
    }
    for (perf_event *event = self->events; event < self->events + self->event_count; event++)
        if (strcmp(event->name, found.name) == 0)
            return event;
    if (self->event_count == MOST_EVENTS)
        return NULL;
    self->events[self->event_count] = found;
    return &self->events[self->event_count++];
}

/* A name may change, as at an exec. The last one counts. */
static lapse_id thread_of(lp_importer *importer, int64_t pid, int64_t tid, lapse_text name) {
    const uint64_t process_key = lp_hash_number(LAPSE_DEFINES_PROCESS, (uint64_t)pid),
                   thread_key = lp_hash_number(process_key, (uint64_t)tid);
    lapse_id process = lp_importer_find(importer, process_key),
             thread = lp_importer_find(importer, thread_key);
    if (!process)
        process = lp_importer_define(
            importer, process_key, (lapse_definition){.kind = LAPSE_DEFINES_PROCESS, .number = pid},
            name);
    if (!thread)
        thread =
            lp_importer_define(importer, thread_key,
                               (lapse_definition){.kind = LAPSE_DEFINES_THREAD,
                                                  .parent = process,
                                                  .number = tid,
                                                  .flags = pid == tid ? LAPSE_THREAD_IS_MAIN : 0},
                               name);
    lp_importer_rename(importer, thread, name);
    if (pid == tid)
        lp_importer_rename(importer, process, name);
    return thread;
}

static void note_rate(script_reader *self, perf_event *event) {
    uint64_t *last = lp_map_insert(&self->last_times,
                                   (uint64_t)self->open.group << 32 | (uint64_t)self->open.major);
    if (!last || !LP_RESERVE(event->rates, event->rate_capacity, event->rate_count + 1)) {
        lp_importer_check(self->importer, ENOMEM);
        return;
    }
    const uint64_t time = (uint64_t)self->open.minor;
    if (*last && time > *last && event->rate_count + 1 < MOST_RATES)
        event->rates[event->rate_count++] = (double)(time - *last) / (double)self->sample.period;
    *last = time;
}

/* The next word, up to a blank or to `stop`, which is passed over. Empty if neither follows. */
static lapse_text take_word(const char **at, char stop) {
    const char *start = *at + strspn(*at, " "),
               *end = start + strcspn(start, (char[]){' ', stop, 0});
    *at = end + (*end == stop);
    return (lapse_text){start, *end == stop ? (size_t)(end - start) : 0};
}

/* Whether the part of a sample's line that follows the name starts here. */
static bool open_sample_at(script_reader *self, const char *line, const char *at) {
    const lapse_text name = trimmed(line, at);
    int64_t pid, tid, time, period;
    if (!lp_parse_whole(take_word(&at, '/'), &pid) || !lp_parse_whole(take_word(&at, ' '), &tid) ||
        !lp_parse_scaled(take_word(&at, ':'), 9, &time) ||
        !lp_parse_whole(take_word(&at, ' '), &period) || time < 0 || time > LP_MAX_TIME)
        return false;
    lapse_text event_name = take_word(&at, ' ');
    perf_event *event = event_name.size > 1
                            ? event_named(self, (lapse_text){event_name.bytes, event_name.size - 1})
                            : NULL;
    if (!event)
        return false;
    event->samples++;
    self->samples++;
    self->open = (lp_sort_record){event - self->events, time, 0,
                                  thread_of(self->importer, pid, tid, name), sizeof(perf_sample)};
    self->sample = (perf_sample){.period = (uint64_t)LP_MAX(period, 1)};
    note_rate(self, event);
    if (at[strspn(at, " ")])
        read_place(self, at);
    return true;
}

/* A thread's name may have blanks and digits, but it is short. */
static void read_line(script_reader *self, const char *line) {
    const size_t longest_name = 64;
    if (*line == '\t') {
        read_place(self, line);
        return;
    }
    close_sample(self);
    for (size_t at = 0; line[at] && at < longest_name; at++)
        if (line[at] == ' ' && line[at + 1] != ' ' && open_sample_at(self, line, line + at))
            return;
    self->bad_lines += *line != '\0';
}

static const perf_event *choose_time_event(const script_reader *self) {
    const perf_event *chosen = NULL;
    int best = 0;
    for (const perf_event *event = self->events; event < self->events + self->event_count;
         event++) {
        const int rank = is_clock(event->name)                    ? 3
                         : event->counter == LAPSE_COUNTER_CYCLES ? 2
                                                                  : event->counter == NO_COUNTER;
        chosen = rank > best ? event : chosen;
        best = LP_MAX(best, rank);
    }
    return chosen;
}

static int compare_rates(const void *a, const void *b) {
    return LP_COMPARE(*(const double *)a, *(const double *)b);
}

/* The median is that of a thread which ran all the time. */
static double nanoseconds_per_unit(const perf_event *event) {
    if (!event || is_clock(event->name) || !event->rate_count)
        return 1;
    qsort(event->rates, event->rate_count, sizeof *event->rates, compare_rates);
    return event->rates[event->rate_count / 2];
}

static void describe_events(script_reader *self, const perf_event *timed, lp_buffer *counters) {
    for (const perf_event *event = self->events; event < self->events + self->event_count; event++)
        if (event->counter != NO_COUNTER)
            lp_put_format(counters, "%s%s", counters->size ? "," : "",
                          lp_counter_name(event->counter));
        else if (event != timed)
            lp_importer_warn(self->importer, "unsupported_event", event->samples,
                             "Samples of \"%s\" have no counterpart and were left out.",
                             event->name);
    if (timed && !is_clock(timed->name) && timed->counter == NO_COUNTER)
        lp_importer_warn(self->importer, "not_time", 1,
                         "The samples are of \"%s\", so their shares are those of that event, and "
                         "their times are made up.",
                         timed->name);
    lp_importer_warn(self->importer, "bad_event", self->bad_lines,
                     "Lines that perf printed could not be read, and were left out.");
}

static void pass_on_samples(script_reader *self) {
    lp_importer *importer = self->importer;
    const perf_event *timed = choose_time_event(self);
    const double rate = nanoseconds_per_unit(timed);
    lp_buffer counters = {0}, method = {0};
    describe_events(self, timed, &counters);
    lp_put_format(&method, "perf, by %s", timed ? timed->name : "");
    for (const lp_sort_record *record;
         !importer->failed && (record = lp_sorter_next(self->sorter));) {
        const perf_event *event = &self->events[record->major];
        const perf_sample *sample = lp_record_body(record);
        lapse_event taken = {.time = record->minor, .track = record->group, .stack = sample->stack};
        if (event == timed) {
            taken.type = LAPSE_EVENT_SAMPLE;
            taken.flags = sample->flags;
            taken.number = (uint64_t)LP_MIN((double)sample->period * rate + 0.5, UINT32_MAX);
            lp_import_property(importer, taken.track, "sampling", lp_buffer_chars(&method));
            lp_assembler_event(importer->assembler, &taken);
        }
        if (event->counter != NO_COUNTER) {
            taken.type = LAPSE_EVENT_COUNT;
            taken.flags = event->counter;
            taken.number = sample->period;
            lp_import_property(importer, taken.track, "counters", lp_buffer_chars(&counters));
            lp_assembler_event(importer->assembler, &taken);
        }
    }
    lp_importer_check(importer,
                      counters.failed || method.failed ? ENOMEM : lp_sorter_error(self->sorter));
    lp_buffer_free(&counters);
    lp_buffer_free(&method);
}

uint64_t lp_perf_read_script(lp_importer *importer, FILE *text) {
    script_reader self = {.importer = importer,
                          .sorter =
                              lp_sorter_create(LP_SORTER_MIN_MEMORY + importer->sort_memory / 2)};
    lp_importer_check(importer, self.sorter ? 0 : ENOMEM);
    char *line = NULL;
    size_t capacity = 0;
    for (uint64_t count = 1; !importer->failed && getline(&line, &capacity, text) > 0; count++) {
        line[strcspn(line, "\n")] = '\0';
        read_line(&self, line);
        if (count % LINES_PER_CHECK == 0)
            lp_importer_carry_on(importer);
    }
    free(line);
    if (!importer->failed) {
        close_sample(&self);
        pass_on_samples(&self);
    }
    for (size_t i = 0; i < self.event_count; i++)
        free(self.events[i].rates);
    lp_map_free(&self.last_times);
    lp_sorter_destroy(self.sorter);
    return self.samples;
}
