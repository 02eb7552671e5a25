/* The shape of every kind of work: a function that calls another nine times, with one operation in
 * each. */
#ifndef BENCH_LOOP_H
#define BENCH_LOOP_H

enum {
    OPERATIONS_PER_CALL = 10
};

#define KEEP_ORDER() __asm__ __volatile__("")

#define DEFINE_KIND(kind, before, after)                       \
    static __attribute__((noinline)) void kind##_inner(void) { \
        before;                                                \
        KEEP_ORDER();                                          \
        after;                                                 \
    }                                                          \
    static __attribute__((noinline)) void kind##_outer(void) { \
        before;                                                \
        for (int i = 1; i < OPERATIONS_PER_CALL; i++)          \
            kind##_inner();                                    \
        after;                                                 \
    }

/* In automatic.c, which only some builds have. */
void automatic_outer(void);

#endif
