/* Preloaded, it gives a rank the clocks of another machine. SHIFT_MONOTONIC_MS and SHIFT_DATE_MS
 * are multiplied by the rank, and so is SHIFT_PPM, which counts from the Unix second SHIFT_SINCE.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

static int64_t number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : 0;
}

static int (*real)(clockid_t clock, struct timespec *now);
static int64_t monotonic_shift, date_shift, ppm, since;

static int64_t really(clockid_t clock) {
    struct timespec now;
    real(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((constructor)) static void start(void) {
    if (real)
        return;
    int64_t rank = number_in("OMPI_COMM_WORLD_RANK");
    *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    monotonic_shift = rank * number_in("SHIFT_MONOTONIC_MS") * 1000000;
    date_shift = rank * number_in("SHIFT_DATE_MS") * 1000000;
    ppm = rank * number_in("SHIFT_PPM");
    since =
        really(CLOCK_MONOTONIC) - really(CLOCK_REALTIME) + number_in("SHIFT_SINCE") * 1000000000;
    since -= since % 1000000000; /* so that the recorder and the program agree */
}

static int shifted_time(clockid_t clock, struct timespec *now) {
    start();
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)
        return real(clock, now);
    int64_t ns = really(clock);
    ns += clock == CLOCK_REALTIME ? date_shift : monotonic_shift + (ns - since) / 1000 * ppm / 1000;
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}

__attribute__((visibility("default"),
               alias("shifted_time"))) __typeof__(clock_gettime) clock_gettime;
