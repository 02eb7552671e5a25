/* A program to watch. It makes a frame every millisecond until its input ends, and says "ready"
 * after the first. For each line of input, a second thread sends it as a message and goes idle. */
#include <lapse/live.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static atomic_bool input_has_ended;

static void *echo_input(void *unused) {
    for (char line[80]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        LAPSE_MESSAGE(line);
    }
    input_has_ended = true;
    return unused;
}

static void tell_speed(void *context, int64_t speed) {
    (void)context;
    printf("speed %d\n", (int)speed);
}

int main(void) {
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    lapse_parameter_define("speed", LAPSE_PARAMETER_INTEGER, 3, tell_speed, NULL);
    pthread_t reader;
    pthread_create(&reader, NULL, echo_input, NULL);
    LAPSE_ZONE("run");
    for (int frame = 0; !input_has_ended || frame < 2; frame++) {
        {
            LAPSE_ZONE("step*");
            usleep(1000);
        }
        LAPSE_FRAME();
        if (frame == 0)
            puts("ready");
    }
    pthread_join(reader, NULL);
    return 3;
}
