/* sampled TURNS FRAMES: what sampling costs a thread that sorts numbers under FRAMES frames of a
 * kilobyte each. Whole runs differ by more than that, so it switches sampling on and off itself,
 * and compares neighbouring turns. It runs under `lapse record`.
 *
 * Prints the median seconds of a turn: without sampling and with it, and then the same two in
 * processor time, the recorder's included. */
#include "measuring.h"

#include <lapse/lapse.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MOST_TURNS = 99,
    NUMBERS = 50000,
    SORTS = 4
};

__attribute__((noinline)) static void sort_under(int frames) {
    static double numbers[NUMBERS];
    char frame[1000];
    __asm__ __volatile__("" : : "r"(frame));
    if (frames) {
        sort_under(frames - 1);
    } else {
        for (size_t i = 0; i < NUMBERS; i++)
            numbers[i] = (double)(i * 2654435761u % 1000003);
        sort_for_median(numbers, NUMBERS);
    }
    __asm__ __volatile__("" : : "r"(frame));
}

int main(int count, char **words) {
    int turns = count == 3 ? (int)strtol(words[1], NULL, 10) : 0;
    if (turns < 1 || turns > MOST_TURNS)
        return 2;
    int frames = (int)strtol(words[2], NULL, 10);
    double elapsed[2][MOST_TURNS], used[2][MOST_TURNS];
    for (int turn = 0; turn < 2 * turns; turn++) {
        int is_on = turn % 2;
        if (lapse_record_cpu_samples(is_on))
            return 1;
        lapse_record_context_switches(is_on);
        sort_under(frames); /* while the recorder settles */
        int64_t used_before = processor_ns(0) + processor_ns(getppid()), start = now_ns();
        for (int i = 0; i < SORTS; i++)
            sort_under(frames);
        elapsed[is_on][turn / 2] = (double)(now_ns() - start) / 1e9;
        used[is_on][turn / 2] =
            (double)(processor_ns(0) + processor_ns(getppid()) - used_before) / 1e9;
    }
    printf("%.6f %.6f %.6f %.6f\n", sort_for_median(elapsed[0], (size_t)turns),
           sort_for_median(elapsed[1], (size_t)turns), sort_for_median(used[0], (size_t)turns),
           sort_for_median(used[1], (size_t)turns));
    return 0;
}
