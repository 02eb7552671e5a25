/* A frame loop for the viewer's live tests, which steer it through its parameters. It ends when
 * "quit" is pressed, or by itself if a test has left it behind. */
#include <lapse/lapse.h>
#include <lapse/live.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

enum {
    FRAME_MS = 10,
    HITCH_MS = 900,
    MOST_FRAMES = 30000,
    QUIT_STATUS = 3
};

static atomic_bool hitch_wanted, quit_wanted;
static sem_t pings;

static void sleep_ms(long ms) {
    struct timespec length = {0, ms * 1000000};
    nanosleep(&length, NULL);
}

static void raise_flag(void *flag, int64_t value) {
    (void)value;
    atomic_store((atomic_bool *)flag, 1);
}

static void ping(void *context, int64_t value) {
    (void)context;
    (void)value;
    sem_post(&pings);
}

/* Records one zone, far too little to fill a buffer, and then nothing more. */
static void *answer_ping(void *unused) {
    sem_wait(&pings);
    lapse_thread_name("idler");
    { LAPSE_ZONE("pong"); }
    sem_wait(&pings);
    return unused;
}

static void play_frame(lapse_id hang) {
    LAPSE_ZONE("update");
    { LAPSE_ZONE("<img src=x onerror=alert(1)>"); }
    { LAPSE_ZONE("quick"); }
    { LAPSE_ZONE_IF_SLOWER("rare", 7000000000); }
    if (atomic_exchange(&hitch_wanted, 0)) {
        LAPSE_ZONE("load level");
        sleep_ms(HITCH_MS);
    }
    if (lapse_parameter_value(hang)) {
        LAPSE_ZONE("stuck");
        while (lapse_parameter_value(hang))
            sleep_ms(FRAME_MS);
    }
    sleep_ms(FRAME_MS);
}

int main(void) {
    pthread_t idler;
    if (sem_init(&pings, 0, 0) != 0 || pthread_create(&idler, NULL, answer_ping, NULL) != 0)
        return 1;
    lapse_thread_name("main");
    lapse_start_flight_recorder((size_t)4 << 20);
    lapse_id enemies = lapse_parameter_define("enemies", LAPSE_PARAMETER_INTEGER, 5, NULL, NULL);
    lapse_id rain = lapse_parameter_define("rain", LAPSE_PARAMETER_BOOL, 0, NULL, NULL);
    lapse_id hang = lapse_parameter_define("hang", LAPSE_PARAMETER_BOOL, 0, NULL, NULL);
    lapse_parameter_define("hitch", LAPSE_PARAMETER_TRIGGER, 0, raise_flag, &hitch_wanted);
    lapse_parameter_define("ping", LAPSE_PARAMETER_TRIGGER, 0, ping, NULL);
    lapse_parameter_define("quit", LAPSE_PARAMETER_TRIGGER, 0, raise_flag, &quit_wanted);

    int64_t told = -1;
    for (int frame = 0; frame < MOST_FRAMES && !atomic_load(&quit_wanted); frame++) {
        int64_t count = lapse_parameter_value(enemies), raining = lapse_parameter_value(rain);
        if (2 * count + raining != told)
            LAPSE_MESSAGEF("%d enemies, %s", (int)count, raining ? "rain" : "dry");
        told = 2 * count + raining;
        LAPSE_PLOT("enemies", count);
        play_frame(hang);
        LAPSE_FRAME();
    }
    return QUIT_STATUS;
}
