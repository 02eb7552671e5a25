/* With -include, this gives a file a function that --gc-sections drops. It is larger than all that
 * comes before the live code, and has a line every few bytes. */
#define TWICE(code) code code
#define OFTEN(code) TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(code))))))))))

static inline __attribute__((always_inline)) void dropped_step(volatile int *place) {
    place[0] = 1;
    place[1] = 2;
}

__attribute__((visibility("hidden"))) void dropped(volatile int *place) {
    OFTEN(dropped_step(place);)
}
