/* What the manual calls ./game: 600 short frames with a little of everything. If it listens, it
 * goes on for a minute, or until it is stopped. */
#include <lapse/lapse.h>
#include <lapse/pthread.h>

#include <stdlib.h>
#include <unistd.h>

static lapse_mutex queue_lock = LAPSE_MUTEX_INITIALIZER("queue");

static void physics(int frame) {
    LAPSE_ZONE("physics");
    for (int i = 0; i < 4; i++) {
        LAPSE_ZONE("spin");
        for (volatile int step = 0; step < 10000 * i; step++) {
        }
    }
    LAPSE_PLOT("bodies", frame);
}

static void load(void) {
    LAPSE_ZONE_AS(zone, "load");
    lapse_zone_text(zone, "level", LAPSE_TERMINATED);
    lapse_mutex_lock(&queue_lock);
    static char block[64];
    LAPSE_ALLOC(block, sizeof block);
    LAPSE_FREE(block);
    lapse_mutex_unlock(&queue_lock);
    LAPSE_MESSAGEF("loaded %zu bytes", sizeof block);
}

int main(void) {
    int listens = getenv("LAPSE_LISTEN") != NULL;
    for (int frame = 0; frame < 600; frame++) {
        physics(frame);
        load();
        LAPSE_ZONE("render");
        if (listens)
            usleep(100000);
        LAPSE_FRAME();
    }
    return 0;
}
