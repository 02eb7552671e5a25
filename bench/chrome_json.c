/* Usage: chrome_json BYTES > FILE
 *
 * Writes about that much Chrome trace JSON, for measuring `lapse import`. It is the same on every
 * run, and like what real programs write: threads interleaved, complete events with children first,
 * begin and end events, async pairs and counters, fractional times since the Unix epoch, and
 * arguments on a quarter of the zones. The number of zones goes to stderr. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 8,
    THREADS_WITH_PAIRS = 2, /* these write B and E, the others X */
    NAMES = 500,
    MAX_DEPTH = 5
};

static uint64_t random_state = 1, bytes_written, zones_written;

static unsigned random_below(unsigned limit) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(random_state >> 33) % limit;
}

#define WRITE(...) (bytes_written += (uint64_t)printf(__VA_ARGS__))

static void begin_event(char phase, unsigned name, unsigned thread, uint64_t ns) {
    WRITE(",\n{\"name\":\"engine::step_%u\",\"cat\":\"app\",\"ph\":\"%c\",\"ts\":%" PRIu64
          ".%03u,\"pid\":4000,\"tid\":%u",
          name, phase, ns / 1000, (unsigned)(ns % 1000), 4000 + thread);
}

static void end_event_with_arguments(void) {
    if (random_below(4) == 0)
        WRITE(",\"args\":{\"file\":\"assets/mesh_%u.bin\",\"bytes\":%u}", random_below(10000),
              random_below(1 << 20));
    WRITE("}");
}

static void write_zone(unsigned thread, unsigned depth, uint64_t *now) {
    unsigned name = random_below(NAMES);
    uint64_t begin = *now += random_below(300);
    if (thread < THREADS_WITH_PAIRS) {
        begin_event('B', name, thread, begin);
        end_event_with_arguments();
    }
    for (unsigned children = depth < MAX_DEPTH ? random_below(4) : 0; children > 0; children--)
        write_zone(thread, depth + 1, now);
    *now += 20 + random_below(5000);
    if (thread < THREADS_WITH_PAIRS) {
        begin_event('E', name, thread, *now);
        WRITE("}");
    } else {
        begin_event('X', name, thread, begin);
        WRITE(",\"dur\":%" PRIu64 ".%03u", (*now - begin) / 1000,
              (unsigned)((*now - begin) % 1000));
        end_event_with_arguments();
    }
    zones_written++;
}

int main(int count, char **words) {
    char *end = NULL;
    uint64_t wanted = count == 2 ? strtoull(words[1], &end, 10) : 0;
    if (!wanted || *end) {
        (void)fputs("usage: bench_chrome_json BYTES > FILE\n", stderr);
        return 2;
    }
    uint64_t now[THREADS];
    for (unsigned thread = 0; thread < THREADS; thread++)
        now[thread] = 1700000000000000000U;
    WRITE("{\"traceEvents\":[\n"
          "{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":4000,\"args\":{\"name\":\"engine\"}}");
    for (uint64_t job = 0; bytes_written < wanted && !ferror(stdout); job++) {
        unsigned thread = random_below(THREADS);
        begin_event('b', NAMES, thread, now[thread]);
        WRITE(",\"id\":\"0x%" PRIx64 "\"}", job);
        write_zone(thread, 0, &now[thread]);
        begin_event('e', NAMES, thread, now[thread]);
        WRITE(",\"id\":\"0x%" PRIx64 "\"}", job);
        zones_written++;
        begin_event('C', NAMES + 1, thread, now[thread]);
        WRITE(",\"args\":{\"queued\":%u}}", random_below(100));
    }
    WRITE("\n]}\n");
    (void)fprintf(stderr, "%" PRIu64 " zones\n", zones_written);
    return fflush(stdout) != 0 || ferror(stdout);
}
