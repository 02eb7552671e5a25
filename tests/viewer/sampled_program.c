/* Frames that compute for about as long as they sleep, for the viewer to sample. It ends by itself
 * if a test has left it behind. */
#include <lapse/lapse.h>
#include <time.h>

enum {
    MOST_FRAMES = 10000,
    STEPS = 1000000,
    NAP_NS = 10000000
};

static volatile unsigned state = 1;

__attribute__((noinline)) static void stir_the_pot(void) {
    for (int i = 0; i < STEPS; i++)
        state = state * state + 1;
}

int main(void) {
    for (int frame = 0; frame < MOST_FRAMES; frame++) {
        LAPSE_ZONE("cook");
        stir_the_pot();
        nanosleep(&(struct timespec){0, NAP_NS}, NULL);
        LAPSE_FRAME();
    }
    return 0;
}
